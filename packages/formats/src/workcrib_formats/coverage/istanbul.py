"""Istanbul's coverage-final.json and coverage-summary.json."""

import json
from collections import defaultdict
from typing import Any

from workcrib_core.errors import UserError
from workcrib_formats.coverage.report import FileCoverage, Records, Report, count, merged


def parse(text: str, name: str) -> Report:
    document = json.loads(text)
    document = document.get("coverageMap", document)  # `jest --json` wraps it
    entries: dict[str, Any] = {
        path: entry.get("data", entry) if isinstance(entry, dict) else {}
        for path, entry in document.items()
    }
    if all("statementMap" in entry for entry in entries.values()):
        return _final(entries)
    if entries.pop("total", None) and all("lines" in entry for entry in entries.values()):
        return Report("istanbul-summary", {path: _summary(path, entries[path]) for path in entries})
    raise UserError(
        f"{name} is JSON, but not Istanbul's coverage-final.json or coverage-summary.json. "
        "Have the tool write LCOV or Cobertura XML, as `coverage xml` does."
    )


def _final(entries: dict[str, Any]) -> Report:
    files: defaultdict[str, Records] = defaultdict(Records)
    for path, entry in entries.items():
        file = files[path]
        for key, place in entry["statementMap"].items():
            # Statements on one line ran together, so their counts do not add up.
            line = count(str(place["start"]["line"]))
            file.hits[line] = max(file.hits[line], count(str(entry["s"][key] or 0)))
        for key, arms in entry.get("b", {}).items():
            file.branches(key, sum((arm or 0) > 0 for arm in arms), len(arms))
    return merged("istanbul", files)


def _summary(path: str, entry: dict[str, Any]) -> FileCoverage:
    lines, branches = entry["lines"], entry.get("branches", {"covered": 0, "total": 0})
    return FileCoverage(
        path,
        covered=count(str(lines["covered"])),
        total=count(str(lines["total"])),
        branches_covered=count(str(branches["covered"])),
        branches_total=count(str(branches["total"])),
    )
