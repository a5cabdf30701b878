"""Listing runs, following one, and rerunning or cancelling it."""

import time
from collections import Counter
from statistics import median

from workcrib_contracts.events.pipelines import PipelineControlled
from workcrib_core import Call, Paging, UserError
from workcrib_core.errors import counted
from workcrib_pipelines.models import Action, Controlled, Job, Run, RunDetail, Runs, Status
from workcrib_pipelines.services import connect
from workcrib_pipelines.services.service import Service

MAX_RUNS = 1000  # GitHub lists no more under a filter
_RATE_OF = 100
_DURATION_OF = 10
_ATTENTION: list[Status] = [
    "failed",
    "cancelled",
    "running",
    "waiting",
    "queued",
    "success",
    "skipped",
]


def page(
    call: Call,
    repo: str | None,
    branch: str | None,
    workflow: str | None,
    status: Status | None,
    paging: Paging,
) -> Runs:
    if paging.offset >= MAX_RUNS:
        raise UserError(f"Only the latest {MAX_RUNS:,} runs are listed. Give a branch or a status.")
    service = connect(call, repo)
    needed = min(max(paging.offset + paging.limit, _RATE_OF), MAX_RUNS)
    found, total = service.runs(_RATE_OF if status else needed, branch, workflow)
    latest = found[:_RATE_OF]
    if status:
        found = [run for run in latest if run.status == status]
        if total > len(latest):
            words = service.filters[status]
            lists = service.api.each(lambda w: service.runs(needed, branch, workflow, w), words)
            found = [run for run in found if run.detail not in (None, *words)]
            total = len(found) + sum(count for _, count in lists)
            found += [run for runs, _ in lists for run in runs]
            found.sort(key=lambda run: -run.id)
        else:
            total = len(found)

    items = paging.of(found)
    ended = [run for run in latest if run.status in ("success", "failed")]
    passed = [run for run in ended if run.status == "success"]
    wanted = {run.id: run for run in items + passed[:_DURATION_OF]}
    timed = {run.id: run for run in service.timed(list(wanted.values()))}
    durations = [s for run in passed[:_DURATION_OF] if (s := timed[run.id].seconds) is not None]
    return Runs(
        repo=service.repo,
        items=[timed[run.id] for run in items],
        total=total,
        success_rate=100 * len(passed) / len(ended) if ended else None,
        usual_seconds=median(durations) if durations else None,
        basis=f"Of the latest {counted(len(latest), 'run')}, {len(passed)} passed and "
        f"{len(ended) - len(passed)} failed. The duration is the median of the latest "
        f"{len(durations)} that passed.",
    )


def detail(call: Call, repo: str | None, run_id: int, attempt: int | None, wait: int) -> RunDetail:
    service = connect(call, repo)
    run = _awaited(call, service, run_id, attempt, wait)
    jobs = sorted(service.jobs(run_id, attempt), key=by_attention)
    if wait and not run.finished:
        service.notes.append(f"It is still {run.status}. Call again to wait longer.")
    return RunDetail(
        **dict(run),
        repo=service.repo,
        job_counts=Counter(job.status for job in jobs),
        jobs=jobs,
        notes=service.notes or None,
    )


def by_attention(job: Job) -> tuple[int, bool]:
    return _ATTENTION.index(job.status), bool(job.allowed_to_fail)


def _awaited(call: Call, service: Service, run_id: int, attempt: int | None, wait: int) -> Run:
    start, pause = time.monotonic(), 1.0
    # A run that waits for a person may do so for days.
    while (run := service.run(run_id, attempt)).status in ("queued", "running"):
        if (waited := time.monotonic() - start) >= wait:
            break
        call.progress(waited, wait, f"Run {run_id} is {run.status}")
        call.progress.cancelled.wait(min(pause, wait - waited))
        pause = min(pause * 2, 15)
    return run


def control(call: Call, repo: str | None, run_id: int, action: Action) -> Controlled:
    service = connect(call, repo)
    run = service.run(run_id)
    # GitLab accepts each of these, and does nothing.
    if action == "cancel" and run.finished:
        raise UserError(
            f"Run {run_id} has already ended ({run.status}), so it cannot be cancelled."
        )
    if action != "cancel" and run.status in ("queued", "running"):
        raise UserError(f"Run {run_id} is still {run.status}. Wait for it or cancel it first.")
    if action == "rerun-failed" and run.status in ("success", "skipped"):
        raise UserError(f"Run {run_id} did not fail: its status is {run.status}.")
    note = f"{service.control(run, action)} get-pipeline-status with waitSeconds follows it."
    call.emit(PipelineControlled(repo=service.repo, run_id=run_id, action=action))
    return Controlled(repo=service.repo, run_id=run_id, action=action, note=note)
