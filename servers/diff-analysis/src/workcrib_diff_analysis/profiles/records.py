"""A profile, in the same terms for every format."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Frame(NamedTuple):
    name: str
    file: str | None = None
    line: int | None = None


@dataclass
class Profile:
    format: str
    unit: str
    own: dict[Frame, float] = field(default_factory=lambda: defaultdict(float))
    """What each function spent itself."""
    total: dict[Frame, float] = field(default_factory=lambda: defaultdict(float))
    """The same with all that it called. A recursive function counts once in a stack."""
    calls: dict[Frame, int] = field(default_factory=dict)
    unread_lines: int = 0

    def add(self, stack: Sequence[Frame], weight: float) -> None:
        """Count a stack, which is given from its root to its leaf."""
        if weight < 0:
            raise ValueError("a negative weight")
        if stack:
            self.own[stack[-1]] += weight
            for frame in set(stack):
                self.total[frame] += weight
