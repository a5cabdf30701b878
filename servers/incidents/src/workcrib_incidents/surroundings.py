"""What the other servers recorded just before an incident."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from workcrib_core import Call
from workcrib_core.store.columns import Row, count
from workcrib_core.store.tables import events

MOST = 15


@dataclass(frozen=True)
class LeadUp:
    hours: int
    total: int
    latest: list[tuple[datetime, str]]


def lead_up(call: Call, incident: Row, hours: int) -> LeadUp:
    """The events of the incident's project, and of none, in the hours before it started."""
    its_own = sa.case(
        (events.c.type.like("incident.%"), events.c.payload["id"].as_integer() == incident.id),
        else_=events.c.type == "story.requested",  # its story.created says the same
    )
    query = sa.select(events.c.at, events.c.summary).where(
        events.c.at.between(incident.started_at - timedelta(hours=hours), incident.started_at),
        sa.or_(events.c.project_id == incident.project_id, events.c.project_id.is_(None)),
        ~its_own,
    )
    rows = call.db.execute(query.order_by(events.c.at.desc(), events.c.id.desc()).limit(MOST))
    latest = [(call.local(row.at), row.summary) for row in rows]
    return LeadUp(hours, count(call.db, query), latest[::-1])
