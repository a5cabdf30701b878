"""Go cover profiles, counted by statement as `go test -cover` does."""

import re
from collections import Counter, defaultdict

from workcrib_core.errors import UserError
from workcrib_formats.coverage.report import FileCoverage, Records, Report

# Each line of a block takes memory, and a few bytes can claim a billion of them.
MAX_SPANNED_LINES = 5_000_000

_BLOCK = re.compile(r"(.+):(\d+)\.(\d+),(\d+)\.(\d+) (\d+) (\d+)")

# First line and column, last line and column, statements.
_Block = tuple[int, ...]


def parse(text: str, name: str) -> Report:
    files: defaultdict[str, Counter[_Block]] = defaultdict(Counter)
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if block := _BLOCK.fullmatch(line):
            *place, hits = map(int, block.groups()[1:])
            files[block[1]][tuple(place)] += hits
        elif line and not line.startswith("mode:"):  # joined profiles repeat it
            raise UserError(
                f"Line {number} of {name} is no block like 'file.go:5.12,8.2 3 1'. "
                "Write the profile again with `go test -coverprofile`."
            )
    spanned = sum(abs(block[2] - block[0]) + 1 for blocks in files.values() for block in blocks)
    if spanned > MAX_SPANNED_LINES:
        raise UserError(f"{name} spans over {MAX_SPANNED_LINES:,} lines. Profile fewer packages.")
    return Report("go", {path: _file(path, blocks) for path, blocks in files.items()})


def _file(path: str, blocks: Counter[_Block]) -> FileCoverage:
    records = Records()
    for (first, _, last, _, statements), hits in blocks.items():
        if statements:
            for line in range(first, last + 1):
                records.line(line, hits)
    file = records.merged(path)
    file.covered = sum(block[-1] for block, hits in blocks.items() if hits)
    file.total = sum(block[-1] for block in blocks)
    return file
