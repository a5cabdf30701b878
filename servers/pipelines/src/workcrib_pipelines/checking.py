"""Judges metrics by a gate's checks."""

import operator
import re
from collections.abc import Mapping

from workcrib_core.errors import UserError, did_you_mean, shortened
from workcrib_pipelines.models import Check, CheckResult

MAX_METRICS = 200

_COMPARE = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "==": operator.eq,
    "!=": operator.ne,
}
# What the reports give, and other names that people have for it.
_SPELLINGS = {
    "coverage": "coverage linecoverage",
    "branchCoverage": "branchcoverage",
    "passRate": "passrate testpassrate",
    "tests": "tests totaltests testcount",
    "passed": "passed passedtests testspassed",
    "failed": "failed failures failedtests testsfailed testfailures",
    "skipped": "skipped skippedtests testsskipped",
    "flaky": "flaky flakytests",
    "seconds": "seconds testseconds",
}
_STANDARD = {each: name for name, spellings in _SPELLINGS.items() for each in spellings.split()}
_NEEDS = dict.fromkeys(_SPELLINGS, "a junitPath in which tests ran") | {
    "coverage": "coveragePath",
    "branchCoverage": "a coveragePath that counts branches",
}


def _key(metric: str) -> str:
    squeezed = re.sub(r"[\s_.-]", "", metric).casefold()
    return _STANDARD.get(squeezed, squeezed)


def combined(measured: Mapping[str, float], given: Mapping[str, float]) -> dict[str, float]:
    """Both sets of metrics. A given figure never overrules a report's."""
    if len(given) > MAX_METRICS:
        raise UserError(f"metrics has {len(given):,} entries, and the limit is {MAX_METRICS}.")
    metrics, known = dict(measured), dict(measured)
    for name, value in given.items():
        if not (key := _key(name)) or len(name) > 200 or "\0" in name:
            raise UserError(f"metrics has the name {shortened(name)!r}. Use 1 to 200 characters.")
        if key not in known:
            metrics[key if key in _SPELLINGS else name] = known[key] = value
        elif known[key] != value:
            source = "the report" if key in measured else "another of its entries"
            raise UserError(
                f"metrics gives {name} as {value:g}, but {source} gives {known[key]:g}. "
                "Leave it out."
            )
    return metrics


def judged(checks: list[Check], metrics: Mapping[str, float]) -> list[CheckResult]:
    values = {_key(name): value for name, value in metrics.items()}
    return [_judged(check, values.get(_key(check.metric))) for check in checks]


def _judged(check: Check, value: float | None) -> CheckResult:
    if value is None:
        return CheckResult(**dict(check), actual=None, passed=False)
    compare = _COMPARE[check.operator]
    passed = compare(value, check.threshold)
    # 79.996 must not be shown as the 80 that it failed to reach.
    harmless = abs(value) >= 1 and compare(round(value, 2), check.threshold) == passed
    return CheckResult(**dict(check), actual=round(value, 2) if harmless else value, passed=passed)


def reason(results: list[CheckResult]) -> str:
    return "; ".join(
        f"{each.metric} is missing"
        if each.actual is None
        else f"{each.metric} is {each.actual:.15g}, not {each.operator} {each.threshold:.15g}"
        for each in results
        if not each.passed
    )


def advice(results: list[CheckResult], metrics: Mapping[str, float]) -> list[str]:
    """How to supply each missing metric."""
    return [
        f"For {name}, give {_NEEDS[_key(name)]}, or put it in metrics."
        if _key(name) in _NEEDS
        else f"Put {name} in metrics.{did_you_mean(name, metrics)}"
        for name in dict.fromkeys(each.metric for each in results if each.actual is None)
    ]
