"""Sets of characters, as integers with one bit for each code point.

What a class or an escape stands for is asked of its own engine, so no table here can be wrong.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import chain
from unicodedata import category

from workcrib_snippets.regex import engines
from workcrib_snippets.regex.engines import Dialect, Source

_GAP, _GAP_END, _PLANE, _END = 0xD800, 0xE000, 0x10000, 0x110000
_MAY_TELL_PLANES_APART = re.compile(r"[^\0-\uffff]|\\(?:[pPUN]|[ux]\{|u[dD][89abAB])")


def span(first: int, last: int) -> int:
    return (1 << last + 1) - (1 << first)


EVERYTHING = span(0, _END - 1) ^ span(_GAP, _GAP_END - 1)
ASTRAL = span(_PLANE, _END - 1)
ASCII = span(0, 127)


@cache
def _all_below(end: int) -> str:
    return "".join(map(chr, chain(range(_GAP), range(_GAP_END, end))))


@lru_cache(maxsize=512)
def of(atom: str, dialect: Dialect, flags: str = "") -> int:
    """The characters that a pattern for one character matches."""
    unicode_class = dialect == "python" and "a" not in flags and re.search(r"\\[wWdD]", atom)
    wide = bool(unicode_class or _MAY_TELL_PLANES_APART.search(atom))
    found = 0
    for run in engines.finder(Source(f"(?:{atom})+", dialect, flags))(
        _all_below(_END if wide else _PLANE)
    ):
        if run.text:
            found |= span(ord(run.text[0]), ord(run.text[-1]))
    return (found | ASTRAL if not wide and found >> 0xFFFF else found) & EVERYTHING


@cache
def known() -> int:
    """The characters that all three engines know. Their versions of Unicode differ."""
    python = int("".join("01"[category(c) != "Cn"] for c in map(chr, range(_END)))[::-1], 2)
    assigned = r"[\p{L}\p{M}\p{N}\p{P}\p{S}\p{Z}\p{Cc}\p{Cf}\p{Co}]"
    return python & of(assigned, "go") & of(assigned, "javascript", "u")


def runs(characters: int) -> list[tuple[int, int]]:
    """The first and last code point of each run."""
    return [(run.start(), run.end() - 1) for run in re.finditer("1+", f"{characters:b}"[::-1])]


def count_runs(characters: int) -> int:
    return (characters & ~(characters << 1)).bit_count()


def example(characters: int) -> str:
    """One of the characters, by choice a plain one."""
    plain = (c for c in "a0A !_-,.;x" if characters >> ord(c) & 1)
    characters = (
        characters & span(33, 126) or characters & 1 << 10 or characters >> 1 << 1 or characters
    )
    return next(plain, chr((characters & -characters).bit_length() - 1))


def alphabet(sets: Iterable[int]) -> list[str]:
    """One character of each kind that the sets tell apart. Those in the fewest sets come first."""
    kinds = [(EVERYTHING ^ 1, 0)]  # no argument may hold NUL
    for each in set(sets):
        split = (
            (part, n + inside)
            for kind, n in kinds
            for inside, part in enumerate((kind & ~each, kind & each))
        )
        kinds = [(part, n) for part, n in split if part]
    return [c for _, c in sorted((n, example(kind)) for kind, n in kinds)]
