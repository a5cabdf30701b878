"""A quarter's standups of 15 people, 1,000 decisions, and 10 retros of 50 items."""

import random
from datetime import UTC, datetime, timedelta
from functools import partial

from benchmarks.bench import Bench

PEOPLE, DAYS, DECISIONS = 15, 65, 1000
WORDS = "login export audit search invoice cache theme upload retry report token basket"


def run(bench: Bench) -> None:
    chance = random.Random(1)

    def words(count: int) -> str:
        return " ".join(chance.choices(WORDS.split(), k=count))

    ours = bench.ours("team")

    def compare(peer_name: str, tool: str, size: str, /, **arguments: object) -> None:
        sides = filter(None, (ours, peers[peer_name]))
        bench.compare(f"`{tool}`, {size}", *(partial(s.call, tool, **arguments) for s in sides))

    names = ("standup-notes", "decision-log", "retrospective-manager")
    peers = {name: bench.peer(name) for name in names}
    standups, log, retros = peers.values()

    today = datetime.now(UTC).date()
    for number in range(PEOPLE * DAYS):
        said = {
            "yesterday": words(15),
            "today": words(15),
            "blockers": words(3 * (number % 7 == 0)),
        }
        day = today - timedelta(DAYS - 1 - number // PEOPLE)
        ours.call("log-standup", **said, date=str(day), userId=f"user{number % PEOPLE}")
        if standups:
            standups.call("log-standup", **said)
    for tool in ("get-standup-history", "generate-status-report"):
        compare("standup-notes", tool, f"{PEOPLE * DAYS:,} standups", days=DAYS)

    (bench.folder / "adr").mkdir()
    for number in range(1, DECISIONS + 1):
        title, context, decision = words(5), words(150), words(50)
        text = f"# {title}\n\n## Context\n\n{context}\n\n## Decision\n\n{decision}\n"
        (bench.folder / "adr" / f"{number:04}-decision.md").write_text(text)
        if log:
            log.call("record-decision", title=title, context=context, decision=decision)
    sync = partial(ours.call, "sync-decisions", directory="adr", direction="import")
    bench.compare(f"`sync-decisions`, {DECISIONS:,} unchanged files", sync, rounds=1)
    compare("decision-log", "list-decisions", f"a search of {DECISIONS:,}", search="invoice")

    for side in filter(None, (ours, retros)):
        for retro in range(1, 11):
            side.call("create-retro", format="mad-sad-glad")
            for number in range(50):
                side.call(
                    "add-retro-item", retroId=retro, category="sad", content=f"{number} {WORDS}"
                )
    compare("retrospective-manager", "get-retro", "the last of 10 with 50 items", retroId=10)
