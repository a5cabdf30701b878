"""Tools for sprints."""

from typing import Annotated

from workcrib_core import Call, Page, Paging
from workcrib_core.fields import At, Day, Id, Title, given
from workcrib_sprint import app, backlog, board, lifecycle, server, sprints
from workcrib_sprint.models import (
    Board,
    Sprint,
    SprintDetail,
    SprintOrActive,
    SprintStatus,
    SprintStory,
    Status,
)


@server.writes
def create_sprint(
    call: Call,
    name: Title,
    start_date: Day,
    end_date: Annotated[Day, "The last day, included"],
    goals: list[Title] | None = None,
) -> SprintDetail:
    """Create a sprint from a name, dates and goals. Returns it with its id, in status planning.

    Use it when the user starts to plan an iteration.
    """
    call.start_project()
    return lifecycle.plan(call, name, start_date, end_date, goals or [])


@server.writes(destructive=True, idempotent=True)
def update_sprint(
    call: Call,
    sprint_id: Id,
    name: Title | None = None,
    start_date: Day | None = None,
    end_date: Day | None = None,
    goals: list[Title] | None = None,
    status: SprintStatus | None = None,
    carry_over_to: Annotated[Id, "Sprint for unfinished stories. Default: backlog"] | None = None,
    at: At | None = None,
    archived: bool | None = None,
) -> SprintDetail:
    """Change a sprint's fields or status. Returns the sprint with its points.

    Use it to start a sprint (active), close it (completed), reopen it or fix a mistake.
    """
    dates = given(start_date=start_date, end_date=end_date)
    edits = given(name=name, goals=goals, status=status, archived=archived) | dates
    return lifecycle.change(call, sprint_id, edits, carry_over_to, at)


@server.reads
def list_sprints(
    call: Call, paging: Paging, status: SprintStatus | None = None, archived: bool = False
) -> Page[Sprint]:
    """List the project's sprints, latest first, by status. Returns a page of them.

    Use it to find a sprint's id.
    """
    return sprints.page(call, status, archived, paging)


@server.reads
def get_sprint(call: Call, sprint_id: SprintOrActive | None = None) -> SprintDetail:
    """Get a sprint by id. Returns its dates, goals and the points committed, completed, added,
    removed and carried over. Use it to see how a sprint is going or went.
    """
    return sprints.detail(call, sprint_id)


@server.reads
def get_sprint_stories(
    call: Call, paging: Paging, sprint_id: Id, status: Status | None = None
) -> Page[SprintStory]:
    """List a sprint's stories by status, with those it carried over. Returns a page by rank.

    Use it for a review, or to see a whole column of the board.
    """
    return backlog.of_sprint(call, sprint_id, status, paging)


@server.reads(app=app.URI)
def sprint_board(call: Call, sprint_id: SprintOrActive | None = None) -> Board:
    """Show a sprint as a board. Returns a column for each status, with its count, points and
    top stories. Use it to see at a glance who is on what.
    """
    return board.of(call, sprint_id)
