"""The backlog's order. A rank is a number with room on both sides, so a move touches one row."""

import sqlalchemy as sa

from workcrib_core import Call
from workcrib_core.store.columns import update_many
from workcrib_sprint.tables import stories


def last(call: Call) -> float:
    query = sa.select(sa.func.max(stories.c.rank)).where(stories.c.project_id == call.project.id)
    return call.db.scalar(query) or 0


def move(call: Call, story_ids: list[int], position: int) -> None:
    """Put stories, in the order given, at a position of their own list: a sprint or the backlog."""
    column = stories.c
    others = sa.select(column.rank).where(
        column.project_id == call.project.id, column.id.not_in(story_ids)
    )
    sprint_id = call.db.scalar(sa.select(column.sprint_id).where(column.id == story_ids[0]))
    peers = others.where(~column.archived, column.sprint_id == sprint_id)
    if sprint_id is None:
        peers = peers.where(column.status != "done")
    below = call.db.scalar(peers.order_by(column.rank).offset(position - 1).limit(1))
    room = len(story_ids) + 1
    if below is None:
        below = last(call) + room
    nearest = others.where(column.rank < below).order_by(column.rank.desc()).limit(1)
    above = next(call.db.scalars(nearest), below - room)
    if below - above < 1e-6 * room:
        later = sa.and_(column.project_id == call.project.id, column.rank >= below)
        call.db.execute(stories.update().where(later).values(rank=column.rank + room))
        below += room
    step = (below - above) / room
    ranked = [{"id": each, "rank": above + step * n} for n, each in enumerate(story_ids, 1)]
    update_many(call.db, stories, ranked)
