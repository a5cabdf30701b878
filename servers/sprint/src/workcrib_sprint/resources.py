"""The sprint server's resources."""

from datetime import date
from typing import get_args

from workcrib_core import Call, Model
from workcrib_core.fields import Id
from workcrib_core.resources import APP_MIME_TYPE
from workcrib_core.settings import HOLIDAYS, WORKING_DAYS
from workcrib_sprint import app, backlog, server, sprints
from workcrib_sprint.models import Priority, SprintDetail, Status, StoryDetail


class TeamSettings(Model):
    project_name: str
    user_id: str
    timezone: str
    working_days: list[str]
    holidays: list[date]
    statuses: list[Status]
    priorities: list[Priority]


@server.resource("sprint://{id}", id=lambda call: sprints.ids(call))
def sprint(call: Call, id: Id) -> SprintDetail:
    """A sprint with its dates, goals and points."""
    return sprints.detail(call, id)


@server.resource("sprint://current")
def current_sprint(call: Call) -> SprintDetail:
    """The project's active sprint with its dates, goals and points."""
    return sprints.detail(call, None)


@server.resource("story://{id}", id=lambda call: backlog.ids(call))
def story(call: Call, id: Id) -> StoryDetail:
    """A story with its tasks and history."""
    return backlog.detail(call, id)


@server.resource("config://team-settings")
def team_settings(call: Call) -> TeamSettings:
    """The default project, the team's time zone and working days, and the board's statuses."""
    return TeamSettings(
        project_name=call.project.name,
        user_id=call.user,
        timezone=str(call.zone),
        working_days=list(call.settings[WORKING_DAYS]),
        holidays=call.settings[HOLIDAYS],
        statuses=list(get_args(Status)),
        priorities=list(get_args(Priority)),
    )


@server.resource(app.URI, APP_MIME_TYPE)
def board_app(call: Call) -> str:
    """The page that shows sprint-board's result in hosts with MCP Apps. It holds no data."""
    return app.html()
