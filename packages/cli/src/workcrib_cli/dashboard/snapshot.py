"""What the dashboard shows: the results of reading tools, called with the viewer's own rights."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from workcrib_core import Server, access, dispatch, registry
from workcrib_core.context import Context
from workcrib_core.errors import NotFoundError, did_you_mean, shortened

# One of {data}, {error: message}, {denied: rule} and {absent: server}.
Outcome = dict[str, Any]


@dataclass
class _Reader:
    context: Context
    served: Mapping[str, Server]
    project: str | None

    def read(self, server: str, tool: str, **arguments: Any) -> Outcome:
        if not (owner := self.served.get(server)):
            return {"absent": server}
        # Asking first keeps a page that polls from filling the audit trail with refusals.
        for decision in (
            access.decide(self.context, owner.tools[tool], arguments),
            access.decide_reading(self.context, owner),
        ):
            if not decision.allowed:
                return {"denied": decision.rule}
        if self.project:
            arguments["projectName"] = self.project
        reply = dispatch.call_tool(self.context, owner, tool, arguments)
        return {"error": reply.text} if reply.is_error else {"data": reply.data}

    def sprint(self) -> tuple[Outcome, Outcome]:
        """Board and burndown of the active sprint, or else the last, or else the first planned."""
        for status, limit in (("active", 1), ("completed", 1), ("planning", 50)):
            found = self.read("sprint", "list-sprints", status=status, limit=limit)
            if "data" not in found:
                return found, found
            if latest_first := found["data"]["items"]:
                sprint = latest_first[-1]
                return (
                    self.read("sprint", "sprint-board", sprintId=sprint["id"]),
                    self.read("sprint", "generate-burndown", sprintId=sprint["id"], chart=False),
                )
        return {"data": None}, {"data": None}


def of(context: Context, served: Mapping[str, Server], project: str | None) -> dict[str, Any]:
    projects = _projects(context, served)
    if project and projects and project.casefold() not in map(str.casefold, projects):
        hint = did_you_mean(project[:100], projects)
        raise NotFoundError(f"No project named {shortened(project)}.{hint}")
    reader = _Reader(context, served, project)
    board, burndown = reader.sprint()
    results = {
        "board": board,
        "burndown": burndown,
        "velocity": reader.read("sprint", "calculate-velocity", last=8),
        "overview": reader.read("hub", "get-overview"),
        "activity": reader.read("hub", "get-recent-activity", limit=20),
    }
    named = (each["data"]["projectName"] for each in results.values() if each.get("data"))
    readings = {s.name: access.decide_reading(context, s) for s in registry.servers(context)}
    caller = context.caller
    return {
        "project": next(named, project),
        "projects": projects,
        "caller": caller and {"user": caller.user, "role": caller.role},
        "denied": {name: each.rule for name, each in readings.items() if not each.allowed},
        **results,
    }


def _projects(context: Context, served: Mapping[str, Server]) -> list[str]:
    """No tool lists the projects, so these are the names that a host would offer this caller."""
    for server in served.values():
        for prompt in server.prompts.values():
            if (
                "projectName" in prompt.completers
                and access.decide_reading(context, server).allowed
            ):
                return dispatch.complete(context, [server], prompt.name, "projectName", "", {})
    return []
