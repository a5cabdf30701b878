"""The event log, and the reactions that follow it."""

from collections.abc import Sequence
from copy import copy
from functools import cache
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from workcrib_core import registry
from workcrib_core.errors import UserError, shortened
from workcrib_core.events import Event
from workcrib_core.logs import logger
from workcrib_core.store import projects
from workcrib_core.store.columns import insert_many, upsert
from workcrib_core.store.tables import cursors, events

if TYPE_CHECKING:
    from workcrib_core.call import Call
    from workcrib_core.server import Server


def append(call: "Call", happened: Sequence[Event]) -> None:
    """Log events under the project that the call has used, if it has used one."""
    db, project = call.db, call.__dict__.get("project")
    shared = {"project_id": project and project.id, "user_id": call.user, "at": call.now}
    types = {event.type for event in happened}
    followers = [each for each in registry.servers(call.context) if types & set(each.reactions)]
    for server in followers:
        catch_up(call, server)
    rows = [
        {
            "type": event.type,
            "summary": shortened(event.describe(), 300),
            "payload": event.model_dump(mode="json"),
            **shared,
        }
        for event in happened
    ]
    insert_many(db, events, rows)
    call.emitted += happened
    for server in followers:
        catch_up(call, server, fresh=True)


def last_id(db: sa.Connection) -> int:
    return db.execute(sa.select(sa.func.max(events.c.id))).scalar() or 0


@cache
def _next_for(server: "Server") -> sa.Select[Any]:
    seen = sa.select(cursors.c.event_id).where(cursors.c.owner == server.name).scalar_subquery()
    wanted = sa.or_(*(events.c.type == kind for kind in server.reactions))
    first = sa.select(sa.func.min(events.c.id)).where(
        wanted, events.c.id > sa.func.coalesce(seen, 0)
    )
    return sa.select(events).where(events.c.id == first.correlate(None).scalar_subquery())


def is_behind(db: sa.Connection, server: "Server") -> bool:
    return db.execute(_next_for(server)).first() is not None


def catch_up(call: "Call", server: "Server", *, fresh: bool = False) -> None:
    """Run `server`'s reactions to the events that it has not seen.

    A reaction that refuses a fresh event fails the emitting call. Nobody is waiting on an old
    one, so that is logged and passed over, or it would block its server for good.
    """
    while row := call.db.execute(_next_for(server)).first():
        upsert(call.db, cursors, [{"owner": server.name, "event_id": row.id}])
        kind, react = server.reactions[row.type]
        then = copy(call)
        then.project_name, then.user, then.now = None, row.user_id, row.at
        then.__dict__.pop("project", None)
        if row.project_id:
            then.project = projects.get(call.db, row.project_id)
        try:
            with call.db.begin_nested():
                react(then, kind.model_validate(row.payload))
        except UserError as error:
            if fresh:
                raise
            logger.warning("%s passed over event %d: %s", server.name, row.id, error)
