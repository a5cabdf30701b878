"""Tools that measure flow. The caller types in no numbers: all comes from recorded history."""

from typing import Annotated

from pydantic import Field

from workcrib_core import Call
from workcrib_core.fields import Day, Id, Ids, Limit, Name, Since
from workcrib_sprint import burndown, burndown_chart, cycle_time, forecast, server, velocity
from workcrib_sprint.models import Burndown, CycleTime, Forecast, SprintOrActive, Velocity


@server.reads
def calculate_velocity(
    call: Call,
    sprint_ids: Ids | None = None,
    last: Annotated[Limit, "How many finished sprints"] = 10,
) -> Velocity:
    """Measure velocity over the given or the last sprints. Returns the points committed and
    completed in each, the average and the trend. Use it to size the next sprint.
    """
    return velocity.of(call, sprint_ids, last)


@server.reads(worker=60, more="The chart shows every day.")
def generate_burndown(
    call: Call,
    sprint_id: SprintOrActive | None = None,
    chart: Annotated[bool, "False: no PNG"] = True,
) -> Burndown:
    """Draw a sprint's burndown. Returns each day's remaining, scope and ideal points, and a PNG.

    Use it to show whether a sprint is on track.
    """
    result = burndown.of(call, sprint_id)
    if chart:
        call.images.append(burndown_chart.draw(result, call.calendar))
    return result


@server.reads
def calculate_cycle_time(
    call: Call,
    sprint_id: Id | None = None,
    since: Annotated[Since, "Only stories done from this date"] | None = None,
) -> CycleTime:
    """Measure days from start to done, for a sprint or since a date. Returns p50, p85, p95 and
    the oldest work in progress. Use it to find what is stuck, or to set expectations.
    """
    return cycle_time.of(call, sprint_id, since)


@server.reads
def forecast_completion(
    call: Call,
    sprint_id: SprintOrActive | None = None,
    remaining_points: Annotated[float, Field(ge=0, le=10**7)] | None = None,
    label: Name | None = None,
    by_date: Day | None = None,
    window_days: Annotated[int, Field(ge=14, le=3650), "Days of history"] = 90,
) -> Forecast:
    """Forecast a sprint, a label or a number of points from past throughput. Returns p50, p85 and
    p95 dates, the probability by byDate, and risks. Use it when asked when work will be done.
    """
    return forecast.of(call, sprint_id, remaining_points, label, by_date, window_days)
