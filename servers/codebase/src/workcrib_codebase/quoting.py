"""Users' text and long lists, made fit for a reply."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, takewhile
from typing import TypeVar

from workcrib_core.errors import shortened
from workcrib_core.replies import size
from workcrib_core.secrets import redact

Item = TypeVar("Item")


def quoted(text: str, most: int = 160) -> str:
    """On one line, without secrets."""
    return shortened(" ".join(redact(text).split()), most)


def within(items: Sequence[Item], room: int) -> list[Item]:
    """The first items that take `room` bytes of a reply, and at least one."""
    fitting = takewhile(room.__ge__, accumulate(size(item) + 1 for item in items))
    return list(items[: max(sum(1 for _ in fitting), 1)])


def abridged(lines: Iterable[str], room: int = 700) -> list[str]:
    """The first lines, and how many more there are."""
    whole = list(lines)
    shown = [quoted(line, 300) for line in within(whole, room)]
    return shown + [f"and {len(whole) - len(shown):,} more"] * (len(whole) > len(shown))


def share(part: int, whole: int) -> float:
    return round(part / whole, 3) if whole else 0
