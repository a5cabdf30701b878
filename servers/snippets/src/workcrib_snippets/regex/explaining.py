"""Explaining a pattern, with its risk and a safer one. Each step is a job with its own limit."""

from contextlib import suppress
from functools import partial

from workcrib_core import Call
from workcrib_core.errors import TimeLimitError
from workcrib_snippets.regex import backtracking, engines, safer, wording
from workcrib_snippets.regex.engines import Source
from workcrib_snippets.regex.models import Explained, Flavor
from workcrib_snippets.regex.parsing import parse

SECONDS = 20


def explain(call: Call, pattern: str, flavor: Flavor | None, flags: str) -> Explained:
    source, result = call.work(partial(_explained, pattern, flavor, flags), seconds=SECONDS)
    if result.attack:
        note = "No rewrite was found that matches the same. Limit the input's length, or use RE2."
        with suppress(TimeLimitError):
            if found := call.work(partial(_safer, source), seconds=SECONDS):
                result.safer_pattern, note = found
        result.notes = [*(result.notes or []), note]
    return result


def _explained(pattern: str, flavor: Flavor | None, flags: str) -> tuple[Source, Explained]:
    source = engines.checked(pattern, flavor, flags)
    verdict = backtracking.judge(source)
    notes = engines.pitfalls(source) + [f"Flags: {wording.flags(flags)}."] * bool(flags)
    return source, Explained(
        flavor=flavor or source.dialect,
        backtracking_risk=verdict.risk,
        reason=verdict.reason,
        attack=verdict.attack,
        notes=notes or None,
        parts=list(wording.parts(parse(source))),
    )


def _safer(source: Source) -> tuple[str, str] | None:
    if not (found := safer.rewritten(source, backtracking.judge(source))):
        return None
    pattern, left = found
    return pattern, (
        f"saferPattern's risk is {left.risk}. It found the same matches in generated texts, which "
        "is no proof, and a repeated group may capture other text. Check it with test-regex."
    )
