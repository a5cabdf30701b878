"""The budget server's prompts."""

from datetime import timedelta
from typing import Annotated

from workcrib_budget import server, timesheet
from workcrib_core import Call
from workcrib_core.fields import Day, Name
from workcrib_core.store import projects


@server.prompt(projectName=lambda call: projects.names(call))
def budget_review(call: Call, project_name: Annotated[Name, "The project"] | None = None) -> str:
    """Review what a project has spent, and whether its budget will last."""
    return f"""Review the budget of project {call.project.name!r}. Give each tool that name.

1. Call `get-budget-status`. If it shows unpriced time or other currencies, say first that the \
true spend is higher.
2. Call `forecast-budget`. Show the chart, and give the run-out date with its range and basis.
3. Call `cost-per-feature` for the dearest stories, and `estimate-vs-actual` for the bias. \
Both may say that the sprint server is missing; go on without them.
4. Call `get-timesheet` with groupBy week, and mention anomalies that distort the figures.

Write half a page: where the budget stands, what drives the spend, whether it will last, and what \
to decide now. Use only figures that the tools return, and never add different currencies."""


@server.prompt(userId=lambda call: timesheet.user_ids(call))
def fill_timesheet(
    call: Call,
    user_id: Annotated[Name, "Whose timesheet; default: yours"] | None = None,
    date: Annotated[Day, "Any day of the week to fill; default: today"] | None = None,
) -> str:
    """Find the gaps in a week's timesheet, and fill them."""
    day, user = date or call.today, user_id or call.user
    monday = day - timedelta(day.weekday())
    sunday = monday + timedelta(6)
    days = call.calendar.working_days(monday, min(sunday, call.today))
    return f"""Help me complete the timesheet of {user!r} for {monday} to {sunday}. Its working \
days so far are: {", ".join(f"{each:%a} {each}" for each in days) or "none"}.

1. Call `get-timesheet` with userId {user!r}, startDate {monday}, endDate {sunday} and allProjects \
true. Show each day's hours, and the days that look short.
2. Go through its anomalies with me. End a forgotten timer with `stop-timer` and its at, and mend \
an entry with `update-entry`.
3. Ask me what was done in the gaps, and on which story or task. Never invent hours.
4. Show me the entries that you would add. Once I agree, call `log-time` for each, with its date \
and that userId."""
