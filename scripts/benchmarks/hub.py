"""The hub's reads over 100,000 each of events, stories and time entries, and its idle cost."""

import os
import random
import time
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.bench import Bench

COUNT = 100_000
IDLE_SECONDS = 10
WORDS = "login export audit search invoice cache theme upload retry report token basket"

READS: list[tuple[str, dict[str, Any]]] = [
    ("get-overview", {}),
    ("get-recent-activity", {}),
    ("get-recent-activity", {"since": "2020-01-01", "type": "story"}),
    ("search-workspace", {"query": "invoice", "scope": "issues"}),
    ("search-workspace", {"query": "retry upload"}),
    ("explain-trend", {"metric": "spend"}),
    ("explain-trend", {"metric": "cycle-time", "period": "year"}),
    ("explain-trend", {"metric": "stories-done", "period": "3y"}),
    ("list-workflows", {}),
    ("audit-access", {"tool": "update-story"}),
]


def fill(bench: Bench) -> None:
    """Three years of work, of which a fifth is unfinished."""
    chance, now = random.Random(1), datetime.now(UTC)

    def words(count: int) -> str:
        return " ".join(chance.choices(WORDS.split(), k=count))

    stories = ["ID,Title,Description,Status,Estimate,Created,Started,Completed"]
    entries = ["User,Description,Start date,Start time,Duration"]
    for n in range(COUNT):
        made = now - timedelta(days=10 + 1085 * (1 - n / COUNT))
        done = made + timedelta(days=chance.uniform(0, 9))
        status, worked = ("Done", f"{made:%F %R},{done:%F %R}") if n % 5 else ("Todo", ",")
        stories.append(f"K-{n},{words(5)},{words(20)},{status},{n % 8 + 1},{made:%F %R},{worked}")
        entries.append(f"user{n % 50},{words(3)},{made:%F,%T},0:{chance.randrange(10, 60)}:00")
    (bench.folder / "stories.csv").write_text("\n".join(stories))
    (bench.folder / "entries.csv").write_text("\n".join(entries))

    budget, sprint = bench.ours("budget"), bench.ours("sprint")
    budget.call("set-budget", projectName="shop", totalBudget=10_000_000)
    budget.call("set-rate", hourlyRate=90)
    budget.call("import-timesheet", filePath="entries.csv", projectName="shop")
    sprint.call("import-backlog", filePath="stories.csv", projectName="shop")
    for path in bench.folder.glob("*.csv"):
        path.unlink()
    for first in range(1, COUNT, 1000):  # an event for each story
        sprint.call("update-story", storyIds=list(range(first, first + 1000)), priority="high")


def run(bench: Bench) -> None:
    fill(bench)
    measure(bench)


def measure(bench: Bench) -> None:
    bench.env["WORKCRIB_SHARED_PROCESS"] = "off"  # so that the process timed is the one that polls
    hub = bench.ours("hub")
    for event in ("story.updated", "story.done", "budget.exceeded", "incident.opened"):
        hub.call("create-workflow", name=event, triggerEvent=event, steps=[{"tool": "get-backlog"}])
    for tool, arguments in READS:
        work = f"`{tool}` {' '.join(arguments.values())}".strip()
        call = partial(hub.call, tool, **arguments)
        bench.compare(f"{work}, {COUNT:,} of each record", call, target="100 ms", rounds=7)

    before = _cpu_seconds(hub.process.pid)
    time.sleep(IDLE_SECONDS)
    used = (_cpu_seconds(hub.process.pid) - before) * 1000 / IDLE_SECONDS
    bench.record("An idle hub with four workflows, CPU each second", used, None, "ms")


def _cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
