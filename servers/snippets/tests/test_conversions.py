"""Generated patterns are run before and after conversion, with Node as JavaScript's engine."""

import os
import random
import re
from contextlib import suppress
from itertools import permutations

import pytest

from workcrib_core.errors import UserError
from workcrib_snippets.regex import converting, engines
from workcrib_snippets.regex.engines import Source

PATTERNS = int(os.environ.get("WORKCRIB_TEST_PATTERNS", "80"))
LETTERS = "aaabbbAB1 _-.\n\r\té٣É\u00a0\u2028{"
ATOMS = [
    *"aaabbbA1 é.{",
    *[
        r"\d",
        r"\w",
        r"\s",
        r"\D",
        r"\W",
        r"\S",
        r"\n",
        r"\.",
        r"\x41",
        r"[ab]",
        r"[^a]",
        r"[a-c\d]",
        r"[^\s1]",
        r"[\W_]",
        r"[.-]",
    ],
]
OWN = {
    "javascript": [
        *[r"[^]", r"\u00e9", r"\cJ", r"\1", r"\k<n>", r"\p{L}", r"\P{Ll}", r"[\b]", r"\-"]
    ],
    "python": [*[r"\1", r"(?P=n)", r"\101", r"[]a]", r"\u00e9", r"(?#c)", r"\A", r"\Z"]],
    "go": [
        *[
            r"[[:alpha:]]",
            r"\pL",
            r"\p{Latin}",
            r"\x{e9}",
            r"\Qa.\E",
            r"\A",
            r"\z",
            r"(?i)",
            r"(?s)",
            r"(?m)",
        ]
    ],
}
OPENERS = {
    "javascript": ["?<n>", "?=", "?!", "?<=", "?<!"],
    "python": ["?P<n>", "?=", "?!", "?<=", "?>", "?i:", "?s:", "?a:"],
    "go": ["?P<n>", "?i:", "?U:"],
}
FLAGS = {"javascript": "imsuu", "python": "imsax", "go": "imsU"}
IN_NODE = """given.map(([pattern, flags, texts]) => {
    try { var compiled = RegExp(pattern, flags) } catch { return "invalid" }
    return texts.map(text => { const m = compiled.exec(text); return m && [m.index, ...m] }) })"""


def generated(dialect, chance, depth=0):
    def item():
        kind = chance.random()
        if kind < 0.12:
            return chance.choice(["^", "$", r"\b", r"\B"])
        if kind < 0.35 and depth < 2:
            opener = chance.choice(["", "", "", "?:", "?:", *OPENERS[dialect]])
            atom = f"({opener}{generated(dialect, chance, depth + 1)})"
        else:
            atom = chance.choice(ATOMS if kind < 0.85 else OWN[dialect])
        repeats = [
            "*",
            "+",
            "?",
            "{2}",
            "{1,2}",
            "+?",
            "*?",
            *["++", "{,2}"] * (dialect == "python"),
        ]
        return atom + chance.choice(repeats) * (chance.random() < 0.35)

    branches = range(chance.choice([1, 1, 1, 2]))
    return "|".join("".join(item() for _ in range(chance.randint(1, 3))) for _ in branches)


def valid_sources(dialect, chance):
    while True:
        flags = "".join(sorted({flag for flag in FLAGS[dialect] if chance.random() < 0.25}))
        if (pattern := generated(dialect, chance)).count("(?<n>") > 1:
            continue  # older versions of Node refuse two groups of one name
        with suppress(UserError):
            source = engines.checked(pattern, dialect, flags)
            yield (
                source,
                ["".join(chance.choices(LETTERS, k=chance.randint(0, 6))) for _ in range(40)],
            )


def by_our_engine(source, texts):
    find = engines.finder(source)
    return [(m := next(find(text), None)) and [m.start, m.text, *m.groups] for text in texts]


def matches(node, cases):
    if cases[0][0].dialect == "javascript":
        return node(IN_NODE, [[source.pattern, source.flags, texts] for source, texts in cases])
    return [by_our_engine(*case) for case in cases]


