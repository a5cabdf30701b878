"""The pipelines server's resources."""

from workcrib_core import Call, Paging
from workcrib_core.fields import Id
from workcrib_pipelines import gates, server
from workcrib_pipelines.models import GateDetail, LatestGates


@server.resource("gate://{id}", id=lambda call: gates.ids(call))
def gate(call: Call, id: Id) -> GateDetail:
    """A quality gate with its checks and its last ten evaluations."""
    return gates.detail(call, id)


@server.resource("gates://latest")
def latest_gates(call: Call) -> LatestGates:
    """The project's quality gates, each with its latest verdict."""
    found = gates.page(call, archived=False, paging=Paging(limit=1000))
    return LatestGates(project_name=call.project.name, gates=found.items)
