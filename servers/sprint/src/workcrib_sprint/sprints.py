"""Finding and describing sprints."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

import sqlalchemy as sa

from workcrib_core import Call, NotFoundError, Page, Paging
from workcrib_core.errors import counted, listed
from workcrib_core.store.columns import Row
from workcrib_sprint.models import Figures, Sprint, SprintDetail, SprintStatus
from workcrib_sprint.tables import sprints, standings, stories

_BY_ID = sa.select(sprints).where(sprints.c.id == sa.bindparam("id"))
_OF_PROJECT = (
    sa.select(sprints).where(sprints.c.project_id == sa.bindparam("project")).order_by(sprints.c.id)
)


def every(call: Call, *, archived: bool = False) -> list[Row]:
    """The project's sprints, oldest first. One without dates keeps its place in its import."""
    rows = call.db.execute(_OF_PROJECT, {"project": call.project.id}).all()
    latest: dict[datetime, date] = {}
    starts = {}
    for row in rows:
        starts[row.id] = row.start_date or latest.get(row.entered_at, date.min)
        latest[row.entered_at] = starts[row.id]
    return sorted((row for row in rows if row.archived == archived), key=lambda row: starts[row.id])


def ids(call: Call) -> list[int]:
    return [row.id for row in reversed(every(call))]


def find(call: Call, sprint_id: int | None) -> Row:
    """The sprint with that id, or else the active one. The call moves to its project."""
    if sprint_id is not None and (row := call.db.execute(_BY_ID, {"id": sprint_id}).first()):
        call.follow(row.project_id, f"Sprint {sprint_id}")
        return row
    known = every(call)
    if sprint_id is None and (active := [row for row in known if row.status == "active"]):
        return active[-1]
    lack = "No active sprint" if sprint_id is None else f"No sprint {sprint_id}"
    latest = listed(f"{row.id} ({row.name}, {row.status})" for row in known[-3:])
    cure = f"The latest: {latest}; list-sprints shows all." if known else "create-sprint plans one."
    raise NotFoundError(f"{lack} in project {call.project.name}. {cure}")


def brief(row: Row) -> Sprint:
    return Sprint.model_validate({**row._mapping, "archived": row.archived or None})


def page(call: Call, status: SprintStatus | None, archived: bool, paging: Paging) -> Page[Sprint]:
    rows = [row for row in every(call, archived=archived)[::-1] if status in (None, row.status)]
    return Page[Sprint](items=[brief(row) for row in paging.of(rows)], total=len(rows))


def is_finished(call: Call, row: Row) -> bool:
    return row.status == "completed" or bool(row.closes_at and row.closes_at < call.now)


def figures(call: Call, rows: Sequence[Row]) -> dict[int, Figures]:
    column = standings.c

    def total(value: Any, when: Any = column.present) -> Any:
        return sa.func.sum(sa.case((when, value), else_=0))

    sums = sa.select(
        column.sprint_id,
        *(total(column[name]) for name in ("committed", "added", "removed", "scope", "completed")),
        total(column.scope, ~column.done),
        total(column.scope, ~column.done & column.moved_on),
        total(1, column.held),
        total(1, column.done),
        total(1, ~column.timed),
    )
    query = sums.where(column.sprint_id.in_([row.id for row in rows])).group_by(column.sprint_id)
    found = {sprint_id: values for sprint_id, *values in call.db.execute(query)}

    def of(row: Row) -> Figures:
        values = found.get(row.id, [0] * 10)
        committed, added, removed, scope, completed, left, moved_on, held, done, untimed = values
        return Figures(
            committed_points=None if untimed else committed,
            added_points=None if untimed else added,
            removed_points=None if untimed else removed,
            reestimated_points=None if untimed else scope - (committed + added - removed),
            total_points=scope,
            completed_points=completed,
            remaining_points=left,
            carried_over_points=left if row.status == "completed" else moved_on,
            story_count=held,
            done_count=done,
        )

    return {row.id: of(row) for row in rows}


def detail(call: Call, sprint_id: int | None) -> SprintDetail:
    row = find(call, sprint_id)
    points = figures(call, [row])[row.id]
    days_left = None
    if row.status == "active":
        days_left = len(call.calendar.working_days(max(call.today, row.start_date), row.end_date))
    return SprintDetail(
        **vars(brief(row)),
        **vars(points),
        started_at=row.started_at and call.local(row.started_at),
        completed_at=row.completed_at and call.local(row.completed_at),
        working_days_left=days_left,
        notes=_notes(call, row, points) or None,
    )


def _notes(call: Call, row: Row, points: Figures) -> list[str]:
    notes = []
    if points.committed_points is None:
        notes.append("The imported file does not say what was committed when this sprint began.")
    if not (row.start_date and row.end_date):
        notes.append("The imported file lacks this sprint's dates. update-sprint can set them.")
    if row.status == "active" and is_finished(call, row):
        notes.append(f"It ended on {row.end_date}. Close or extend it with update-sprint.")
    if row.closes_at and row.closes_at < call.now:
        late = sa.select(sa.func.count()).where(
            stories.c.sprint_id == row.id, ~stories.c.archived, stories.c.done_at > row.closes_at
        )
        if count := call.db.scalar(late):
            notes.append(
                f"Done only after the sprint's end, so not counted: "
                f"{counted(count, 'story', 'stories')}. update-story with `at` corrects a time."
            )
    return notes
