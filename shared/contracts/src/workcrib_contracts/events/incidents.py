"""Events of the incidents server."""

from typing import Literal

from workcrib_core import Event

Severity = Literal["low", "medium", "high", "critical"]


class _OfIncident(Event):
    id: int
    title: str
    severity: Severity
    status: str
    affected_systems: list[str]


class IncidentOpened(_OfIncident):
    """An incident was opened."""

    type = "incident.opened"
    summary = "Incident {id} was opened ({severity}): {title}"


class IncidentUpdated(_OfIncident):
    """An incident got a note or other values, or was reopened."""

    type = "incident.updated"
    summary = "Incident {id} was updated and is {status}: {title}"
    fields: list[str]


class IncidentEscalated(_OfIncident):
    """An incident's severity was raised."""

    type = "incident.escalated"
    summary = "Incident {id} went from {previous_severity} to {severity}: {title}"
    previous_severity: Severity


class IncidentResolved(_OfIncident):
    """An incident was resolved."""

    type = "incident.resolved"
    summary = "Incident {id} is resolved: {title}"
    minutes_to_resolve: float
