"""What a worker has read of a file, kept until the file changes."""

import os
import time
from collections.abc import Callable
from typing import Generic, TypeVar

Value = TypeVar("Value")
Stamp = tuple[int, int, int]

# A file's times move in ticks, so a second write within one would go unseen.
_TICK_NS = 30_000_000


def stamp(path: str) -> Stamp:
    """Differs whenever the file does. It starts with the size."""
    status = os.stat(path)  # noqa: PTH116  (a Path for each file would double a search's time)
    now = time.time_ns()
    is_fresh = 0 <= now - status.st_mtime_ns < _TICK_NS
    return status.st_size, status.st_mtime_ns, now if is_fresh else status.st_ctime_ns


class PerFile(Generic[Value]):
    """Calls `read` once for each state of a file, for files of up to `budget` bytes in all."""

    def __init__(self, read: Callable[[str], Value], budget: int = 1 << 29):
        self.read, self.budget = read, budget
        self.held: dict[str, tuple[Stamp, Value]] = {}
        self.spent = 0

    def __call__(self, path: str) -> Value:
        now, held = stamp(path), self.held.get(path)
        if held and held[0] == now:
            return held[1]
        value = self.read(path)
        if self.spent > self.budget:
            self.held, self.spent, held = {}, 0, None
        self.held[path] = now, value
        self.spent += now[0] - (held[0][0] if held else 0)
        return value
