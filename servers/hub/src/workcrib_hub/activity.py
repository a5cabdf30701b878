"""The event log, for people."""

from datetime import datetime

import sqlalchemy as sa

from workcrib_core import Call, Page, Paging
from workcrib_core.store.columns import count
from workcrib_core.store.tables import events
from workcrib_hub import catalog
from workcrib_hub.models import Activity


def page(call: Call, since: datetime | None, kind: str | None, paging: Paging) -> Page[Activity]:
    column = events.c
    query = sa.select(*column["id", "type", "at", "user_id", "summary"]).where(
        (column.project_id == call.project.id) | column.project_id.is_(None)
    )
    if since:
        query = query.where(column.at >= since)
    if kind:
        noun = kind.lower().removesuffix("*").removesuffix(".")
        family = [each for each in catalog.kinds() if each.partition(".")[0] == noun]
        query = query.where(column.type.in_(family or [catalog.named(kind).type]))
    if call.context.caller and (hidden := hidden_types(call)):
        query = query.where(column.type.not_in(hidden))
    rows = call.db.execute(paging.query(query.order_by(column.id.desc())))
    items = [Activity.model_validate(row._asdict() | {"at": call.local(row.at)}) for row in rows]
    return Page[Activity](items=items, total=count(call.db, query))


def hidden_types(call: Call) -> list[str]:
    """The events of servers that the caller may not read."""
    kinds = catalog.kinds().values()
    closed = {server for server in {kind.server for kind in kinds} if not call.may_read(server)}
    return [kind.type for kind in kinds if kind.server in closed]
