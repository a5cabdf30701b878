"""An incident's follow-ups, each of which asks the sprint server for one story."""

import sqlalchemy as sa

from workcrib_contracts.events.sprint import StoryRequested
from workcrib_contracts.views.sprint import stories
from workcrib_core import Call
from workcrib_core.store.columns import Row, insert
from workcrib_incidents.models import FollowUp
from workcrib_incidents.tables import follow_ups

WAITING = "Follow-ups without a storyId join the backlog when a sprint server next uses this store."


def add(call: Call, incident: Row, titles: list[str]) -> bool:
    """Add those that the incident does not have yet, and tell whether there were any."""
    known = {each.title.casefold() for each in of(call, incident.id)}
    before = len(known)
    for title in titles:
        if title.casefold() in known:
            continue
        known.add(title.casefold())
        key = f"incident:{incident.id}:{len(known)}"
        insert(call.db, follow_ups, incident_id=incident.id, title=title, request_key=key)
        call.emit(
            StoryRequested(
                key=key,
                title=title,
                description=f"Follow-up of incident {incident.id}: {incident.title}",
                priority=incident.severity,
                labels=("incident",),
            )
        )
    return len(known) > before


def of(call: Call, incident_id: int) -> list[FollowUp]:
    query = sa.select(follow_ups.c.title).where(follow_ups.c.incident_id == incident_id)
    if not call.has("sprint"):
        titles = call.db.scalars(query.order_by(follow_ups.c.id))
        return [FollowUp(title=title, story_id=None) for title in titles]
    status = sa.case((stories.c.archived, "archived"), else_=stories.c.status)
    joined = query.add_columns(stories.c.id.label("story_id"), status.label("status")).outerjoin(
        stories, stories.c.request_key == follow_ups.c.request_key
    )
    return list(map(FollowUp.model_validate, call.db.execute(joined.order_by(follow_ups.c.id))))
