"""Gathers the evidence of flaky tests from recent runs or from saved reports."""

import re
from collections import Counter
from itertools import groupby
from pathlib import Path

from workcrib_core import Call, Paging, UserError
from workcrib_core.errors import counted, listed
from workcrib_formats import junit, report_files, safe_xml
from workcrib_pipelines.evidence import Evidence, Subject
from workcrib_pipelines.models import Flaky, FlakyTests, Job, Run
from workcrib_pipelines.reports import HOW_TO_PUBLISH, few, quoted
from workcrib_pipelines.services import connect
from workcrib_pipelines.services.api import UnavailableError
from workcrib_pipelines.services.archives import DamagedError
from workcrib_pipelines.services.service import Results

# A short one needs a letter and a digit, or it may be a date or a word.
_HASH = re.compile(r"(?<![^\W_])(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,40}(?![^\W_])")
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_COMMIT = r"(?:git|github|ci|vcs)?[._-]?(?:commit(?:[._-]?(?:sha|id|hash))?|sha|revision)"
_PLATFORM = re.compile(
    r"linux|ubuntu|alpine|windows|macos|darwin|arm64|chrom|firefox|webkit|safari|postgres|mysql"
    r"|sqlite|(?:py|python|node|jdk|java|ruby|go|php)[-_]?\d[\d.]*\d"
)
# Other events, such as a comment or another run's end, bring each run its own input.
_REPEATABLE = {
    *(None, "push", "schedule", "workflow_dispatch", "web"),
    *("pull_request", "merge_group", "merge_request_event"),
}


def in_folder(call: Call, folder: Path, same_commit: bool, paging: Paging) -> FlakyTests:
    evidence, reports = Evidence(), 0
    for name, cases in groupby(junit.read(folder).cases, key=lambda case: case.report):
        commit = "the same commit" if same_commit else _commit_of(folder, name)
        evidence.saw_cases(cases, commit, tuple(_PLATFORM.findall(name.lower())), name)
        reports += 1
    if not reports:
        raise UserError(f"The reports in {call.files.shown(folder)} hold no test case.")
    found = _page(evidence, paging, reports)
    if unproven := sorted(evidence.unproven()):
        names = listed((quoted(each.name, 80) for each in unproven), most=3)
        found.notes = [
            f"{counted(len(unproven), 'test')} failed in one report and passed in another "
            f"({names}), which a fix would explain too. Give sameCommit: true if the code was the "
            "same, or keep each commit's reports in a folder named by its hash."
        ]
    return found


def _commit_of(folder: Path, name: str) -> str:
    """From a property of the report, or else from its path. Empty where neither tells."""
    data = report_files.load(folder / name)
    if re.search(rf"""name=["']{_COMMIT}["']""".encode(), data, re.IGNORECASE):
        for element, _ in safe_xml.elements(data, name, "property"):
            value = element.get("value", "").lower()
            named = re.fullmatch(_COMMIT, element.get("name", ""), re.IGNORECASE)
            if named and re.fullmatch(r"[0-9a-f]{6,64}", value):
                return f"commit {value[:7]}"
    found = _HASH.search(_UUID.sub("", name))
    return f"commit {found[0][:7]}" if found else ""


def in_runs(
    call: Call, repo: str | None, branch: str | None, count: int, paging: Paging
) -> FlakyTests:
    service = connect(call, repo)
    latest, _ = service.runs(count, branch)
    runs = [run for run in latest[:count] if run.status not in ("queued", "skipped")]
    if not runs:
        where = f" on branch {branch}" if branch else ""
        raise UserError(f"{service.repo} has no runs{where}. list-pipelines shows what there is.")
    repeats = Counter(map(_code_of, runs))

    def read(run: Run) -> tuple[list[Job], list[Results]]:
        alone = run.attempt == 1 and repeats[_code_of(run)] == 1
        jobs = [] if alone else service.jobs(run.id, retried=True)
        try:
            return jobs, service.all_results(run.id, jobs)
        except (UnavailableError, DamagedError) as error:
            service.notes.append(f"The tests of run {run.id} are left out. {error}")
            return jobs, []

    evidence, reports = Evidence(), 0
    for start in range(0, len(runs), 4):  # a few runs' cases in memory at a time
        call.progress(start, len(runs), "Reading runs")
        some = runs[start : start + 4]
        for run, (jobs, results) in zip(some, service.api.each(read, some), strict=True):
            _weigh(evidence, run, jobs, results)
            reports += len(results)
    found = _page(evidence, paging, reports)
    if not reports:
        service.notes.insert(
            0, f"No JUnit results: only whole jobs were compared. {HOW_TO_PUBLISH}"
        )
    found.repo, found.runs, found.notes = service.repo, len(runs), few(service.notes) or None
    return found


def _code_of(run: Run) -> tuple[str | None, ...]:
    # A pull request's run tests its merge with the base, though it names the same commit as a push.
    apart = None if run.event in _REPEATABLE else str(run.id)
    return run.commit, run.workflow, run.event, run.branch, apart


def _weigh(evidence: Evidence, run: Run, jobs: list[Job], results: list[Results]) -> None:
    commit, code = f"commit {run.commit[:7]}", _code_of(run)
    # Two jobs of one attempt on GitHub may share a name, and are then no reruns of each other.
    names = Counter((job.name, job.attempt) for job in jobs)
    for job in jobs:
        ambiguous = run.attempt and names[job.name, job.attempt] > 1
        if job.status in ("success", "failed") and job.has_log and not ambiguous:
            why = f"Failed at {listed(job.failed_steps)}" if job.failed_steps else job.detail or ""
            subject = Subject("job", run.name or "" if run.workflow else "", job.name)
            source = f"job {job.id} of run {run.id}"
            evidence.saw(subject, commit, code, source, why if job.status == "failed" else None)
    for each in results:
        evidence.saw_cases(each.cases, commit, (code, each.place), f"{each.source} of run {run.id}")


def _page(evidence: Evidence, paging: Paging, reports: int) -> FlakyTests:
    found = evidence.flaky()
    items = [
        Flaky(
            kind=subject.kind,
            name=quoted(subject.name, 500),
            classname=quoted(subject.classname, 300) or None,
            flakes=len(flakes.evidence),
            evidence=[quoted(story, 400) for story in flakes.evidence[:3]],
            message=quoted(flakes.message.strip(), 240) or None,
        )
        for subject, flakes in paging.of(found)
    ]
    return FlakyTests(items=items, total=len(found), reports=reports)
