"""What a coverage report leaves uncovered: in all, or among the lines of a change."""

from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from workcrib_core import Call, Paging, UserError
from workcrib_formats import changes, coverage, diffs, folders
from workcrib_formats.coverage import Report
from workcrib_testing.models import Changed, Coverage, Gap, Share


def analyze(
    call: Call, path: Path, diff: str | None, repo: Path | None, base: str | None, paging: Paging
) -> Coverage:
    if diff is not None and (repo or base):
        raise UserError("Give either diff, or repoPath with base, not both.")
    report = coverage.read(path)
    changed = None
    if diff is None and not (repo or base):
        files = [
            Gap(file=name, covered=each.covered, coverable=each.total)
            for name, each in report.files.items()
        ]
    else:
        files, changed = _of_change(call, report, diff, repo, base)
    gaps = [each for each in files if each.covered < each.coverable]
    gaps.sort(key=lambda gap: (gap.covered - gap.coverable, gap.file))
    items = paging.of(gaps)
    if changed is None:
        for gap in items:
            gap.uncovered_lines = ranges(report.files[gap.file].uncovered) or None
    branches = _share(report.branches_covered, report.branches_total)
    return Coverage(
        items=items,
        total=len(gaps),
        format=report.format,
        unit=report.unit,
        files=len(report.files),
        branches=branches if branches.coverable else None,
        changed=changed,
        **dict(_share(report.covered, report.total)),
    )


def _of_change(
    call: Call, report: Report, diff: str | None, repo: Path | None, base: str | None
) -> tuple[list[Gap], Changed]:
    if not report.has_lines:
        raise UserError(
            "An Istanbul summary has no lines to compare with a change. "
            "Give coverage-final.json or lcov.info."
        )
    if diff is None:
        change = changes.read(call.programs, repo or call.files.folder("."), base)
        files, root = change.files, change.top
        listed = call.programs.git(root, "ls-files", "-z").decode(errors="replace").split("\0")
    else:
        files, root = diffs.parse(diff), None
        listed = []
        # A diff of this very workspace: its other files tell namesakes apart.
        if call.files.allows(call.folder) and any((call.folder / f.path).is_file() for f in files):
            root, listed = call.folder, folders.list_files(call.folder)

    added: dict[str, set[int]] = {}
    for file in files:
        if file.additions:
            added.setdefault(file.path, set()).update(number for number, _ in file.added())
    matched = coverage.match_paths(report, {*filter(None, listed), *added}, root)
    gaps = []
    for name in added.keys() & matched.keys():
        hits = matched[name].lines
        coverable = added[name] & hits.keys()
        missed = sorted(line for line in coverable if not hits[line])
        gaps.append(
            Gap(
                file=name,
                covered=len(coverable) - len(missed),
                coverable=len(coverable),
                uncovered_lines=ranges(missed),
            )
        )
    # A new module that no test imports is absent from many reports, and must not pass unseen.
    measured = {PurePosixPath(name).suffix for name in report.files}
    absent = [n for n in added if n not in matched and PurePosixPath(n).suffix in measured]
    share = _share(sum(gap.covered for gap in gaps), sum(gap.coverable for gap in gaps))
    return gaps, Changed(not_in_report=sorted(absent if matched else added), **dict(share))


def _share(covered: int, coverable: int) -> Share:
    # Rounding must not turn a gap into 100.
    percent = 100 * covered / coverable if coverable else None
    if percent and covered < coverable:
        percent = min(percent, 99.99)
    return Share(covered=covered, coverable=coverable, percent=percent)


def ranges(lines: Iterable[int]) -> str:
    """Sorted numbers as `3, 7-9`."""
    runs: list[list[int]] = []
    for line in lines:
        if runs and runs[-1][1] == line - 1:
            runs[-1][1] = line
        else:
            runs.append([line, line])
    return ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in runs)
