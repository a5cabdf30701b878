"""Each person's one timer. The suite's write lock keeps it one across processes."""

from datetime import datetime

import sqlalchemy as sa

from workcrib_budget import entries, records, tables, work
from workcrib_budget.durations import clock
from workcrib_budget.models import Entry, Timer
from workcrib_budget.records import Record
from workcrib_contracts.events.budget import TimerStarted, TimerStopped
from workcrib_core import Call, UserError
from workcrib_core.errors import shortened
from workcrib_core.store import projects
from workcrib_core.store.columns import Row, insert

_ALL = sa.select(tables.timers).order_by(tables.timers.c.id)


def running(call: Call, user_id: str | None = None) -> list[Row]:
    rows = list(call.db.execute(_ALL))
    if not (rows and user_id):
        return rows
    person = records.persons(call)
    return [row for row in rows if person(row.user_id) == person(user_id)]


def seconds_of(timer: Row, until: datetime) -> int:
    # A clock that was set back must not keep a timer from stopping.
    return max(int((until - timer.started_at).total_seconds()), 0)


def shown(call: Call, timer: Row) -> Timer:
    return Timer(
        user_id=timer.user_id,
        started_at=call.local(timer.started_at),
        running_minutes=seconds_of(timer, call.now) / 60,
        description=shortened(timer.description, 200) or None,
        story_id=timer.story_id,
        task_id=timer.task_id,
    )


def start(call: Call, draft: Record, at: datetime | None) -> Timer:
    for timer in running(call, draft.user_id):
        about = [
            *([f"task {timer.task_id}"] if timer.task_id else []),
            *([f"story {timer.story_id}"] if timer.story_id else []),
            *([f'"{shortened(timer.description)}"'] if timer.description else []),
            f"project {projects.get(call.db, timer.project_id).name}",
        ]
        raise UserError(
            f"{timer.user_id} already has a timer running ({', '.join(about)}), since "
            f"{call.local(timer.started_at).isoformat()}, for "
            f"{clock(seconds_of(timer, call.now))}. Call stop-timer first."
        )
    kept = ("project_id", "user_id", "description", "story_id", "task_id", "billable")
    values = {name: getattr(draft, name) for name in kept}
    insert(call.db, tables.timers, started_at=(at or call.now).replace(microsecond=0), **values)
    call.emit(TimerStarted.model_validate(draft._asdict()))
    return shown(call, running(call, draft.user_id)[0])


def stop(
    call: Call,
    user_id: str,
    story_id: int | None,
    task_id: int | None,
    description: str | None,
    at: datetime | None,
    discard: bool,
) -> Entry:
    if not (timers := running(call, user_id)):
        raise UserError(f"{user_id} has no timer running. Use log-time for work that is done.")
    timer = timers[0]
    if at and at < timer.started_at:
        raise UserError(
            f"at ({call.local(at).isoformat()}) lies before the timer's start "
            f"({call.local(timer.started_at).isoformat()}). Give a later time, or none."
        )
    # The timer's own links are not checked again, whatever has become of them since.
    call.project_name = None
    if (story_id or timer.story_id, task_id or timer.task_id) == (timer.story_id, timer.task_id):
        story_id, task_id = timer.story_id, timer.task_id
    else:
        story_id, task_id = work.link(call, story_id, task_id)
    if "project" not in vars(call):
        call.project = projects.get(call.db, timer.project_id)
    call.db.execute(tables.timers.delete().where(tables.timers.c.id == timer.id))
    entry = entries.draft(call, timer.user_id, call.today, None)._replace(
        story_id=story_id,
        task_id=task_id,
        description=timer.description if description is None else description,
        billable=timer.billable,
        seconds=seconds_of(timer, at or call.now),
        clocked=at is None,
        archived=discard,
    )
    entry = entries.starting(call, entry, timer.started_at)
    return entries.log_time(call, entry, TimerStopped(user_id=timer.user_id, discarded=discard))
