"""Coverage as every format is read into, and the merging of repeated records."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Literal

Format = Literal["cobertura", "lcov", "jacoco", "clover", "istanbul", "istanbul-summary", "go"]


@dataclass(slots=True)
class FileCoverage:
    """The coverage of one source file."""

    path: str
    """As the report spells it."""
    covered: int
    total: int
    """In the report's `unit`."""
    lines: dict[int, int] = field(default_factory=dict)
    """Hits by line number, in order. A line that is absent cannot be covered. JaCoCo's hits are
    0 or 1; a Go block's go to every line that it spans; an Istanbul summary has none."""
    branches_covered: int = 0
    branches_total: int = 0
    """0 where the report gives no branches."""

    @property
    def uncovered(self) -> list[int]:
        """The lines that never ran, in order."""
        return [line for line, hits in self.lines.items() if not hits]


@dataclass(slots=True)
class Report:
    """A whole report. Its totals come from its records, not from the summary that it declares."""

    format: Format
    files: dict[str, FileCoverage]
    """Those with lines to cover, by the report's own paths. `match_paths` finds a repository's."""
    sources: list[str] = field(default_factory=list)
    """The folders that Cobertura's paths are relative to."""

    @property
    def unit(self) -> Literal["lines", "statements"]:
        """What `covered` and `total` count."""
        return "statements" if self.format == "go" else "lines"

    @property
    def has_lines(self) -> bool:
        """False for a summary, which cannot say which lines are uncovered."""
        return self.format != "istanbul-summary"

    @property
    def covered(self) -> int:
        return sum(file.covered for file in self.files.values())

    @property
    def total(self) -> int:
        return sum(file.total for file in self.files.values())

    @property
    def branches_covered(self) -> int:
        return sum(file.branches_covered for file in self.files.values())

    @property
    def branches_total(self) -> int:
        return sum(file.branches_total for file in self.files.values())


class Records:
    """Gathers what a report says of one file, however often it says it."""

    def __init__(self) -> None:
        self.hits: defaultdict[int, int] = defaultdict(int)
        self._branches: dict[Hashable, tuple[int, int]] = {}

    def line(self, number: int, hits: int) -> None:
        # A counter that overflowed is negative, and its line did run.
        self.hits[number] += abs(hits)

    def branches(self, place: Hashable, covered: int, total: int) -> None:
        """Counts for one place cannot be added up: they may be the same branches."""
        self._branches[place] = max(self._branches.get(place, (0, 0)), (covered, total))

    def merged(self, path: str) -> FileCoverage:
        return FileCoverage(
            path,
            covered=sum(map(bool, self.hits.values())),
            total=len(self.hits),
            lines=dict(sorted(self.hits.items())),
            branches_covered=sum(covered for covered, _ in self._branches.values()),
            branches_total=sum(total for _, total in self._branches.values()),
        )


def merged(kind: Format, files: dict[str, Records], sources: Iterable[str] = ()) -> Report:
    coverable = {path: each.merged(path) for path, each in files.items() if each.hits}
    return Report(kind, coverable, list(sources))


def count(text: str) -> int:
    """A hit count, which some tools write as `1.0` or `1.2e+06` when it is large."""
    try:
        return int(text)
    except ValueError:
        return int(max(min(float(text), 1e18), -1e18))
