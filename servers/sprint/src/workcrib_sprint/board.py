"""The sprint board: exact counts, and as many cards as a reply holds."""

from typing import get_args

import sqlalchemy as sa

from workcrib_core import Call
from workcrib_core.errors import shortened
from workcrib_core.replies import TEXT_LIMIT, size
from workcrib_sprint import sprints
from workcrib_sprint.models import Board, Card, Column, Status
from workcrib_sprint.tables import stories

_STATUSES: tuple[Status, ...] = get_args(Status)
_MOST_CARDS = 40  # in a column
_IN_SPRINT = (stories.c.sprint_id == sa.bindparam("sprint"), stories.c.archived == sa.false())
_TOTALS = (
    sa.select(stories.c.status, sa.func.count(), sa.func.sum(stories.c.points))
    .where(*_IN_SPRINT)
    .group_by(stories.c.status)
)
_CARDS = (
    sa.select(*stories.c["id", "title", "points", "assignee"])
    .where(*_IN_SPRINT, stories.c.status == sa.bindparam("status"))
    .order_by(stories.c.rank)
    .limit(_MOST_CARDS)
)


def of(call: Call, sprint_id: int | None) -> Board:
    sprint = sprints.find(call, sprint_id)
    columns = {each: Column(status=each, count=0, points=0, stories=[]) for each in _STATUSES}
    board = Board(sprint=sprints.brief(sprint), columns=list(columns.values()))
    cards = []
    for status, count, points in call.db.execute(_TOTALS, {"sprint": sprint.id}).all():
        columns[status].count, columns[status].points = count, points or 0
        rows = call.db.execute(_CARDS, {"sprint": sprint.id, "status": status})
        cards += [(position, status, row) for position, row in enumerate(rows)]

    # Deal the cards out row by row, so that a long column does not crowd the others out.
    room = TEXT_LIMIT - size(board) - size(call.project.name) - 200
    shown = 0
    for _, status, (story_id, title, points, assignee) in sorted(cards, key=lambda card: card[:2]):
        card = Card(id=story_id, title=shortened(title), story_points=points, assignee=assignee)
        if (room := room - size(card) - 1) < 0:
            break
        columns[status].stories.append(card)
        shown += 1
    if shown < (total := sum(column.count for column in board.columns)):
        board.note = f"Shows {shown} of {total:,} stories. get-sprint-stories lists a whole column."
    return board
