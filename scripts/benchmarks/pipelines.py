"""How often `get-build-logs` shows a failure's cause, beside the log's last 500 lines; and speed.

The labelled logs are public inputs:

- `cidiff/data`: that folder of labri-progress/cidiff (Hubner et al., ISSTA 2025).
- `logchunks`: the folder `tool` of lacinoire/master-thesis, which holds LogChunks (Brandt et al.,
  MSR 2020). The patterns were tuned on three quarters of its projects. Leave the rest unread.

A reply shows the cause if it holds the first labelled line and at least half of the first ten.
"""

import html
import random
import re
import zlib
from bisect import bisect_right
from collections.abc import Container, Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.bench import Bench

BASELINE = "last 500 lines"


class Labelled(NamedTuple):
    group: str
    path: Path
    places: list[list[int]]  # the labelled lines that are not blank, wherever the log has them

    def shown_in(self, lines: Container[int]) -> bool:
        return any(
            place[0] in lines and 2 * sum(n in lines for n in place[:10]) >= len(place[:10])
            for place in self.places
        )


def _letters(text: str) -> str:
    return re.sub(r"\[[\d;]*[mK]|\d{4}-\d\d-\d\dT[\d:.]+Z|[^A-Za-z0-9]", "", text)


def _lines(path: Path) -> list[str]:
    return path.read_bytes().decode(errors="replace").removesuffix("\n").split("\n")


def cidiff(folder: Path) -> Iterator[Labelled]:
    for labels in sorted(folder.rglob("groundtruth")):
        lines = _lines(log := labels.with_name("fail.log"))
        # Its authors count a lone CR as the end of a line.
        pieces = [
            (number, piece)
            for number, line in enumerate(lines, 1)
            for piece in line.removesuffix("\r").split("\r")
        ]
        ranges = re.findall(r"^E (\d+)(?:-(\d+))?", labels.read_text(), re.MULTILINE)
        marked = [
            each for first, last in ranges for each in pieces[int(first) - 1 : int(last or first)]
        ]
        if place := sorted({number for number, piece in marked if _letters(piece)}):
            yield Labelled("CiDiff", log, [place])


def logchunks(folder: Path) -> Iterator[Labelled]:
    for labels in sorted(folder.glob("example-sets/BuildFailureReason/*/*.xml")):
        part = (
            "projects kept aside"
            if zlib.crc32(labels.stem.encode()) % 4 == 3
            else "projects tuned on"
        )
        examples = r"<InputPath>(.*?)</InputPath>.*?<Output>(.*?)</Output>"
        for name, chunk in re.findall(examples, labels.read_text("utf-8"), re.DOTALL):
            log = folder / "samples" / name
            if not log.is_file() or not (wanted := _letters(html.unescape(chunk))):
                continue
            lines = list(map(_letters, _lines(log)))
            ends = list(accumulate(map(len, lines)))
            spans = [
                range(bisect_right(ends, found.start()), bisect_right(ends, found.end() - 1) + 1)
                for found in re.finditer(re.escape(wanted), "".join(lines))
            ]
            if places := [[at + 1 for at in span if lines[at]] for span in spans]:
                yield Labelled(f"LogChunks, {part}", log, places)


def _causes(bench: Bench, inputs: Path) -> None:
    ours = bench.ours("pipelines")
    groups: dict[str, list[tuple[bool, bool, int, int]]] = {}
    for each in [*cidiff(inputs / "cidiff"), *logchunks(inputs / "logchunks")]:
        reply = ours.call("get-build-logs", filePath=str(each.path))
        shown = {
            failure["startLine"] + offset
            for failure in reply["structuredContent"]["failures"]
            for offset in range(failure["excerpt"].count("\n") + 1)
        }
        lines = _lines(each.path)
        last = range(len(lines) - 499, len(lines) + 1)
        sizes = len(reply["content"][0]["text"].encode()), len("\n".join(lines[-500:]).encode())
        groups.setdefault(each.group, []).append(
            (each.shown_in(shown), each.shown_in(last), *sizes)
        )
    for group, rows in groups.items():
        hits, tail_hits, sizes, tail_sizes = zip(*rows, strict=True)
        mine, theirs = (100 * found.count(False) / len(rows) for found in (hits, tail_hits))
        work = f"`get-build-logs`, {len(rows)} logs of {group}"
        # A ratio cannot divide by no misses.
        beside = (theirs, "") if mine else (None, f" ({BASELINE}: {theirs:.0f}%)")
        bench.record(
            f"{work}: cause missed{beside[1]}", mine, beside[0], "%", target="8%", peer=BASELINE
        )
        mine, theirs = median(sizes) / 1000, median(tail_sizes) / 1000
        bench.record(f"{work}: median reply", mine, theirs, "KB", target="8 KB", peer=BASELINE)


def run(bench: Bench) -> None:
    if bench.inputs:
        _causes(bench, bench.inputs)
    ours, chance = bench.ours("pipelines"), random.Random(1)
    for megabytes in (1, 10):
        lines = (
            f"2025-03-14T09:30:00.0000000Z tests/t_{chance.getrandbits(52):x}.py::test_{n} PASSED"
            for n in range(megabytes * 14_000)
        )
        (bench.folder / "job.log").write_text("\n".join([*lines, "a.c:1:1: error: no"]))
        ask = partial(ours.call, "get-build-logs", filePath="job.log")
        bench.compare(f"`get-build-logs`, a {megabytes} MB log", ask, rounds=3)

    cases = "".join(f'<testcase classname="a.B" name="t{n}" time="0.1"/>' for n in range(50_000))
    (bench.folder / "junit.xml").write_text(f"<testsuite>{cases}</testsuite>")
    ask = partial(ours.call, "get-test-report", filePath="junit.xml")
    bench.compare("`get-test-report`, 50,000 tests", ask, rounds=3)

    sides = [side for side in (ours, bench.peer("quality-gate")) if side]
    check = {"metric": "coverage", "operator": ">=", "threshold": 80}
    for side in sides:
        side.call("define-gate", name="Release", checks=[check])
    calls = [partial(s.call, "evaluate-gate", gateId=1, metrics={"coverage": 85}) for s in sides]
    bench.compare("`evaluate-gate`, given metrics", *calls)
