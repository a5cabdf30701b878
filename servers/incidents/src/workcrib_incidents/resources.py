"""The incidents server's resources."""

from workcrib_core import Call, Paging
from workcrib_core.fields import Id
from workcrib_incidents import records, server
from workcrib_incidents.models import IncidentDetail, IncidentList


@server.resource("incident://open")
def open_incidents(call: Call) -> IncidentList:
    """The project's incidents that are not resolved, latest first."""
    return records.page(call, Paging(limit=100), status="ongoing")


@server.resource("incident://{id}", id=lambda call: records.ids(call))
def incident(call: Call, id: Id) -> IncidentDetail:
    """An incident with its timeline and follow-ups."""
    return records.detail(call, id)
