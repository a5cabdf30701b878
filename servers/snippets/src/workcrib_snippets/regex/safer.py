"""Rewriting a slow pattern. A rewrite is offered only if it is faster and matches alike."""

import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count, islice, product

from workcrib_core.errors import UserError
from workcrib_snippets.regex import backtracking, charsets, engines, spelling, tree
from workcrib_snippets.regex.backtracking import Verdict
from workcrib_snippets.regex.engines import Source
from workcrib_snippets.regex.parsing import parse
from workcrib_snippets.regex.stepping import Stepper, TooSlowError
from workcrib_snippets.regex.tree import UNBOUNDED, Chars, Node, Repeat

SHORT_TEXTS, SAMPLES = 1_000, 500
_MOST_REWRITES = 12

Edit = tuple[int, int, str]  # the start and end of what is replaced, and by what


def rewritten(source: Source, verdict: Verdict) -> tuple[str, Verdict] | None:
    """The best rewrite that is found, and the risk that is left in it."""
    texts = _texts(parse(source))
    expected = [
        (text, found)
        for text, found in zip(texts, _matches(source, texts), strict=True)
        if found is not None
    ]
    best, left = source, verdict
    for _ in range(3):
        for edits in islice(_rewrites(best, left.loops), _MOST_REWRITES):
            candidate = replace(best, pattern=_edited(best.pattern, edits))
            with suppress(UserError):
                engines.finder(candidate)
                found = _matches(candidate, [text for text, _ in expected])
                if all(new == old for new, (_, old) in zip(found, expected, strict=True)):
                    now = backtracking.judge(candidate)
                    moved_on = [loop.text for loop in now.loops] != [
                        loop.text for loop in left.loops
                    ]
                    if now.risk != "unknown" and (
                        now.degree < left.degree
                        or (now.degree == left.degree and moved_on and _beyond(now, edits))
                    ):
                        best, left = candidate, now
                        break
        else:
            break
    return (best.pattern, left) if left.degree < verdict.degree else None


def _beyond(verdict: Verdict, edits: list[Edit]) -> bool:
    """Whether the slow part is now another, further on."""
    return verdict.loops[-1].start > max(start + len(text) for start, _, text in edits)


def _edited(pattern: str, edits: list[Edit]) -> str:
    for start, end, text in sorted(edits, reverse=True):
        pattern = pattern[:start] + text + pattern[end:]
    return pattern


def _rewrites(source: Source, loops: tuple[Repeat, ...]) -> Iterator[list[Edit]]:
    inside = [node for loop in loops for node in tree.walk(loop)]
    runs = [
        n
        for n in inside
        if isinstance(n, Repeat)
        and isinstance(n.body, Chars)
        and n.mode == "greedy"
        and n.most == UNBOUNDED
    ]
    for loop in loops:
        if any(run in tree.walk(loop.body) for run in runs):  # (a+)+ is (a+)
            yield [
                (loop.body.end, loop.end, "" if loop.least or not tree.width(loop.body)[0] else "?")
            ]
    for node in inside:
        if isinstance(node, tree.Choice):
            if union := tree.one_character(node):  # (\w|\d) is (\w)
                yield [(node.start, node.end, spelling.of(union, source.dialect, node.text))]
            for before, branch in zip(node.items, node.items[1:], strict=False):
                yield [(before.end, branch.end, "")]  # (a|aa)+ is (a)+

    def keeping(run: Repeat) -> Edit:
        """A run that gives nothing back."""
        return run.end, run.end, "+" if source.dialect == "python" else f"(?!{run.body.text})"

    if runs[1:]:
        yield [keeping(run) for run in runs]
    for run in runs:
        yield [keeping(run)]
    for run in runs:  # a search need not begin in the middle of a run
        yield [(run.start, run.start, f"(?<!{run.body.text})")]
    if source.dialect == "python":
        for loop in loops:
            yield [(loop.end, loop.end, "+")]


def _matches(source: Source, texts: list[str]) -> Iterator[list[tuple[int, int]] | None]:
    """Where each text's matches lie, or None where it takes too long to tell."""
    stepper = Stepper(source)
    for text in texts:
        spans, at = [], 0
        try:
            while at <= len(text) and (found := stepper.search(text, 3_000, at)):
                spans.append(found[0])
                at = max(found[0][1], found[0][0] + 1)
        except TooSlowError:
            yield None
        else:
            yield spans


def _texts(root: Node) -> list[str]:
    """The shortest texts over the pattern's kinds of character, and near misses of its matches."""
    sets = [node.characters for node in tree.walk(root) if isinstance(node, Chars)]
    letters, chance = charsets.alphabet(sets), random.Random(0)
    within = {each: [c for c in letters if each >> ord(c) & 1] or [""] for each in sets}

    def sample(node: Node) -> str:
        match node:
            case Chars(characters):
                return chance.choice(within[characters])
            case tree.Choice() | tree.Condition():
                return sample(chance.choice(tree.children(node)))
            case Repeat(body, least, most):
                return "".join(
                    sample(body)
                    for _ in range(min(least + chance.choice((0, 1, 1, 2, 3)), most, 100))
                )
            case tree.Group(kind) if kind in tree.LOOKAROUNDS:
                return ""
        return "".join(map(sample, tree.children(node)))

    def near(text: str) -> str:
        at = chance.randint(0, len(text))
        return chance.choice(
            [text, text * 2, text[:at] + chance.choice(letters) + text[at + chance.randint(0, 1) :]]
        )

    short = chain.from_iterable(product(letters, repeat=length) for length in count())
    texts = [near(sample(root)) for _ in range(SAMPLES)]
    return [
        *dict.fromkeys(texts),
        *(text for text in map("".join, islice(short, SHORT_TEXTS)) if len(text) < 12),
    ]
