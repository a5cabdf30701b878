"""Processes that race for the same records, and processes killed in the middle of their work."""

import json
import random
import signal
from collections import Counter
from dataclasses import replace

import pytest
import sqlalchemy as sa

from workcrib_core import Call
from workcrib_core.store import copying, engines, migrations

pytestmark = pytest.mark.store
PROCESSES, KILLS = 8, 4


def accepted(ended):
    return [json.loads(reply["text"]) for reply in ended["replies"] if not reply["error"]]


def sizes(crib):
    with Call(crib.context) as call:
        names = [table.name for table in copying.tables_of(call.db)]
        return Counter({n: call.db.scalar(sa.text(f"SELECT count(*) FROM {n}")) for n in names})


def kill_points(steps, count):
    """The commit, the inside of the commit, and then anywhere."""
    pick = random.Random(steps)
    anywhere = [(pick.randint(1, steps), pick.choice([0, 0, 0.001])) for _ in range(count)]
    points = [(steps, 0), (steps, 0.0003), *anywhere][:count]
    return [{"killAt": step, "delay": delay} for step, delay in points]


def test_eight_processes_that_change_the_same_records_overwrite_nothing(crib, run, effort):
    snippet = {"title": "Shared", "language": "python"}
    crib.call("save-snippet", code="first", **snippet)
    crib.call("create-story", title="Shared")
    total = PROCESSES * 5 * effort
    numbers = [range(process, total, PROCESSES) for process in range(PROCESSES)]

    def changes(number):
        yield "save-snippet", {"id": 1, "code": f"n = {number}", **snippet}
        yield "update-story", {"storyIds": [1], "storyPoints": number / 2}

    ended = run(*({"calls": [call for n in own for call in changes(n)]} for own in numbers))
    # A new version's number is the last one's plus 1, so a stale reading would repeat one.
    codes = {
        reply["version"]: f"n = {number}"
        for own, each in zip(numbers, ended, strict=True)
        for number, reply in zip(own, accepted(each)[::2], strict=True)
    }
    assert sorted(codes) == list(range(2, total + 2))
    assert {v: crib.call("get-snippet", id=1, version=v)["code"] for v in codes} == codes
    with Call(crib.context) as call:
        query = "SELECT value FROM sprint_changes WHERE field = 'points' ORDER BY id"
        history = [float(value) for value in call.db.scalars(sa.text(query)) if value]
    assert sorted(history) == [number / 2 for number in range(total)]
    assert crib.call("get-story", storyId=1)["storyPoints"] == history[-1]


def test_of_eight_processes_one_starts_a_timer_and_one_stops_it(crib, run, effort):
    crib.call("create-story", title="Shared")
    people = [f"person-{number}" for number in range(5 * effort)]
    times = {"start-timer": "2025-03-03T09:00", "stop-timer": "2025-03-03T10:00"}
    for tool, at in times.items():
        job = {"calls": [(tool, {"userId": person, "at": at}) for person in people]}
        replies = zip(*(ended["replies"] for ended in run(*[job] * PROCESSES)), strict=True)
        for race in replies:
            refusals = [reply["text"] for reply in race if reply["error"]]
            assert len(refusals) == PROCESSES - 1
            assert all("timer" in text for text in refusals)
    assert sizes(crib)["budget_entries"] == len(people)


def story(mark, crib):
    return "create-story", {"title": mark, "storyPoints": 3, "labels": ["a", "b"]}


def backlog(mark, crib):
    rows = "".join(f"{mark}-{n},Story {n},Done,2025-02-17,2025-02-20\n" for n in range(40))
    name = crib.write("backlog.csv", f"Issue key,Summary,Status,Created,Resolved\n{rows}")
    return "import-backlog", {"filePath": name}


def timesheet(mark, crib):
    rows = "".join(f"ana,{mark} {n},2025-02-17,00:01:00\n" for n in range(40))
    name = crib.write("hours.csv", f"User,Description,Start date,Duration\n{rows}")
    return "import-timesheet", {"filePath": name}


@pytest.mark.parametrize("write", [story, backlog, timesheet])
def test_a_killed_write_is_whole_or_absent_and_what_was_acknowledged_stays(
    crib, run, effort, write
):
    def calls(number):
        return [
            ("log-cost", {"category": "a", "amount": 1, "description": "b"}),
            write(number, crib),
        ]

    def growth(job):
        before = sizes(crib)
        [ended] = run(job)
        after = sizes(crib)
        assert not before - after
        return ended, after - before

    run({"calls": calls("WARM")})
    _, first_alone = growth({"calls": calls("ALONE")[:1]})
    ended, both = growth({"calls": calls("WHOLE")})
    assert len(accepted(ended)) == 2
    start, end = (reply["steps"] for reply in ended["replies"])
    undone = 0
    for number, point in enumerate(kill_points(end - start, KILLS * effort)):
        point["killAt"] += start
        ended, grown = growth({"calls": calls(f"K{number}"), **point})
        assert ended["status"] == -signal.SIGKILL
        assert grown in ([both] if len(accepted(ended)) == 2 else [first_alone, both]), point
        undone += grown == first_alone
    assert undone


def test_a_killed_migration_is_whole_or_absent(crib, run, engine, effort, request):
    """From a store that has only the sprint server's tables, and a story, to all servers'."""
    if engine == "postgresql":
        crib.env["WORKCRIB_DATABASE_URL"] = request.getfixturevalue("postgres_url")
    everything = engines.store_of(Call(crib.context))

    def older_store():
        engines.close_all()
        everything.close()
        if everything.path:
            for path in crib.context.home.glob("workcrib.*"):
                path.unlink()
        else:
            with everything.writer.begin() as db:
                db.exec_driver_sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        crib.call("create-story", title="Kept")
        return shape()

    def shape():
        with Call(crib.context) as call:
            inspector = sa.inspect(call.db)
            names = {*inspector.get_table_names(), *inspector.get_view_names()}
            return names, migrations.stored(call.db)

    crib.context = replace(crib.context, servers=("sprint",))
    crib.callback(everything.close)
    job = {"calls": [("get-story", {"storyId": 1})]}
    old = older_store()
    steps = run(
        job,
    )[0]["replies"][0]["steps"]
    new = shape()
    assert old[0] < new[0]
    steps -= run(job)[0]["replies"][0]["steps"]
    assert older_store() == old
    undone = 0
    for point in kill_points(steps, KILLS * effort):
        assert run(job | point)[0]["status"] == -signal.SIGKILL
        found = shape()
        assert found in (old, new), point
        assert crib.call("get-story", storyId=1)["title"] == "Kept"
        undone += found == old
        if found == new:
            older_store()
    assert undone
    assert accepted(run(job)[0])[0]["title"] == "Kept"
    assert shape() == new
