"""Carry-over: unfinished stories leave a sprint that is closed, without being a removal."""

from collections.abc import Mapping
from datetime import datetime

from workcrib_sprint.standing import Span
from workcrib_sprint.timeline import LONG_AGO, Change, Timeline, Timing


def carry(
    timeline: Timeline, sprint_id: int, target: int | None, at: datetime, timing: Timing
) -> None:
    joined = timeline.last("sprint")
    at = max(at, joined.at) if joined else at
    value = str(target) if target else None
    timeline.changes.append(Change("sprint", value, at, timing, carried_from=sprint_id))


def bring_back(timeline: Timeline, sprint_id: int) -> None:
    """Undo the carry-over of a story that has not been moved or finished since."""
    moved = timeline.last("sprint")
    if moved and moved.carried_from == sprint_id and not timeline.finish():
        timeline.changes.remove(moved)


def undo_needless(timeline: Timeline, spans: Mapping[int, Span]) -> None:
    """A story that turns out to have been done by a sprint's end had no reason to leave it."""
    finish = timeline.finish()
    while finish and (moved := timeline.last("sprint")) and moved.carried_from:
        if finish.at > (spans[moved.carried_from].closes_at or LONG_AGO):
            break
        timeline.changes.remove(moved)
