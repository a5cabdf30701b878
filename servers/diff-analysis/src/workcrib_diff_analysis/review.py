"""The review of a change: its findings, its totals and its riskiest files."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import replace

from workcrib_core.models import Finding, Severity
from workcrib_core.pages import Paging
from workcrib_core.programs import Programs
from workcrib_diff_analysis import anyfile, checking, omissions
from workcrib_diff_analysis.catalog import SEVERITIES
from workcrib_diff_analysis.inputs import Given
from workcrib_diff_analysis.models import ChangedFile, Review, Skipped, Stats, Topic
from workcrib_diff_analysis.subjects import Subject, is_test
from workcrib_formats.diffs import FileDiff
from workcrib_formats.source import language_of

_TOPICS: tuple[Topic, ...] = ("security", "correctness", "leftovers", "performance", "change")
_FILES_SHOWN = 10
_WEIGHTS = {"info": 0, "low": 2, "medium": 15, "high": 50, "critical": 150}
_SENSITIVE = re.compile(r"(?i)auth(?!or)|secur|crypt|passw|payment|billing|migrat|workflows/")
_NO_TEXT = {"120000": "A link", "160000": "A submodule"}


def of(programs: Programs, given: Given, least: Severity, paging: Paging) -> Review:
    files = given.files
    wanted = [file.path for file in files if file.hunks and _needs_whole(file)]
    texts = given.repository.new_texts(wanted) if given.repository else {}
    subjects = [Subject.of_diff(file, texts.get(file.path)) for file in files]
    if not given.is_change:
        subjects = [replace(each, is_chosen=True) for each in subjects]
    readable = [s for s, file in zip(subjects, files, strict=True) if not _why_no_text(file)]
    checked = checking.check(programs, readable, _TOPICS)
    if given.is_change:
        checked.findings += [checking.finding(*each) for each in omissions.hits(given, subjects)]
    skipped = checked.skipped | {f.path: reason for f in files if (reason := _why_no_text(f))}
    shown = SEVERITIES[SEVERITIES.index(least) :]
    findings = [each for each in checked.worst_first() if each.severity in shown]
    ranked = _by_risk(files, findings)
    not_analyzed = [
        Skipped(file=f.file, reason=skipped[f.file]) for f in ranked if f.file in skipped
    ]

    notes = []
    if not files:
        notes.append("Nothing changed. To review commits, give base or head.")
    if len(ranked) > _FILES_SHOWN:
        notes.append(
            f"riskiestFiles shows {_FILES_SHOWN} of {len(ranked):,} files, and notAnalyzed "
            f"{len(not_analyzed[:_FILES_SHOWN])} of {len(not_analyzed):,}. Totals and findings "
            "cover all. For the files left out, call again with paths set to a folder or a glob."
        )
    if not given.repository and any(
        each.is_part and each.language and each.changed for each in subjects
    ):
        notes.append("Only the hunks were read. With repoPath, the rules see whole files.")
    return Review(
        items=paging.of(findings),
        total=len(findings),
        stats=Stats(
            files=len(ranked),
            additions=sum(each.additions for each in ranked),
            deletions=sum(each.deletions for each in ranked),
        ),
        by_severity=Counter(each.severity for each in findings),
        riskiest_files=ranked[:_FILES_SHOWN],
        not_analyzed=not_analyzed[:_FILES_SHOWN],
        suppressed=checked.suppressed or None,
        notes=notes or None,
    )


def _needs_whole(file: FileDiff) -> bool:
    path = file.path
    is_read = language_of(path) or anyfile.WORKFLOW.search(path) or anyfile.MIGRATION.search(path)
    return bool(is_read) and file.status not in ("added", "deleted")


def _why_no_text(file: FileDiff) -> str | None:
    return "Binary, or too large" if file.binary else _NO_TEXT.get(file.new_mode or "")


def _by_risk(files: list[FileDiff], findings: list[Finding]) -> list[ChangedFile]:
    """Each file once, though a series of patches may change it several times."""
    weights: dict[str | None, list[int]] = defaultdict(list)
    for finding in findings:
        weights[finding.file].append(_WEIGHTS[finding.severity])
    merged: dict[str, ChangedFile] = {}
    for file in files:
        entry = merged.get(file.path) or ChangedFile(
            file=file.path,
            old_file=file.old_path if file.status in ("renamed", "copied") else None,
            status=file.status,
            additions=0,
            deletions=0,
            findings=len(weights[file.path]),
        )
        entry.additions += file.additions
        entry.deletions += file.deletions
        merged[file.path] = entry

    def risk(entry: ChangedFile) -> float:
        size = math.log2(1 + entry.additions + entry.deletions)
        is_source = language_of(entry.file) and not is_test(entry.file)
        factor = (1 if is_source else 0.4) * (1.5 if _SENSITIVE.search(entry.file) else 1)
        return sum(weights[entry.file]) + size * factor

    return sorted(merged.values(), key=risk, reverse=True)
