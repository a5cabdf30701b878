"""The burndown as a picture."""

import math

from workcrib_core import charts
from workcrib_core.days import Calendar
from workcrib_sprint.models import Burndown


def draw(burndown: Burndown, calendar: Calendar) -> bytes:
    days, start = burndown.days, burndown.starting_points
    past = [day for day in days if day.remaining is not None]
    subtitle = f"{days[0].date:%d %b} to {days[-1].date:%d %b %Y}"
    if burndown.committed_points is not None:
        subtitle += f"   ·   {burndown.committed_points:g} committed"
    if past:
        subtitle += f"   ·   {past[-1].scope:g} in scope   ·   {past[-1].remaining:g} left"
    axes = charts.start(f"{burndown.name}: burndown", subtitle, "Story points")

    # Position n is the end of day n, and 0 is the sprint's start.
    so_far = range(len(past) + 1)
    left = [start, *(day.remaining or 0 for day in past)]
    scope = [start, *(day.scope or 0 for day in past)]
    axes.plot(so_far, left, "o-", color=charts.BLUE, lw=2.4, ms=4, label="Remaining", zorder=4)
    axes.fill_between(so_far, left, color=charts.BLUE, alpha=0.08, lw=0)
    axes.step(so_far, scope, where="mid", color=charts.ORANGE, lw=1.6, label="Scope")
    axes.plot([start, *(day.ideal for day in days)], "--", color=charts.MUTED, label="Ideal")
    off = [number for number, day in enumerate(days) if not calendar.works_on(day.date)]
    for number in off:
        label = "Days off" if number == off[0] else None
        axes.axvspan(number, number + 1, color=charts.FAINT, lw=0, zorder=0, label=label)

    ticks = range(0, len(days) + 1, math.ceil(len(days) / 15))
    names = ["Start", *(f"{day.date:%a}\n{day.date.day}" for day in days)]
    if len(days) > 31:
        names[1:] = [f"{day.date:%b}\n{day.date.day}" for day in days]
    axes.set_xticks(ticks, [names[tick] for tick in ticks])
    axes.set_xlim(-0.2, len(days) + 0.2)
    axes.set_ylim(0, max(*scope, 1) * 1.08)
    return charts.png(axes)
