"""Reads one hunk. The counts in its `@@` line alone say where it ends."""

import re

from workcrib_core.errors import UserError, shortened
from workcrib_formats.diffs.changes import Hunk

_HEADER = re.compile(r"(@@+) ((?:-\d{1,10}(?:,\d{1,10})? )++\+\d{1,10}(?:,\d{1,10})?) \1 ?(.*)")
_CURE = "The diff was cut off or edited: make it again, and pass it whole."


def read(lines: list[str], at: int) -> tuple[Hunk, int]:
    """The hunk whose header is `lines[at]`, and the index of the line after it."""
    if not (header := _HEADER.match(lines[at])):
        raise UserError(
            f"Line {at + 1} of the diff, {shortened(lines[at], 30)!r}, is no hunk header like "
            f"'@@ -1,3 +1,4 @@'. {_CURE}"
        )
    ranges = [each[1:].partition(",") for each in header[2].split()]
    counts = [int(count or 1) for _, _, count in ranges]
    hunk = Hunk(int(ranges[0][0]), int(ranges[-1][0]), header[3])
    end = (_two_sides if len(counts) == 2 else _merge)(hunk, counts, lines, at)
    hunk.additions = counts[-1] - (context := sum(line[0] == " " for line in hunk.lines))
    hunk.deletions = counts[0] - context
    return hunk, _after(lines, at, end)


def _two_sides(hunk: Hunk, counts: list[int], lines: list[str], header: int) -> int:
    old, new = counts
    keep, at, end = hunk.lines.append, header + 1, len(lines)
    while (old or new) and at < end:
        line = lines[at] or " "  # editors and mailers trim a blank context line
        mark = line[0]
        if mark == "+" and new:
            new -= 1
        elif mark == "-" and old:
            old -= 1
        elif mark == " " and old and new:
            old -= 1
            new -= 1
        elif mark != "\\":
            raise _mismatch(header, at)
        if mark != "\\":
            keep(line)
        at += 1
    if old == new == 1 and any(line[0] != " " for line in hunk.lines):
        keep(" ")  # trimming the whole text takes a last blank context line with it
    elif old or new:
        raise _mismatch(header, at - 1)
    return at


def _merge(hunk: Hunk, counts: list[int], lines: list[str], header: int) -> int:
    """A combined hunk, with a column for each parent, as a change from the first parent."""
    left, parents, at = counts.copy(), len(counts) - 1, header
    while any(left):
        at += 1
        if at == len(lines):
            raise _mismatch(header, at - 1)
        if lines[at].startswith("\\"):
            continue
        marks = lines[at][:parents].ljust(parents)
        gone = "-" in marks
        sides = [mark == ("-" if gone else " ") for mark in marks] + [not gone]
        left = [count - has for count, has in zip(left, sides, strict=True)]
        if marks.strip("+- ") or min(left) < 0:
            raise _mismatch(header, at)
        if not gone or marks[0] == "-":
            hunk.lines.append(marks[0] + lines[at][parents:])
    return at + 1


def _after(lines: list[str], header: int, end: int) -> int:
    """Steps over a no-newline marker, and refuses changes that the counts would leave unread."""
    at = end
    while at < len(lines) and lines[at].startswith((" ", "\\")):
        at += 1
    line = lines[at] if at < len(lines) else ""
    is_rule = line.startswith("--- ") or (line.startswith("--") and not line.strip("- "))
    is_boundary = line.startswith("-----")  # of a mail with the patch attached
    if line.startswith(("+", "-")) and not (is_rule or is_boundary):
        raise _mismatch(header, at)
    return at


def _mismatch(header: int, at: int) -> UserError:
    return UserError(
        f"The hunk at line {header + 1} of the diff does not have the lines that its @@ header "
        f"counts (see line {at + 1}). {_CURE}"
    )
