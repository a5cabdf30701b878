"""Trying a pattern on texts, under a time limit."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

from workcrib_core import Call
from workcrib_core.errors import TimeLimitError, UserError, counted, shortened
from workcrib_snippets.regex import backtracking, engines
from workcrib_snippets.regex.engines import Source
from workcrib_snippets.regex.models import Flavor, Outcome, Tested
from workcrib_snippets.regex.stepping import Stepper, TooSlowError

SECONDS = 2
_SHOWN = 100  # characters of an input
_MOST_MATCHES = 20


def test(
    call: Call,
    pattern: str,
    flavor: Flavor | None,
    flags: str,
    wanted: list[str],
    unwanted: list[str],
) -> Tested:
    source = call.work(partial(engines.checked, pattern, flavor, flags), seconds=SECONDS)
    texts, notes = wanted + unwanted, engines.pitfalls(source)
    try:
        results = call.work(partial(_outcomes, source, texts), seconds=SECONDS)
    except TimeLimitError:
        slow, cause = set(texts), "The texts are too many or too long for this pattern."
        with suppress(UserError):
            slow, cause = call.work(partial(_diagnosis, source, texts), seconds=5)
        try:
            results = call.work(partial(_outcomes, source, texts, slow), seconds=SECONDS)
        except TimeLimitError:
            results = [_timed_out(text) for text in texts]
        count = counted(sum(bool(each.timed_out) for each in results), "text")
        notes.append(f"Matching timed out after {SECONDS} seconds, on {count}. {cause}")
    for result in results[len(wanted) :]:
        result.should_not_match = True
    if source.counts_code_units and max("".join([pattern, *texts]), default="") > "\uffff":
        notes.append(
            "Approximate: without the flag u, JavaScript takes a character beyond U+FFFF, such "
            "as an emoji, for two, and this test takes it for one. Add the flag u."
        )
    failures = sum(each.matched is not (not each.should_not_match) for each in results)
    return Tested(
        flavor=flavor or source.dialect,
        passed=not failures,
        failures=failures,
        notes=notes or None,
        results=results,
    )


def _timed_out(text: str) -> Outcome:
    return Outcome(input=shortened(text, _SHOWN), matched=None, groups=[], timed_out=True)


def _outcomes(source: Source, texts: Sequence[str], slow: set[str] | None = None) -> list[Outcome]:
    find = engines.finder(source)

    def outcome(text: str) -> Outcome:
        matches = find(text)
        result = Outcome(input=shortened(text, _SHOWN), matched=False, groups=[])
        if first := next(matches, None):
            result.matched, result.match, result.index = True, first.text, first.start
            result.groups, result.named_groups = first.groups, first.named or None
            if "g" in source.flags:
                result.all_matches = [
                    first.text,
                    *(m.text for m in islice(matches, _MOST_MATCHES - 1)),
                ]
                result.match_count = len(result.all_matches) + sum(1 for _ in matches)
        return result

    return [_timed_out(text) if text in (slow or ()) else outcome(text) for text in texts]


def _diagnosis(source: Source, texts: Sequence[str]) -> tuple[set[str], str]:
    """The texts that are to blame, and why."""
    stepper, slow = Stepper(source), set()
    for text in set(texts):
        try:
            stepper.search(text, 100_000 + 10 * len(text))
        except TooSlowError:
            slow.add(text)
    verdict = backtracking.judge(source)
    if not verdict.attack:
        return slow, "Try fewer or shorter texts."
    return slow, f"{verdict.reason} explain-regex looks for a safer pattern."
