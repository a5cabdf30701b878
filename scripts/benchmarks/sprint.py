"""A backlog of 10,000 stories, and a board of 10,000 cards."""

import random
from functools import partial
from typing import Any

from benchmarks.bench import Bench

COUNT = 10_000
WORDS = "login export audit search invoice cache theme upload retry report token basket"


def run(bench: Bench) -> None:
    chance = random.Random(1)

    def words(count: int) -> str:
        return " ".join(chance.choices(WORDS.split(), k=count))

    stories = [(words(5), words(20), n % 8 + 1) for n in range(COUNT)]
    sprint = {"name": "Big", "startDate": "2025-03-03", "endDate": "2025-03-14", "goals": ["Ship"]}

    ours = bench.ours("sprint")
    ours.call("create-sprint", **sprint)
    rows = [
        f"K{place}-{n},{title},{about},To Do,{points},{place}"
        for place in ("", "Big")
        for n, (title, about, points) in enumerate(stories)
    ]
    header = "Issue key,Summary,Description,Status,Story Points,Sprint"
    (bench.folder / "backlog.csv").write_text("\n".join([header, *rows]))
    ours.call("import-backlog", filePath="backlog.csv")

    if peer := bench.peer("scrum-board"):
        peer.call("create-sprint", **sprint)
        story: dict[str, Any] = {"acceptanceCriteria": [], "priority": "medium"}
        peer.call("create-story", title="All", description="", storyPoints=1, sprintId=1, **story)
        for title, about, points in stories:
            peer.call("create-story", title=title, description=about, storyPoints=points, **story)
            peer.call(
                "create-task", title=title, description=about, storyId=1
            )  # its cards are tasks

    for tool, arguments in (("get-backlog", {}), ("sprint-board", {"sprintId": 1})):
        calls = [partial(side.call, tool, **arguments) for side in (ours, peer) if side]
        bench.compare(f"`{tool}`, {COUNT:,} stories", *calls, target="4x")
        mine, *theirs = (len(call()["content"][0]["text"].encode()) / 1000 for call in calls)
        bench.record(f"`{tool}`, its reply", mine, next(iter(theirs), None), "KB", target="8 KB")
