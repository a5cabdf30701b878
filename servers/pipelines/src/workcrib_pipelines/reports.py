"""Sums up test results."""

from heapq import nlargest
from pathlib import Path

from workcrib_core import Call, Paging, UserError
from workcrib_core.errors import counted, listed, shortened
from workcrib_core.secrets import redact
from workcrib_formats import junit
from workcrib_pipelines.logs.markup import without_colours
from workcrib_pipelines.models import FailedTest, SlowTest, TestReport
from workcrib_pipelines.services import connect

HOW_TO_PUBLISH = (
    "Have the tests write JUnit XML, and keep it with actions/upload-artifact on GitHub or "
    "artifacts:reports:junit on GitLab."
)


def of_path(path: Path, paging: Paging) -> TestReport:
    report = junit.read(path)
    notes = []
    if report.ignored:
        notes.append(f"Not JUnit reports, and left out: {listed(report.ignored, most=5)}.")
    return _summary(report, paging, notes)


def of_run(
    call: Call, repo: str | None, run_id: int, artifact: str | None, paging: Paging
) -> TestReport:
    service = connect(call, repo)
    run = service.run(run_id)
    results = service.results(run_id, artifact)
    if not run.finished:
        service.notes.append(f"The run is still {run.status}, so more results may come.")
    if not results:
        why = " ".join(few(service.notes)) or HOW_TO_PUBLISH
        raise UserError(f"Run {run_id} has no JUnit results. {why} get-build-logs reads its logs.")
    report = junit.Report([case for each in results for case in each.cases])
    if run.status == "failed" and not report.failed:
        service.notes.append("The run failed though none of these tests did: see get-build-logs.")
    return _summary(report, paging, few(service.notes))


def few(notes: list[str]) -> list[str]:
    distinct = list(dict.fromkeys(notes))
    if len(distinct) > 5:
        distinct[4:] = [f"There are {len(distinct) - 4} more notes like these."]
    return distinct


def quoted(text: str, most: int) -> str:
    """Without secrets or colours. A long text keeps both ends: runners put the cause at either."""
    text = redact(without_colours(text))
    return text if len(text) <= most else f"{text[: most // 2]} … {text[-most // 2 :]}"


def _summary(report: junit.Report, paging: Paging, notes: list[str]) -> TestReport:
    failed = [case for case in report.cases if case.failed]
    if not report.tests:
        notes.append("The report holds no test case, so it is no evidence that tests passed.")
    if again := report.passed_on_repeat():
        notes.append(
            f"A later case of the same name passed after {counted(len(again), 'failure')}. "
            "get-flaky-tests tells whether that was a retry."
        )
    slowest = nlargest(3, report.cases, key=lambda case: case.seconds)
    detail = 3000 if len(failed) <= 2 or paging.limit <= 2 else 600
    return TestReport(
        tests=report.tests,
        passed=report.passed,
        failed=report.failed,
        skipped=report.skipped,
        flaky=report.flaky,
        seconds=report.seconds,
        flaky_tests=[quoted(case.id, 160) for case in report.cases if case.flaky][:10] or None,
        slowest=[SlowTest(test=quoted(c.id, 160), seconds=c.seconds) for c in slowest if c.seconds],
        items=[_failed(case, detail) for case in paging.of(failed)],
        total=len(failed),
        notes=notes or None,
    )


def _failed(case: junit.Case, detail: int) -> FailedTest:
    details = quoted(case.details, detail)
    return FailedTest(
        name=quoted(case.name, 500),
        classname=quoted(case.classname, 300),
        outcome=case.outcome,
        message=quoted(case.message, 400),
        details=details if case.details not in ("", case.message) else None,
        attempts=case.attempts if case.attempts > 1 else None,
        file=case.file and quoted(case.file, 300),
        line=case.line,
        report=shortened(redact(case.report), 200),
    )
