"""What a diff says about a file."""

from dataclasses import dataclass, field
from typing import Literal

Status = Literal["added", "deleted", "modified", "renamed", "copied"]


@dataclass(slots=True)
class Hunk:
    """A run of changes with its context. Line numbers count from 1."""

    old_start: int
    new_start: int
    section: str
    """The text after `@@`: usually the enclosing function."""
    lines: list[str] = field(default_factory=list)
    """Each starts with `+`, `-` or a space, and has no line ending."""
    additions: int = 0
    deletions: int = 0

    def new_lines(self) -> list[str]:
        """The new file's text here, from line `new_start` on: context and added lines."""
        return [line[1:] for line in self.lines if line[0] != "-"]

    def old_lines(self) -> list[str]:
        """The old file's text here, from line `old_start` on: context and removed lines."""
        return [line[1:] for line in self.lines if line[0] != "+"]

    def added(self) -> list[tuple[int, str]]:
        """The added lines, as (number in the new file, text)."""
        return self._numbered("+", "-", self.new_start)

    def removed(self) -> list[tuple[int, str]]:
        """The removed lines, as (number in the old file, text)."""
        return self._numbered("-", "+", self.old_start)

    def _numbered(self, mark: str, other: str, start: int) -> list[tuple[int, str]]:
        side = enumerate((line for line in self.lines if line[0] != other), start)
        return [(number, line[1:]) for number, line in side if line[0] == mark]


@dataclass(slots=True)
class FileDiff:
    """The change to one file. Paths are unquoted and have no `a/` or `b/`.

    They are whatever the diff says, `..` included: check one before you open it.
    """

    path: str
    """The new name; for a deleted file, the name that it had."""
    old_path: str
    """The source of a rename or copy, or the first of two files compared. Otherwise `path`."""
    status: Status = "modified"
    binary: bool = False
    """A binary file has no hunks, and counts no lines."""
    old_mode: str | None = None
    new_mode: str | None = None
    """As git writes it: `100644`, `100755`, `120000` (a link) or `160000` (a submodule)."""
    similarity: int | None = None
    """Of a rename or copy, in per cent."""
    hunks: list[Hunk] = field(default_factory=list)

    @property
    def additions(self) -> int:
        return sum(hunk.additions for hunk in self.hunks)

    @property
    def deletions(self) -> int:
        return sum(hunk.deletions for hunk in self.hunks)

    def added(self) -> list[tuple[int, str]]:
        """The added lines, as (number in the new file, text)."""
        return [line for hunk in self.hunks for line in hunk.added()]

    def removed(self) -> list[tuple[int, str]]:
        """The removed lines, as (number in the old file, text)."""
        return [line for hunk in self.hunks for line in hunk.removed()]
