"""Cycle time: calendar days from the start of work on a story to done."""

from datetime import datetime
from math import ceil

import sqlalchemy as sa

from workcrib_core import Call
from workcrib_core.errors import counted, shortened
from workcrib_core.store.columns import count
from workcrib_sprint import sprints
from workcrib_sprint.models import AgeingStory, CycleTime
from workcrib_sprint.tables import standings, stories

_MOST_AGEING = 20


def percentile(ordered: list[float], share: float) -> float | None:
    """By nearest rank: the value that at least this share of the values do not exceed."""
    return ordered[ceil(share * len(ordered) - 1e-9) - 1] if ordered else None


def _days(start: datetime, end: datetime) -> float:
    return (end - start).total_seconds() / 86_400


def of(call: Call, sprint_id: int | None, since: datetime | None) -> CycleTime:
    column = stories.c
    sprint = sprints.find(call, sprint_id) if sprint_id else None
    # A sprint implies its project, and naming both would draw SQLite to the wider index.
    ours = (
        sa.true() if sprint else column.project_id == call.project.id,
        column.archived == sa.false(),
    )
    done = sa.select(column.started_at, column.done_at).where(*ours, column.status == "done")
    busy = sa.select(column.id, column.title, column.status, column.started_at).where(
        *ours, column.status.not_in(["todo", "done"])
    )
    if sprint:
        done = done.join(standings).where(standings.c.sprint_id == sprint.id, standings.c.done)
        busy = busy.where(column.sprint_id == sprint.id)
    if since:
        done = done.where(column.done_at >= since)

    timed = done.where(column.started_at <= column.done_at)
    times = sorted(_days(*row) for row in call.db.execute(timed))
    basis = "Calendar days from the first start of work to done, by nearest rank."
    if untimed := count(call.db, done) - len(times):
        basis += (
            f" Left out, with no recorded start or finish: {counted(untimed, 'story', 'stories')}."
        )
    if 0 < len(times) < 10:
        basis += " With fewer than 10 stories, take the percentiles as rough."
    p85 = percentile(times, 0.85)
    oldest = busy.where(column.started_at.is_not(None)).order_by(column.started_at, column.id)
    return CycleTime(
        count=len(times),
        p50=percentile(times, 0.5),
        p85=p85,
        p95=percentile(times, 0.95),
        basis=basis,
        in_progress=count(call.db, busy),
        ageing=[
            AgeingStory(
                id=row.id,
                title=shortened(row.title),
                status=row.status,
                age_days=(age := _days(row.started_at, call.now)),
                over_p85=p85 is not None and age > p85,
            )
            for row in call.db.execute(oldest.limit(_MOST_AGEING))
        ],
    )