@pytest.mark.parametrize(("origin", "target"), list(permutations(OWN, 2)))
def test_a_conversion_called_exact_matches_the_same(node, origin, target):
    before, after = [], []
    for source, texts in valid_sources(origin, random.Random(origin + target)):
        result = converting.convert(source.pattern, origin, target, source.flags)
        assert result.exact or result.not_carried_over
        # The texts hold no character beyond U+FFFF, and none of the letters that fold oddly.
        if all("U+FFFF" in each or "case ignored" in each for each in result.not_carried_over):
            before.append((source, texts))
            after.append((Source(result.pattern, target, result.flags), texts))
        if len(before) == PATTERNS:
            break
    pairs = zip(before, after, matches(node, before), matches(node, after), strict=True)
    assert [(old[0], new[0]) for old, new, one, other in pairs if one != other] == []


@pytest.mark.parametrize(("origin", "target"), list(permutations(OWN, 2)))
def test_a_simpler_pattern_matches_the_same_on_plain_text(node, origin, target):
    full, simpler = [], []
    for source, texts in valid_sources(origin, random.Random(target + origin)):
        result = converting.convert(source.pattern, origin, target, source.flags)
        if result.simpler_pattern:
            plain = [re.sub(r"[^ -~\t\n]", "", text).rstrip("\n") or "a" for text in texts]
            full.append((Source(result.pattern, target, result.flags), plain))
            simpler.append((Source(result.simpler_pattern, target, result.simpler_flags), plain))
        if len(full) == PATTERNS // 4:
            break
    pairs = zip(full, simpler, matches(node, full), matches(node, simpler), strict=True)
    assert [(old[0], new[0]) for old, new, one, other in pairs if one != other] == []


def test_a_simpler_pattern_keeps_the_spelling():
    result = converting.convert(r"^(?<k>[\w-]+)\s*=.*\b(\d)\2[0]$", "javascript", "python", "m")
    assert result.simpler_pattern == r"(?m)^(?P<k>[\w-]+)\s*=.*\b(\d)\2[0]$"
    assert r"\2(?:)0" in result.pattern


def test_our_javascript_engine_agrees_with_node(node):
    sources = valid_sources("javascript", random.Random(1))
    cases = [next(sources) for _ in range(PATTERNS * 4)]
    pairs = zip(cases, matches(node, cases), strict=True)
    assert [case[0] for case, expected in pairs if by_our_engine(*case) != expected] == []


@pytest.mark.parametrize(
    ("origin", "pattern", "flags", "target", "converted", "new_flags"),
    [
        ("python", r"(?P<y>\d{4})/(?P=y)\Z", "a", "javascript", r"(?<y>\d{4})\/\k<y>$", ""),
        ("python", r"\w+ # word", "x", "go", r"[\p{L}\p{N}_]+", ""),
        ("javascript", r"^(?<n>\d+)$", "", "python", r"^(?P<n>[0-9]+)\Z", ""),
        ("javascript", r"ab\.c", "i", "re2", r"(?i)ab\.c", ""),
        ("go", r"(?i:a)[[:digit:]]\p{Greek}", "", "javascript", r"(?:[Aa])\d\p{Script=Greek}", "u"),
    ],
)
def test_a_conversion_reads_as_one_would_write_it(
    crib, origin, pattern, flags, target, converted, new_flags
):
    result = crib.call("convert-regex", pattern=pattern, flags=flags, to=target, **{"from": origin})
    assert (result["pattern"], result["flags"], result["exact"]) == (converted, new_flags, True)


@pytest.mark.parametrize(
    ("origin", "pattern", "target", "possible", "words"),
    [
        ("javascript", r"(?<=a)b", "go", False, "no lookahead or lookbehind: (?<=a)"),
        ("python", r"(a)\1", "go", False, "no backreferences"),
        ("javascript", r"(?<=a+)b", "python", False, "fixed-width"),
        ("python", r"(a)?(?(1)b|c)", "javascript", False, "no conditional groups"),
        ("python", r"a{2000}", "go", False, "does not take it"),
        ("python", r"a$", "go", True, "before a newline"),
        ("python", r"a++", "javascript", True, "adds a group"),
        ("javascript", r"(?:(a)|b)+", "python", True, "clears the groups"),
    ],
)
def test_what_cannot_be_carried_over_is_named(origin, pattern, target, possible, words):
    result = converting.convert(pattern, origin, target, "")
    assert (result.pattern is not None, result.exact) == (possible, False)
    assert words in result.not_carried_over[0]
