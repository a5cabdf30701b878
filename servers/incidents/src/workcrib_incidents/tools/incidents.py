"""Tools for incidents."""

from typing import Annotated, Literal

from pydantic import Field

from workcrib_core import Call, Paging, UserError
from workcrib_core.fields import (
    At,
    Id,
    Name,
    OutputPath,
    Overwrite,
    Prose,
    Since,
    Tags,
    Title,
    given,
)
from workcrib_incidents import lifecycle, postmortem, records, server, surroundings
from workcrib_incidents.models import (
    IncidentDetail,
    IncidentList,
    IncidentState,
    Postmortem,
    Severity,
    Status,
)

FollowUps = Annotated[list[Title], Field(max_length=50, description="Each becomes a backlog story")]


@server.writes
def open_incident(
    call: Call,
    title: Title,
    severity: Severity,
    description: Prose,
    affected_systems: Tags | None = None,
    started_at: At | None = None,
    user_id: Name | None = None,
) -> IncidentState:
    """Open an incident with a title, severity and description. Returns it with its id.

    Use it when something is wrong in production.
    """
    fields = given(title=title, description=description, affected_systems=affected_systems or [])
    return lifecycle.begin(call, fields, severity, started_at, call.acting_for(user_id))


@server.writes(destructive=True)
def update_incident(
    call: Call,
    id: Id,
    status: Status | None = None,
    severity: Severity | None = None,
    note: Prose | None = None,
    at: At | None = None,
    title: Title | None = None,
    description: Prose | None = None,
    affected_systems: Tags | None = None,
    started_at: At | None = None,
    resolution: Prose | None = None,
    root_cause: Prose | None = None,
    follow_ups: FollowUps | None = None,
    archived: bool | None = None,
    user_id: Name | None = None,
) -> IncidentState:
    """Add a note, status or severity to an incident's timeline, or correct it. Returns the
    incident. Use it as the response goes on, or to reopen it.
    """
    fields = given(
        title=title,
        description=description,
        affected_systems=affected_systems,
        started_at=started_at,
        resolution=resolution,
        root_cause=root_cause,
        archived=archived,
    )
    news = given(status=status, severity=severity, note=note)
    if not news and (at or not (fields or follow_ups)):
        raise UserError("Nothing for the timeline. Give a status, a severity or a note.")
    return lifecycle.change(call, id, fields, follow_ups or [], news, at, call.acting_for(user_id))


@server.writes
def resolve_incident(
    call: Call,
    id: Id,
    resolution: Prose,
    root_cause: Prose | None = None,
    follow_ups: FollowUps | None = None,
    at: At | None = None,
    user_id: Name | None = None,
) -> IncidentState:
    """Resolve an incident, with what fixed it and why it happened. Returns it with its time to
    resolve and its follow-ups' stories. Use it once service is back.
    """
    fields = given(resolution=resolution, root_cause=root_cause)
    news = given(status="resolved", note=resolution)
    return lifecycle.change(call, id, fields, follow_ups or [], news, at, call.acting_for(user_id))


@server.reads(more="generate-postmortem gives all of it.")
def get_incident(call: Call, id: Id) -> IncidentDetail:
    """Get an incident by id. Returns its timeline, times and follow-ups. Use it to catch up."""
    return records.detail(call, id)


@server.reads
def list_incidents(
    call: Call,
    paging: Paging,
    status: Literal[Status, "ongoing"] | None = None,
    severity: Severity | None = None,
    since: Since | None = None,
    query: Name | None = None,
    archived: bool = False,
) -> IncidentList:
    """List incidents, latest first. Returns a page, and the minutes to acknowledge and to resolve
    over all matches. Use it to see what is ongoing, or has happened before.
    """
    filters = given(status=status, severity=severity, since=since, query=query)
    return records.page(call, paging, archived=archived, **filters)


@server.reads(whole=True)
def generate_postmortem(
    call: Call,
    id: Id,
    hours_before: Annotated[int, Field(ge=1, le=720)] = 24,
    output_file_path: OutputPath | None = None,
    overwrite: Overwrite = False,
) -> Postmortem:
    """Write a postmortem from an incident's record and what happened just before. Returns
    Markdown that marks what is unknown. Use it after an incident is resolved.
    """
    lead_up = surroundings.lead_up(call, records.find(call, id), hours_before)
    report = postmortem.write(records.detail(call, id), lead_up)
    if output_file_path:
        path = call.files.write(output_file_path, report.markdown, overwrite=overwrite)
        report.markdown = f"The postmortem is in {call.files.shown(path)}."
    return report
