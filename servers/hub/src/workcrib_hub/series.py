"""Each metric as dated values, from the other servers' views."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from statistics import fmean, median
from typing import Any

import sqlalchemy as sa

from workcrib_contracts.views import budget, incidents, pipelines, sprint
from workcrib_core import Call
from workcrib_core.store.columns import Query
from workcrib_hub.models import Metric

Values = list[tuple[date, float]]


@dataclass(frozen=True)
class Source:
    server: str
    unit: str
    read: Callable[
        [Call, date], tuple[Values, date | None]
    ]  # from a day on; and its first day ever
    combine: Callable[[list[float]], float] = sum  # only a sum has a value in a period with none


def _dated(
    call: Call, since: date, query: Query, value: Callable[..., float] = float
) -> tuple[Values, date | None]:
    """`query` selects a day or an instant, and then what `value` takes."""
    when = query.selected_columns[0]
    is_day = isinstance(when.type, sa.Date)
    day_of: Callable[[Any], date] = (lambda day: day) if is_day else call.calendar.day_of
    first = call.db.scalar(query.with_only_columns(sa.func.min(when), maintain_column_froms=True))
    rows = call.db.execute(
        query.where(when >= (since if is_day else call.calendar.start_of(since)))
    )
    return [(day_of(at), value(*rest)) for at, *rest in rows], first and day_of(first)


def _stories(call: Call, *columns: Any) -> Query:
    story = sprint.stories.c
    return sa.select(*columns).where(
        story.project_id == call.project.id, story.archived == sa.false()
    )


def _velocity(call: Call, since: date) -> tuple[Values, date | None]:
    column, standing = sprint.sprints.c, sprint.standings.c
    points = sa.select(sa.func.coalesce(sa.func.sum(standing.completed), 0)).where(
        standing.sprint_id == column.id
    )
    query = sa.select(column.end_date, points.scalar_subquery()).where(
        column.project_id == call.project.id, column.status == "completed"
    )
    return _dated(call, since, query)


def _cycle_time(call: Call, since: date) -> tuple[Values, date | None]:
    story = sprint.stories.c
    query = _stories(call, story.done_at, story.done_at.label("end"), story.started_at)
    query = query.where(story.started_at <= story.done_at)
    return _dated(call, since, query, lambda end, start: (end - start).total_seconds() / 86_400)


def _spend(call: Call, since: date) -> tuple[Values, date | None]:
    day, own = budget.days.c, budget.budgets.c
    query = sa.select(day.day, day.value, own.digits).where(
        day.project_id == call.project.id,
        own.project_id == day.project_id,
        own.currency == day.currency,
    )
    return _dated(call, since, query, lambda value, digits: int(value) / budget.PARTS / 10**digits)


def _view(
    view: sa.TableClause, when: str, value: Any, *wanted: Any
) -> Callable[[Call, date], tuple[Values, date | None]]:
    def read(call: Call, since: date) -> tuple[Values, date | None]:
        query = sa.select(view.c[when], value).where(view.c.project_id == call.project.id, *wanted)
        return _dated(call, since, query)

    return read


_one = sa.literal(1)
_story, _day, _incident = sprint.stories.c, budget.days.c, incidents.incidents.c
_kept = _story.archived == sa.false()
_measured = pipelines.measurements.c
_passed = sa.case((pipelines.evaluations.c.passed, 100), else_=0)

SOURCES: dict[Metric, Source] = {
    "velocity": Source("sprint", "points a sprint", _velocity, fmean),
    "points-done": Source(
        "sprint",
        "points",
        _view(sprint.stories, "done_at", sa.func.coalesce(_story.points, 0), _kept),
    ),
    "stories-done": Source("sprint", "stories", _view(sprint.stories, "done_at", _one, _kept)),
    "stories-created": Source(
        "sprint", "stories", _view(sprint.stories, "created_at", _one, _kept)
    ),
    "cycle-time": Source("sprint", "days, median", _cycle_time, median),
    "spend": Source("budget", "the project's currency", _spend),
    "hours": Source(
        "budget", "hours", _view(budget.days, "day", _day.seconds / 3600.0, _day.kind == "time")
    ),
    "incidents": Source("incidents", "incidents", _view(incidents.incidents, "started_at", _one)),
    "time-to-resolve": Source(
        "incidents",
        "minutes, median",
        _view(incidents.incidents, "resolved_at", _incident.minutes_to_resolve),
        median,
    ),
    "gate-pass-rate": Source(
        "pipelines", "percent", _view(pipelines.evaluations, "at", _passed), fmean
    ),
    "coverage": Source(
        "pipelines",
        "percent",
        _view(pipelines.measurements, "at", _measured.value, _measured.metric == "coverage"),
        fmean,
    ),
}
