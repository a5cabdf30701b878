"""Velocity: the points done in each sprint, and which way they are going."""

from statistics import fmean, linear_regression
from typing import Literal

from workcrib_core import Call
from workcrib_core.errors import listed
from workcrib_sprint import sprints
from workcrib_sprint.models import SprintVelocity, Velocity

_STEADY = 0.05  # a slope within this share of the average, per sprint, is no trend


def trend(points: list[float]) -> Literal["rising", "steady", "falling", "unknown"]:
    if len(points) < 3 or not any(points):
        return "unknown"
    slope = linear_regression(range(len(points)), points).slope / fmean(points)
    return "steady" if abs(slope) <= _STEADY else "rising" if slope > 0 else "falling"


def of(call: Call, sprint_ids: list[int] | None, last: int) -> Velocity:
    for each in sprint_ids or ():
        sprints.find(call, each)
    rows = sprints.every(call) + (sprints.every(call, archived=True) if sprint_ids else [])
    if sprint_ids:
        rows = [row for row in rows if row.id in sprint_ids]
    elif len(closed := [n for n, row in enumerate(rows) if row.status == "completed"]) >= last:
        rows = rows[closed[-last] :]
    figures = sprints.figures(call, rows)
    if not sprint_ids:
        # An imported sprint without dates may be over although it still holds open stories.
        rows = [
            row
            for row in rows
            if row.status == "completed"
            or (figures[row.id].done_count and (sprints.is_finished(call, row) or not row.end_date))
        ][-last:]
    shown = [
        SprintVelocity(
            id=row.id,
            name=row.name,
            finished=sprints.is_finished(call, row),
            **vars(figures[row.id]),
        )
        for row in rows
    ]
    points = [each.completed_points for each in shown if each.finished]
    notes = []
    if running := [each.name for each in shown if not each.finished]:
        notes.append(f"Not known to be over, so not in the average: {listed(running)}.")
    if not points:
        notes.append("No sprint has finished yet. update-sprint closes one.")
    elif len(points) < 3:
        notes.append("A trend needs three finished sprints.")
    if not any(points) and any(each.done_count for each in shown if each.finished):
        notes.append("The finished stories have no points. Go by doneCount.")
    if any(each.committed_points is None for each in shown):
        notes.append("A null commitment is one that the imported file does not record.")
    average = fmean(points) if points else None
    return Velocity(sprints=shown, average=average, trend=trend(points), notes=notes or None)
