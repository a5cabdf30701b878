"""Tools for decisions."""

from typing import Annotated, Literal

from pydantic import Field

from workcrib_core import Call, Page, Paging, UserError
from workcrib_core.fields import Day, Id, Name, OutputPath, Prose, Text, Title, given
from workcrib_team import decisions, server
from workcrib_team.adr import exporting, importing
from workcrib_team.models import Decision, DecisionState, DecisionSummary, Status, Style, Synced

Lines = Annotated[list[Annotated[Prose, Field(max_length=2000)]], Field(max_length=100)]
Links = Annotated[Lines, "Decision ids, URLs, tickets, or such as story://4"]


def _one_line_each(links: list[str]) -> list[str]:
    return [" ".join(each.split()) for each in links]


@server.writes
def record_decision(
    call: Call,
    title: Title,
    context: Prose,
    decision: Prose,
    alternatives: Lines | None = None,
    consequences: Text | None = None,
    status: Annotated[
        Literal["proposed", "accepted", "rejected", "deprecated"], "Default: proposed"
    ]
    | None = None,
    date: Day | None = None,
    supersedes: Id | None = None,
    links: Links | None = None,
    user_id: Name | None = None,
) -> DecisionState:
    """Record a decision with its context and the alternatives. Returns it with its id.

    Use it when the team settles something that it will later ask the reason for.
    """
    fields = given(
        title=title,
        context=context,
        decision=decision,
        alternatives=alternatives,
        consequences=consequences,
        status=status,
        day=date,
        user_id=call.acting_for(user_id),
    )
    return decisions.record(call, fields, _one_line_each(links or []), supersedes)


@server.writes(destructive=True, idempotent=True)
def update_decision(
    call: Call,
    id: Id,
    title: Title | None = None,
    context: Prose | None = None,
    decision: Prose | None = None,
    alternatives: Lines | None = None,
    consequences: Text | None = None,
    status: Status | None = None,
    date: Day | None = None,
    superseded_by: Id | None = None,
    links: Links | None = None,
    archived: bool | None = None,
) -> DecisionState:
    """Change a decision's fields; a list replaces the old one. Returns its state.

    Use it to accept, link or supersede a decision.
    """
    fields = given(
        title=title,
        context=context,
        decision=decision,
        alternatives=alternatives,
        consequences=consequences,
        status=status,
        day=date,
        superseded_by=superseded_by,
        archived=archived,
    )
    if not fields and links is None:
        raise UserError("Nothing to change. Give a field, supersededBy or links.")
    return decisions.change(call, id, fields, None if links is None else _one_line_each(links))


@server.reads(whole=True, more="The resource decision://{id} gives as much as fits.")
def get_decision(call: Call, id: Id) -> Decision:
    """Get a decision by id. Returns all its sections, its links and what supersedes it.

    Use it to learn why something is as it is.
    """
    return decisions.detail(call, id)


@server.reads
def list_decisions(
    call: Call,
    paging: Paging,
    status: Literal[Status, "unknown"] | None = None,
    search: Name | None = None,
    archived: bool = False,
) -> Page[DecisionSummary]:
    """List or search decisions. Returns a page, the latest or the best match first.

    Use it to see whether something was decided before.
    """
    return decisions.page(call, paging, status, search, archived=archived)


@server.writes(worker=300, idempotent=True)
def sync_decisions(
    call: Call,
    directory: OutputPath,
    direction: Literal["import", "export"],
    style: Annotated[Style, "Of new files; default: the folder's"] | None = None,
    overwrite: Annotated[bool, "Settle conflicts in this direction"] = False,
    dry_run: bool = False,
) -> Synced:
    """Import decisions from a folder of Nygard or MADR files, or export them to it. Returns
    counts, files edited on both sides (left alone) and duplicate numbers. Use it to keep ADRs in
    the repository.
    """
    if direction == "import":
        return importing.run(call, directory, overwrite=overwrite, dry_run=dry_run)
    return exporting.run(call, directory, style, overwrite=overwrite, dry_run=dry_run)
