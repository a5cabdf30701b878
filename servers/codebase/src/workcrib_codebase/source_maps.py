"""How many bytes of a generated file come from each of its sources."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, pairwise
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any

UNMAPPED = "(unmapped)"
_DIGITS = {c: n for n, c in enumerate(ascii_uppercase + ascii_lowercase + digits + "+/")}


@lru_cache(maxsize=100_000)
def _numbers(segment: str) -> tuple[int, ...]:
    """Base64 VLQ: five bits a digit, the lowest first, and the sign in the lowest bit."""
    numbers, value, shift = [], 0, 0
    for digit in map(_DIGITS.__getitem__, segment[:40]):
        value, shift = value | (digit & 31) << shift, shift + 5
        if digit < 32:
            numbers.append(-(value >> 1) if value & 1 else value >> 1)
            value = shift = 0
    return tuple(numbers)


def _starts(data: dict[str, Any], top: int = 0, left: int = 0) -> Iterator[tuple[int, int, str]]:
    """The line and column at which each stretch of one source starts, and that source."""
    if "sections" in data:
        for section in data["sections"]:
            at = section["offset"]
            yield from _starts(section["map"], top + at["line"], at["column"])
        return
    sources, source = [name or UNMAPPED for name in data["sources"]], 0
    for line, segments in enumerate(data["mappings"].split(";")):
        column = 0 if line else left
        for segment in filter(None, segments.split(",")):
            numbers = _numbers(segment)
            column += numbers[0]
            source += numbers[1] if len(numbers) > 1 else 0
            yield top + line, column, sources[source] if len(numbers) > 1 else UNMAPPED


def sizes(data: dict[str, Any], generated: bytes | None) -> Counter[str]:
    """Without the generated file, a character counts as a byte, and a line's last token as none."""
    found: Counter[str] = Counter()
    lines = generated.split(b"\n") if generated is not None else []
    for line, group in groupby(_starts(data), key=lambda start: start[0]):
        starts = sorted((start[1:] for start in group), key=lambda start: start[0])
        text = lines[line] if line < len(lines) else b""
        # Columns count UTF-16 units.
        units = b"" if text.isascii() else text.decode(errors="replace").encode("utf-16-le")
        end = len(units) // 2 or len(text) if generated is not None else starts[-1][0]
        runs = [next(run) for _, run in groupby(starts, key=lambda start: start[1])]
        for (column, source), (following, _) in pairwise([*runs, (end, "")]):
            if units:
                found[source] += len(
                    units[column * 2 : following * 2].decode("utf-16-le", "replace").encode()
                )
            else:
                found[source] += max(min(following, end) - column, 0)
    if generated is not None:
        found[UNMAPPED] += len(generated) - found.total()
    return +found
