"""Keeps stories' timelines, and all that follows from them, in the store."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import fields
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from workcrib_core import Call
from workcrib_core.store.columns import batches, insert_many, update_many
from workcrib_sprint import tables
from workcrib_sprint.models import HistoryEntry
from workcrib_sprint.standing import Span, Standing, standings
from workcrib_sprint.timeline import Change, Timeline, sprints_in

_CHANGE = [each.name for each in fields(Change)]
_STANDING = [each.name for each in fields(Standing)]
_LOAD = (
    sa.select(tables.changes.c.story_id, *(tables.changes.c[name] for name in _CHANGE))
    .where(tables.changes.c.story_id.in_(sa.bindparam("ids")))
    .order_by(tables.changes.c.story_id, tables.changes.c.id)
)


def load(db: sa.Connection, story_ids: Sequence[int]) -> dict[int, Timeline]:
    timelines = {story_id: Timeline() for story_id in story_ids}
    for ids in batches(story_ids):
        for story_id, *values in db.execute(_LOAD, {"ids": ids}):
            timelines[story_id].changes.append(Change(*values))
    return timelines


def members(db: sa.Connection, sprint_id: int) -> list[int]:
    """Every story that was ever in the sprint."""
    column = tables.standings.c
    return list(db.scalars(sa.select(column.story_id).where(column.sprint_id == sprint_id)))


def spans(db: sa.Connection, project_id: int) -> dict[int, Span]:
    column = tables.sprints.c
    query = sa.select(*(column[name] for name in Span._fields))
    return {row.id: Span(*row) for row in db.execute(query.where(column.project_id == project_id))}


@contextmanager
def editing(call: Call, story_ids: Sequence[int]) -> Iterator[dict[int, Timeline]]:
    """Timelines to change. They are saved at the end, with the stories' state and standings."""
    timelines = load(call.db, story_ids)
    stored = {c.id: copy(c) for timeline in timelines.values() for c in timeline.changes}
    yield timelines

    new, moved = [], []
    for story_id, timeline in timelines.items():
        for change in timeline.changes:
            if change.id is None:
                change.entered_at, change.user_id = call.now, call.user
                new.append({"story_id": story_id} | {n: getattr(change, n) for n in _CHANGE[:-1]})
            elif change != stored.pop(change.id):
                moved.append({name: getattr(change, name) for name in _CHANGE})
    for ids in batches(list(stored)):
        call.db.execute(tables.changes.delete().where(tables.changes.c.id.in_(ids)))
    insert_many(call.db, tables.changes, new)
    update_many(call.db, tables.changes, moved)
    _derive(call, timelines)


def refresh(call: Call, story_ids: Sequence[int]) -> None:
    """Work the standings out again, after a sprint's span has changed."""
    _derive(call, load(call.db, story_ids))


def _derive(call: Call, timelines: Mapping[int, Timeline]) -> None:
    sprints = spans(call.db, call.project.id)
    update_many(call.db, tables.stories, [{"id": k} | _state(v) for k, v in timelines.items()])
    for ids in batches(list(timelines)):
        call.db.execute(tables.standings.delete().where(tables.standings.c.story_id.in_(ids)))
    rows = [
        {"story_id": story_id, "sprint_id": sprint_id} | {n: getattr(each, n) for n in _STANDING}
        for story_id, timeline in timelines.items()
        for sprint_id, each in standings(timeline, sprints).items()
    ]
    insert_many(call.db, tables.standings, rows)


def _state(timeline: Timeline) -> dict[str, Any]:
    return {
        "status": timeline.value("status"),
        "points": timeline.points(),
        "sprint_id": next(reversed(sprints_in(timeline.value("sprint"))), None),
        "archived": bool(timeline.value("archived")),
        "created_at": _time_of(timeline.changes[0]),
        "started_at": _time_of(timeline.start()),
        "done_at": _time_of(timeline.finish()),
    }


def _time_of(change: Change | None) -> datetime | None:
    return change.at if change and change.timing != "unknown" else None


def entries(call: Call, story_id: int) -> list[HistoryEntry]:
    changes = sorted(load(call.db, [story_id])[story_id].changes, key=lambda change: change.at)
    return [
        HistoryEntry(
            at=None if change.timing == "unknown" else call.local(change.at),
            field=change.field,
            value=change.value,
            user_id=change.user_id,
        )
        for change in changes
    ]
