"""The sprint server's prompts."""

from typing import Annotated, Literal

from workcrib_core import Call
from workcrib_core.fields import Id, Limit, Name
from workcrib_core.store import projects
from workcrib_sprint import server, sprints

_REVIEWS = {
    "summary": "Write half a page: whether each goal was met, points committed and completed, "
    "changes of scope, what was carried over, and one thing to try next.",
    "detailed": "Write a full review: each goal and its outcome, the stories done and not done, "
    "changes of scope, velocity against earlier sprints, and actions for the next sprint. "
    "Add the chart from `generate-burndown`.",
    "metrics-only": "Give one table and no prose: points committed, added, removed, completed and "
    "carried over, stories done, and the average velocity with its trend.",
}
_HONEST = "Use only figures that the tools return. Where one is null, say that it is not known."


@server.prompt(sprintId=lambda call: sprints.ids(call))
def sprint_review(
    call: Call,
    sprint_id: Annotated[Id, "The sprint to review"],
    format: Annotated[
        Literal["summary", "detailed", "metrics-only"], "summary, detailed or metrics-only"
    ] = "summary",
) -> str:
    """Review a sprint from its recorded history."""
    name = sprints.find(call, sprint_id).name
    return f"""Review sprint {sprint_id}, {name!r}, of project {call.project.name!r}.

1. Call `get-sprint` with sprintId {sprint_id} for its goals and points.
2. Call `calculate-velocity` with projectName {call.project.name!r} to compare it with others.
3. Call `get-sprint-stories` with sprintId {sprint_id}, and follow nextCursor to the end.

{_REVIEWS[format]} {_HONEST}"""


@server.prompt(projectName=lambda call: projects.names(call))
def sprint_planning(call: Call, project_name: Annotated[Name, "The project"] | None = None) -> str:
    """Plan the next sprint from the backlog and the team's velocity."""
    return f"""Help me plan the next sprint of project {call.project.name!r}.

1. Call `list-sprints` to see what is running or planned, and `calculate-velocity` for the pace.
2. Call `get-backlog`. Point out stories near the top that are unestimated or blocked.
3. Ask me for the dates, the goals and any absences. Propose stories in rank order, up to the \
average velocity less what is being carried over.
4. Once I agree, call `create-sprint`, and `update-story` with its sprintId.
5. Call `forecast-completion` for it and tell me the risks. Start it with `update-sprint` only \
when I say so.

{_HONEST}"""


@server.prompt(projectName=lambda call: projects.names(call))
def team_performance(
    call: Call,
    last: Annotated[Limit, "How many sprints to look back over"] = 6,
    project_name: Annotated[Name, "The project"] | None = None,
) -> str:
    """Assess the team's pace, predictability and flow over recent sprints."""
    return f"""Assess how work flows in project {call.project.name!r}.

1. Call `calculate-velocity` with last {last}. Compare completed with committed points.
2. Call `get-sprint` for any sprint that stands out, to see whether its scope changed.
3. Call `calculate-cycle-time` for how long stories take and what is ageing.

Say what is going well, what is not, and two things to try. Judge the system, not individuals. \
{_HONEST}"""
