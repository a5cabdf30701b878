"""Each metric as dated values, from the other servers' views."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from statistics import fmean, median
from typing import Any

import sqlalchemy as sa

from workcrib_contracts.views import budget, incidents, pipelines, sprint
from workcrib_core import Call
from workcrib_core.store.columns import Instant, Query
from workcrib_hub.models import Metric

Values = list[tuple[date, float]]
Series = list[float | None]
Bounds = list[date]  # the first day of each period, and the day after the last
Reader = Callable[[Call, Bounds], Series]
Combine = Callable[[list[float]], float]


@dataclass(frozen=True)
class Source:
    server: str
    unit: str
    read: Reader


def _zero_filled(series: Series, bounds: Bounds, first: date | None) -> Series:
    """A sum of nothing is zero, except before the first record, when nothing is known."""
    return [
        (value or 0) if first and first < end else None
        for value, end in zip(series, bounds[1:], strict=True)
    ]


def _grouped(
    read: Callable[[Call, date], tuple[Values, date | None]], combine: Combine = sum
) -> Reader:
    """`read` gives the values from a day on, and the first day ever."""

    def series(call: Call, bounds: Bounds) -> Series:
        values, first = read(call, bounds[0])
        groups: list[list[float]] = [[] for _ in bounds[1:]]
        for day, value in values:
            if day < bounds[-1]:
                groups[bisect_right(bounds, day) - 1].append(value)
        found = [combine(group) if group else None for group in groups]
        return _zero_filled(found, bounds, first) if combine is sum else found

    return series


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
    return sa.select(*columns).where(
        _story.project_id == call.project.id, _story.archived == sa.false()
    )


def _by_period(call: Call, bounds: Bounds, when: Any, aggregate: Query) -> list[Any]:
    """Stories are many, so the store sums them up, along its index on `when`."""
    edges = pairwise(map(call.calendar.start_of, bounds))
    columns = sa.column("opens", Instant), sa.column("closes", Instant)
    periods = sa.values(*columns).data(list(edges)).cte("periods")
    each = aggregate.where(when >= periods.c.opens, when < periods.c.closes).scalar_subquery()
    return list(call.db.scalars(sa.select(each).select_from(periods).order_by(periods.c.opens)))


def _story_total(when: Any, total: Any) -> Reader:
    def series(call: Call, bounds: Bounds) -> Series:
        first = call.db.scalar(
            _stories(call, when).where(when.is_not(None)).order_by(when).limit(1)
        )
        totals = _by_period(call, bounds, when, _stories(call, total))
        return _zero_filled(totals, bounds, first and call.calendar.day_of(first))

    return series


def _cycle_time(call: Call, bounds: Bounds) -> Series:
    start, end = _story.started_at, _story.done_at
    if call.db.dialect.name == "sqlite":
        seconds: Any = (sa.func.julianday(end) - sa.func.julianday(start)) * 86_400 + 0.5
    else:
        seconds = sa.extract("epoch", end - start)
    # SQLite has no median, and one text is far quicker to fetch than a row for each story.
    joined = sa.func.aggregate_strings(sa.cast(sa.cast(seconds, sa.BigInteger), sa.Text), " ")
    texts = _by_period(call, bounds, end, _stories(call, joined).where(start <= end))
    return [median(map(int, text.split())) / 86_400 if text else None for text in texts]


def velocities(call: Call, since: date) -> tuple[Values, date | None]:
    column, standing = sprint.sprints.c, sprint.standings.c
    points = sa.select(sa.func.coalesce(sa.func.sum(standing.completed), 0)).where(
        standing.sprint_id == column.id
    )
    query = sa.select(column.end_date, points.scalar_subquery()).where(
        column.project_id == call.project.id, column.status == "completed"
    )
    return _dated(call, since, query)


def _spend(call: Call, since: date) -> tuple[Values, date | None]:
    day, own = budget.days.c, budget.budgets.c
    query = sa.select(day.day, day.value, own.digits).where(
        day.project_id == call.project.id,
        own.project_id == day.project_id,
        own.currency == day.currency,
    )
    return _dated(call, since, query, lambda value, digits: int(value) / budget.PARTS / 10**digits)


def _view(view: sa.TableClause, when: str, value: Any, combine: Combine, *wanted: Any) -> Reader:
    def read(call: Call, since: date) -> tuple[Values, date | None]:
        query = sa.select(view.c[when], value).where(view.c.project_id == call.project.id, *wanted)
        return _dated(call, since, query)

    return _grouped(read, combine)


_story, _day, _incident = sprint.stories.c, budget.days.c, incidents.incidents.c
_measured = pipelines.measurements.c
_passed = sa.case((pipelines.evaluations.c.passed, 100), else_=0)

SOURCES: dict[Metric, Source] = {
    "velocity": Source("sprint", "points a sprint", _grouped(velocities, fmean)),
    "points-done": Source(
        "sprint", "points", _story_total(_story.done_at, sa.func.sum(_story.points))
    ),
    "stories-done": Source("sprint", "stories", _story_total(_story.done_at, sa.func.count())),
    "stories-created": Source(
        "sprint", "stories", _story_total(_story.created_at, sa.func.count())
    ),
    "cycle-time": Source("sprint", "days, median", _cycle_time),
    "spend": Source("budget", "the project's currency", _grouped(_spend)),
    "hours": Source(
        "budget",
        "hours",
        _view(budget.days, "day", _day.seconds / 3600.0, sum, _day.kind == "time"),
    ),
    "incidents": Source(
        "incidents", "incidents", _view(incidents.incidents, "started_at", sa.literal(1), sum)
    ),
    "time-to-resolve": Source(
        "incidents",
        "minutes, median",
        _view(incidents.incidents, "resolved_at", _incident.minutes_to_resolve, median),
    ),
    "gate-pass-rate": Source(
        "pipelines", "percent", _view(pipelines.evaluations, "at", _passed, fmean)
    ),
    "coverage": Source(
        "pipelines",
        "percent",
        _view(pipelines.measurements, "at", _measured.value, fmean, _measured.metric == "coverage"),
    ),
}
