"""Tasks' estimates beside the time that they took."""

import sqlalchemy as sa

from workcrib_budget import sums, tables, work
from workcrib_budget.durations import clock
from workcrib_budget.models import Comparison, Comparisons
from workcrib_contracts.views.sprint import stories, tasks
from workcrib_core import Call, Paging
from workcrib_core.errors import counted
from workcrib_core.store.columns import Row


def of(call: Call, sprint_id: int | None, task_id: int | None, paging: Paging) -> Comparisons:
    work.require(call, "Estimates")
    work.link(call, None, task_id)
    if sprint_id:
        work.sprint(call, sprint_id)
    booked = tables.by_work.c
    own = [booked.project_id == call.project.id, booked.kind == "time"]
    within = [stories.c.project_id == call.project.id]
    within.append(tasks.c.id == task_id if task_id else ~stories.c.archived)
    if sprint_id:
        chosen = work.stories_of(sprint_id)
        within.append(stories.c.id.in_(chosen))
        own.append(booked.story_id.in_(chosen))
    spent = (
        sa.select(booked.task_id, sums.total(booked.seconds)).where(*own).group_by(booked.task_id)
    )
    seconds = {row[0]: row[1] for row in call.db.execute(spent)}
    query = sa.select(tasks.c.id, tasks.c.estimate, tasks.c.status, tasks.c.story_id, tasks.c.title)
    rows = [
        (round(row[1] * 3600) if row[1] else 0, seconds.get(row[0], 0), row)
        for row in call.db.execute(
            query.join(stories, stories.c.id == tasks.c.story_id).where(*within)
        )
        if row[1] or row[0] in seconds or task_id
    ]
    rows.sort(key=lambda each: (not each[0], each[0] - each[1], each[2][0]))

    # Time so far on an open task says little of what it will take.
    done = [(a, b) for a, b, row in rows if a and b and row[2] == "done"]
    estimated, actual = sum(a for a, _ in done), sum(b for _, b in done)
    basis = "No task that is done has both an estimate and logged time, so the bias is not known."
    if done:
        basis = (
            f"bias is actual over estimate for the {counted(len(done), 'task')} done that have "
            f"both: {clock(actual)} against {clock(estimated)}. Above 1, work took longer."
        )
    loose = 0 if task_id else seconds.get(0, 0)
    return Comparisons(
        items=[_shown(*each) for each in paging.of(rows)],
        total=len(rows),
        estimate_minutes=sum(each[0] for each in rows) / 60,
        actual_minutes=sum(each[1] for each in rows) / 60,
        bias=actual / estimated if done else None,
        basis=basis,
        notes=[f"A further {clock(loose)} is logged on no task."] if loose else None,
    )


def _shown(estimate: int, actual: int, task: Row) -> Comparison:
    return Comparison(
        task_id=task.id,
        story_id=task.story_id,
        title=task.title,
        status=task.status,
        estimate_minutes=estimate / 60 or None,
        actual_minutes=actual / 60,
        difference_minutes=(actual - estimate) / 60 if estimate else None,
        ratio=actual / estimate if estimate else None,
    )
