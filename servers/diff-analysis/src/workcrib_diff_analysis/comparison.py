"""Compares two benchmark runs, and tells a change from noise."""

import math
import re
from collections import Counter
from pathlib import Path
from typing import get_args

from workcrib_core.errors import UserError, listed, shortened
from workcrib_core.pages import Paging
from workcrib_core.secrets import redact
from workcrib_diff_analysis import timings
from workcrib_diff_analysis.models import Compared, Comparison, Outcome
from workcrib_diff_analysis.timings import Timing

# Student's t for a two-sided 95% interval, from that many degrees of freedom on.
_T = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776, 5: 2.571, 6: 2.447, 7: 2.365, 8: 2.306, 9: 2.262}
_T |= {10: 2.228, 12: 2.179, 15: 2.131, 18: 2.101, 24: 2.064, 30: 2.042, 60: 2.0, 120: 1.98}


def of(baseline: Path, candidate: Path, threshold: float, paging: Paging) -> Comparison:
    (format, old), (other, new) = timings.read(baseline), timings.read(candidate)
    if format != other:
        raise UserError(
            f"{baseline.name} is from {format} and {candidate.name} from {other}. "
            "Give two results of one tool."
        )
    notes = []
    if format == "go" and old.keys().isdisjoint(new):
        old, new = _without_processors(old), _without_processors(new)
        notes.append("The runs had different numbers of processors.")
    if format == "hyperfine" and len(old) == len(new) == 1 and old.keys() != new.keys():
        name = " → ".join([*old, *new])
        old, new = ({name: side.popitem()[1]} for side in (old, new))
    if old.keys().isdisjoint(new):
        names = [listed((shortened(redact(name)) for name in side), most=3) for side in (old, new)]
        raise UserError(
            f"No benchmark is in both files: {baseline.name} has {names[0]}, and {candidate.name} "
            f"has {names[1]}. Give two runs of the same benchmarks."
        )
    rows = [_compared(name, old.get(name), new.get(name), threshold) for name in old | new]
    order = get_args(Outcome)
    rows.sort(key=lambda row: (order.index(row.verdict), -abs(math.log(row.ratio or 1))))
    verdicts = Counter(row.verdict for row in rows)
    if verdicts["inconclusive"]:
        notes.append("One run, or a time of zero, shows no noise. Repeat it: in Go, -count=10.")
    return Comparison(
        items=paging.of(rows),
        total=len(rows),
        format=format,
        by_verdict=verdicts,
        notes=notes or None,
    )


def _without_processors(side: dict[str, Timing]) -> dict[str, Timing]:
    plain = {re.sub(r"-\d+$", "", name): timing for name, timing in side.items()}
    return plain if len(plain) == len(side) else side


def _compared(name: str, old: Timing | None, new: Timing | None, threshold: float) -> Compared:
    ratio = interval = None
    verdict: Outcome = "added" if not old else "removed" if not new else "inconclusive"
    if old and new and old.seconds and new.seconds:
        ratio = new.seconds / old.seconds
        if old.freedom and new.freedom:
            margin = _margin(old, new)
            low, high = interval = [ratio / margin, ratio * margin]
            is_change = (low > 1 or high < 1) and abs(ratio - 1) >= threshold
            verdict = "noise" if not is_change else "slower" if ratio > 1 else "faster"
    return Compared(
        name=shortened(redact(name), 200),
        ratio=ratio and _short(ratio),
        interval=interval and [_short(end) for end in interval],
        verdict=verdict,
        baseline_seconds=_short(old.seconds, 6) if old else None,
        candidate_seconds=_short(new.seconds, 6) if new else None,
        runs=[side.runs if side else 0 for side in (old, new)],
    )


def _margin(old: Timing, new: Timing) -> float:
    """The factor around the ratio, by Welch's method on its logarithm."""
    a, b = (min(side.error / side.seconds, 10) ** 2 for side in (old, new))
    if a + b < 1e-24:
        return 1
    freedom = (a + b) ** 2 / (a**2 / old.freedom + b**2 / new.freedom)
    t = _T[max((step for step in _T if step <= freedom + 1e-9), default=1)]
    return math.exp(t * math.sqrt(a + b))


def _short(value: float, digits: int = 4) -> float:
    return float(f"{value:.{digits}g}")
