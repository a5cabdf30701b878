"""Reads the results of pytest-benchmark, hyperfine and `go test -bench`."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import median, stdev
from typing import Any, NamedTuple

from workcrib_core.errors import UserError
from workcrib_formats.textfiles import read_text

MAX_BYTES = 200_000_000
_FORMATS = "pytest --benchmark-json, hyperfine --export-json or go test -bench"
_GO_RESULT = re.compile(r"(Benchmark\S*)\s+\d+\s+(?:\S+ \S+\s+)*?([\d.]+(?:e[-+]?\d+)?) ns/op")


class Timing(NamedTuple):
    seconds: float
    error: float
    """The standard error of `seconds`."""
    runs: int
    freedom: int
    """The degrees of freedom of `error`. With none, the noise is unknown."""


def read(path: Path) -> tuple[str, dict[str, Timing]]:
    """The file's format, and its timings by name."""
    text = read_text(path, MAX_BYTES)
    try:
        format, timings = _parsed(text)
        if not all(0 <= t.seconds < math.inf and 0 <= t.error < math.inf for t in timings.values()):
            raise ValueError("not a time")
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise UserError(
            f"{path.name} is cut off, or holds no benchmark results. Give the output of {_FORMATS}."
        ) from None
    if not timings:
        raise UserError(f"{path.name} holds no benchmark results. Give the output of {_FORMATS}.")
    return format, timings


def _parsed(text: str) -> tuple[str, dict[str, Timing]]:
    if re.match(r'\s*\{"(?:Time|Action)"', text):  # go test -json
        events = map(json.loads, filter(str.strip, text.splitlines()))
        return "go", _go("".join(event.get("Output", "") for event in events))
    if not text.lstrip().startswith("{"):
        return "go", _go(text)
    document = json.loads(text)
    if "results" in document:
        return "hyperfine", _named(
            (each["command"], each["command"], _mean(each, len(each.get("times") or ())))
            for each in document["results"]
        )
    return "pytest-benchmark", _named(
        (each["name"], each["fullname"], _mean(each["stats"], each["stats"]["rounds"]))
        for each in document["benchmarks"]
    )


def _named(entries: Iterable[tuple[str, str, Timing]]) -> dict[str, Timing]:
    """By the short name, or the full one where that is shared, numbered if it repeats too."""
    listed = list(entries)
    uses, found = Counter(short for short, _, _ in listed), {}
    seen: Counter[str] = Counter()
    for short, full, timing in listed:
        seen[name := str(short if uses[short] == 1 else full)] += 1
        found[name if seen[name] == 1 else f"{name} ({seen[name]})"] = timing
    return found


def _mean(stats: dict[str, Any], runs: int) -> Timing:
    error = (stats.get("stddev") or 0) / math.sqrt(runs or 1)
    return Timing(float(stats["mean"]), error, int(runs), max(int(runs) - 1, 0))


def _go(text: str) -> dict[str, Timing]:
    runs: dict[tuple[str, str], list[float]] = defaultdict(list)
    package = ""
    for line in map(str.strip, text.splitlines()):
        if line.startswith("pkg: "):
            package = line[5:]
        elif result := _GO_RESULT.match(line[:2000]):
            runs[package, result[1]].append(float(result[2]) / 1e9)
    return _named((name, f"{pkg}.{name}", _median(times)) for (pkg, name), times in runs.items())


def _median(times: list[float]) -> Timing:
    """With Yuen's error, which a stray run among the outer fifths does not inflate."""
    count, cut = len(times), len(times) // 5
    if count == 1:
        return Timing(times[0], 0, 1, 0)
    kept = sorted(times)[cut : count - cut]
    spread = stdev([kept[0]] * cut + kept + [kept[-1]] * cut)
    error = spread * math.sqrt((count - 1) / (len(kept) * (len(kept) - 1)))
    return Timing(median(times), error, count, len(kept) - 1)
