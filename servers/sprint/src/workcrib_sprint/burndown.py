"""The burndown: scope and work left at the end of each of the team's days."""

from bisect import bisect_left
from datetime import datetime
from itertools import accumulate

from workcrib_core import Call, UserError
from workcrib_core.days import each_day
from workcrib_core.errors import counted
from workcrib_sprint import history, sprints
from workcrib_sprint.models import Burndown, BurndownDay
from workcrib_sprint.standing import Stay


def levels(stays: list[Stay], moments: list[datetime]) -> list[tuple[float, float]]:
    """The scope and the points left at each of the rising `moments`."""
    scope_steps, left_steps = [0.0] * len(moments), [0.0] * len(moments)
    for stay in stays:
        scope = left = 0.0
        turns = {bisect_left(moments, change.at) for change in stay.timeline.changes}
        for index in sorted(turns - {len(moments)}):
            at = moments[index]
            points = stay.points(at) if stay.holds(at) else 0
            undone = 0 if stay.is_done(at) else points
            scope_steps[index] += points - scope
            left_steps[index] += undone - left
            scope, left = points, undone
    return list(zip(accumulate(scope_steps), accumulate(left_steps), strict=True))


def of(call: Call, sprint_id: int | None) -> Burndown:
    sprint, calendar = sprints.find(call, sprint_id), call.calendar
    if not (sprint.start_date and sprint.end_date):
        raise UserError(
            f"Sprint {sprint.id} has no dates, because the imported file gave none. "
            "Set startDate and endDate with update-sprint."
        )
    span = history.spans(call.db, sprint.project_id)[sprint.id]
    timelines = history.load(call.db, history.members(call.db, sprint.id))
    days = each_day(sprint.start_date, sprint.end_date)
    start = sprint.started_at or sprint.opens_at
    ends = [min(max(calendar.end_of(day), start), sprint.closes_at) for day in days]
    stays = [Stay(timeline, span) for timeline in timelines.values()]
    figures = sprints.figures(call, [sprint])[sprint.id]
    (_, at_start), *later = levels(stays, [start, *ends])
    if not sprint.started_at:
        at_start = figures.total_points

    working = calendar.working_days(days[0], days[-1]) or days
    notes = []
    if figures.committed_points is None:
        notes.append(
            "The imported file does not say when stories joined, so scope is the final one."
        )
    finishes = (stay.timeline.finish(ends[-1]) for stay in stays if stay.is_done(ends[-1]))
    if undated := sum(finish.timing == "unknown" for finish in finishes if finish):
        notes.append(
            f"The imported file does not say when {counted(undated, 'story was', 'stories were')} "
            "done, so the line falls on the wrong day. update-story with `at` sets the time."
        )
    if figures.story_count and not figures.total_points:
        notes.append("No story in this sprint has points, so there is nothing to burn down.")
    return Burndown(
        sprint_id=sprint.id,
        name=sprint.name,
        committed_points=figures.committed_points,
        days=[
            BurndownDay(
                date=day,
                scope=scope if day <= call.today else None,
                remaining=left if day <= call.today else None,
                ideal=at_start * sum(each > day for each in working) / len(working),
            )
            for day, (scope, left) in zip(days, later, strict=True)
        ],
        notes=notes or None,
        starting_points=at_start,
    )
