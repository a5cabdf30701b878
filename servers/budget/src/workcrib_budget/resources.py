"""The budget server's resources."""

from datetime import timedelta

from workcrib_budget import server, status, timesheet
from workcrib_budget.models import BudgetStatus, Timesheet
from workcrib_core import Call, Paging
from workcrib_core.fields import Name
from workcrib_core.store import projects


@server.resource("budget://{projectName}", projectName=lambda call: projects.names(call))
def budget(call: Call, project_name: Name) -> BudgetStatus:
    """A project's budget, spend, categories and rates."""
    return status.of(call)


@server.resource("timesheet://{userId}/week", userId=lambda call: timesheet.user_ids(call))
def week(call: Call, user_id: Name) -> Timesheet:
    """A person's time from Monday to Sunday of this week, in all projects."""
    monday = call.today - timedelta(call.today.weekday())
    scope = timesheet.scope_of(call, monday, monday + timedelta(6), user_id, everywhere=True)
    return timesheet.of(call, scope, None, Paging(limit=1000))
