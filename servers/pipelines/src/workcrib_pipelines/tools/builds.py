"""Tools for runs, their logs and their tests."""

from typing import Annotated

from pydantic import Field

from workcrib_core import Call, Paging, UserError
from workcrib_core.fields import File, FileOrFolder, Folder, Limit, Name, given
from workcrib_pipelines import build_logs, flaky, reports, runs, server
from workcrib_pipelines.models import (
    Action,
    BuildLogs,
    Controlled,
    FlakyTests,
    Repo,
    RunDetail,
    Runs,
    ServiceId,
    StatusFilter,
    TestReport,
)


def _refuse_beside(local: str, **remote: object) -> None:
    if names := list(given(**remote)):
        raise UserError(f"Give {local} or {names[0]}, not both.")


@server.reads(network=True)
def list_pipelines(
    call: Call,
    paging: Paging,
    repo: Repo | None = None,
    branch: Name | None = None,
    status: StatusFilter | None = None,
    workflow: Annotated[Name, "A GitHub workflow's file name"] | None = None,
) -> Runs:
    """List a repository's GitHub Actions or GitLab CI runs, latest first. Returns a page, the
    success rate (%) and the usual duration. Use it to find a run's id or see CI's health.
    """
    return runs.page(call, repo, branch, workflow, status, paging)


@server.reads(network=True, more="The jobs that need attention come first.")
def get_pipeline_status(
    call: Call,
    run_id: ServiceId,
    repo: Repo | None = None,
    wait_seconds: Annotated[int, Field(ge=0, le=600), "Wait this long for it to end"] = 0,
    attempt: Annotated[Limit, "An earlier attempt, on GitHub"] | None = None,
) -> RunDetail:
    """Get one CI run by id. Returns its status and its jobs, with failed steps and child
    pipelines. Use it to see what failed, or to wait for a run.
    """
    return runs.detail(call, repo, run_id, attempt, wait_seconds)


@server.reads(network=True, worker=180, more="Give jobId, or fromLine, to see more.")
def get_build_logs(
    call: Call,
    run_id: ServiceId | None = None,
    repo: Repo | None = None,
    job_id: ServiceId | None = None,
    file_path: Annotated[File, "A saved log, in place of a run"] | None = None,
    from_line: Annotated[int, Field(ge=1), "Just read the log from here"] | None = None,
) -> BuildLogs:
    """Find why a CI run failed, in its failed jobs' logs or a log file. Returns the excerpts
    that show the cause, likeliest first, with line numbers. Use it first when a build is red.
    """
    if file_path:
        _refuse_beside("filePath", runId=run_id, repo=repo, jobId=job_id)
        return build_logs.of_file(file_path, from_line)
    if not run_id:
        raise UserError("Give runId, which list-pipelines shows, or filePath for a saved log.")
    return build_logs.of_run(call, repo, run_id, job_id, from_line)


@server.reads(network=True, worker=180)
def get_test_report(
    call: Call,
    paging: Paging,
    run_id: ServiceId | None = None,
    repo: Repo | None = None,
    artifact: Annotated[Name, "Part of a GitHub artifact's or GitLab job's name"] | None = None,
    file_path: Annotated[FileOrFolder, "JUnit XML, or a folder of it"] | None = None,
) -> TestReport:
    """Sum up the JUnit results of a CI run or of files. Returns the counts, the slowest tests
    and a page of failures. Use it to see which tests failed and why.
    """
    if file_path:
        _refuse_beside("filePath", runId=run_id, repo=repo, artifact=artifact)
        return reports.of_path(file_path, paging)
    if not run_id:
        raise UserError("Give runId, which list-pipelines shows, or filePath for JUnit XML.")
    return reports.of_run(call, repo, run_id, artifact, paging)


@server.reads(network=True, worker=300)
def get_flaky_tests(
    call: Call,
    paging: Paging,
    repo: Repo | None = None,
    branch: Name | None = None,
    runs: Limit = 20,
    directory: Annotated[Folder, "Saved JUnit XML, in place of a repo"] | None = None,
    same_commit: Annotated[bool, "All its reports are of the same code"] = False,
) -> FlakyTests:
    """Find tests and jobs that both failed and passed on one commit, in recent runs or saved
    reports. Returns a page with the evidence. Use it to tell a flake from a real break.
    """
    if directory:
        _refuse_beside("directory", repo=repo, branch=branch)
        return flaky.in_folder(call, directory, same_commit, paging)
    _refuse_beside("a repository's runs", sameCommit=same_commit or None)
    return flaky.in_runs(call, repo, branch, runs, paging)


@server.writes(network=True, destructive=True)
def control_pipeline(
    call: Call, run_id: ServiceId, action: Action, repo: Repo | None = None
) -> Controlled:
    """Rerun a CI run, rerun its failed jobs, or cancel it. Returns what the service accepted.

    Use it only when the user asks: a rerun may deploy.
    """
    return runs.control(call, repo, run_id, action)
