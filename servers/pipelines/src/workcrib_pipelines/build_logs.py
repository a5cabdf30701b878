"""From a failed run, or a saved log, to the lines that caused it."""

from pathlib import Path

from workcrib_core import Call, NotFoundError, UserError
from workcrib_core.errors import counted, listed, shortened
from workcrib_core.replies import TEXT_LIMIT, size
from workcrib_formats.textfiles import read_text
from workcrib_pipelines.logs import excerpts, markup
from workcrib_pipelines.models import BuildLogs, Job
from workcrib_pipelines.runs import by_attention
from workcrib_pipelines.services import connect
from workcrib_pipelines.services.api import MAX_DOWNLOAD_BYTES, UnavailableError
from workcrib_pipelines.services.service import Service

MAX_JOBS_READ = 12
MAX_JOBS_SHOWN = 4

_ROOM = TEXT_LIMIT - 300  # for the excerpts and the notes


def of_file(path: Path, from_line: int | None) -> BuildLogs:
    text = read_text(path, MAX_DOWNLOAD_BYTES)
    if text.startswith(("PK\x03\x04", "\x1f\ufffd")) or text.count("\0", 0, 8000) > 80:
        raise UserError(f"{path.name} is not a text log. If it is an archive, unpack it first.")
    log = markup.read(text)
    if not any(log.lines):
        raise UserError(f"{path.name} is empty. Give the log of the job that failed.")
    if from_line:
        return BuildLogs(lines=len(log.lines), failures=[excerpts.passage(log, from_line, _ROOM)])
    search = excerpts.Search(log)
    result = BuildLogs(lines=len(log.lines), failures=[], notes=_remarks(search, "The log") or None)
    if log.passed:
        despite = ", despite these errors" if search.clear else ""
        result.status, result.notes = "success", [f"The log shows that the job passed{despite}."]
    if search.clear or not log.passed:
        result.failures = search.failures(_ROOM - size(result))
    return result


def of_run(
    call: Call, repo: str | None, run_id: int, job_id: int | None, from_line: int | None
) -> BuildLogs:
    service = connect(call, repo)
    run = service.run(run_id)
    jobs = _chosen(service, run_id, job_id)
    result = BuildLogs(repo=service.repo, status=run.status, lines=0, failures=[])
    if from_line and len(jobs) != 1:
        raise UserError("fromLine reads one job's log. Give jobId too: get-pipeline-status has it.")
    if not jobs:
        none = f"No job with a log has failed, and the run's status is {run.status}."
        result.notes = [run.problem or none, *service.notes]
        return result

    logs = _logs(service, jobs[:MAX_JOBS_READ])
    result.lines = sum(len(log.lines) for _, log in logs)
    if from_line:
        [(job, log)] = logs
        result.failures = [excerpts.passage(log, from_line, _ROOM - size(job.name))]
        result.failures[0].job, result.failures[0].job_id = job.name, job.id
        return result

    # The legs of a matrix often fail alike, and one of them tells it all.
    alike: dict[str, list[tuple[Job, excerpts.Search]]] = {}
    for job, log in logs:
        search = excerpts.Search(log)
        alike.setdefault(search.gist, []).append((job, search))
    groups = list(alike.values())
    notes = service.notes
    for (job, search), *others in groups[:MAX_JOBS_SHOWN]:
        notes += _remarks(search, f"The log of {job.name}")
        if (
            job.status != "failed"
            or job.allowed_to_fail
            or job.detail not in (None, "script_failure")
        ):
            excuse = ", and is allowed to fail" if job.allowed_to_fail else ""
            notes.append(f"Job {job.name} has the status {job.detail or job.status}{excuse}.")
        if others:
            notes.append(f"Like {job.name}: {_names([other for other, _ in others])}.")
    if rest := [job for each in groups[MAX_JOBS_SHOWN:] for job, _ in each] + jobs[MAX_JOBS_READ:]:
        notes.append(f"Give jobId for {counted(len(rest), 'more job')}: {_names(rest)}.")
    result.notes = [shortened(note, 400) for note in notes[:8]] or None

    room, shown = _ROOM - size(result), groups[:MAX_JOBS_SHOWN]
    for number, ((job, search), *_) in enumerate(shown):
        found = search.failures(room // (len(shown) - number), job)
        result.failures += found
        room -= size(found)
    return result


def _chosen(service: Service, run_id: int, job_id: int | None) -> list[Job]:
    jobs = sorted(service.jobs(run_id, retried=bool(job_id)), key=by_attention)
    if job_id:
        if not (named := [job for job in jobs if job.id == job_id]):
            raise NotFoundError(
                f"Run {run_id} has no job {job_id}. It has {_names(jobs) or 'none'}."
            )
        if not named[0].has_log:
            raise UserError(
                f"Job {named[0].name} has no log: it has not run, or is only a trigger."
            )
        return named
    failed = [job for job in jobs if job.status == "failed"]
    for job in failed:
        if not job.has_log and not job.downstream_run_id:
            service.notes.append(f"Trigger job {job.name} started no pipeline: {job.detail}.")
    failed = [job for job in failed if job.has_log]
    # GitHub calls a job cancelled when it runs out of time.
    cancelled = [job for job in jobs if job.status == "cancelled" and job.has_log]
    return [job for job in failed if not job.allowed_to_fail] or failed + cancelled


def _logs(service: Service, jobs: list[Job]) -> list[tuple[Job, markup.Log]]:
    missing = []

    def fetch(job: Job) -> markup.Log | None:
        try:
            text = service.log(job).decode("utf-8-sig", "replace")
        except UnavailableError as error:
            early = " A job's log may appear only when it ends." * (job.status == "running")
            missing.append(f"{error}{early}")
            return None
        if not any((log := markup.read(service.api.without_token(text))).lines):
            missing.append(f"The log of job {job.name} is empty ({job.detail or job.status}).")
            return None
        return log

    logs = [(job, log) for job, log in zip(jobs, service.api.each(fetch, jobs), strict=True) if log]
    if not logs:
        raise UserError(missing[0])
    service.notes += missing[:2]
    if missing[2:]:
        service.notes.append(f"{counted(len(missing) - 2, 'more log')} could not be read.")
    return logs


def _remarks(search: excerpts.Search, name: str) -> list[str]:
    notes = []
    if search.log.cut_off:
        notes.append(f"{name} was cut off by the service, so the cause may be missing.")
    if not search.recognised:
        notes.append(f"{name} has no line that reads like an error. This is how it ends.")
    return notes


def _names(jobs: list[Job]) -> str:
    return listed((f"{shortened(job.name, 40)} ({job.id})" for job in jobs), most=5)
