"""Tools for members, standups and the status report."""

from typing import Annotated

from pydantic import Field

from workcrib_core import Call, Paging
from workcrib_core.fields import Day, Id, Name, OutputPath, Overwrite, Prose, Tags, given
from workcrib_core.models import Report
from workcrib_team import members, server, standups, status_report
from workcrib_team.models import LoggedStandup, Member, StandupHistory

Days = Annotated[int, Field(ge=1, le=3660)]
Update = Annotated[Prose, Field(max_length=5000)]
Blockers = Annotated[list[Annotated[str, Field(max_length=2000)]], Field(max_length=20)]


@server.writes(project=False, idempotent=True, destructive=True)
def set_member(
    call: Call,
    user_id: Name,
    name: Name | None = None,
    timezone: Name | None = None,
    hours_per_week: Annotated[float, Field(ge=0, le=168)] | None = None,
    aliases: Annotated[Tags, "All their other names; replaces the list"] | None = None,
    archived: bool | None = None,
) -> Member:
    """Add or change a team member. Returns the member. Use it to make a git author, a tracker's
    assignee and a timesheet name one person in every server.
    """
    fields = given(
        name=name,
        timezone=timezone,
        hours_per_week=hours_per_week,
        aliases=aliases,
        archived=archived,
    )
    return members.put(call, call.acting_for(user_id), fields)


@server.writes(idempotent=True, destructive=True)
def log_standup(
    call: Call,
    yesterday: Update,
    today: Update,
    blockers: Blockers | None = None,
    date: Day | None = None,
    user_id: Name | None = None,
) -> LoggedStandup:
    """Log what a person did, will do and is blocked by. Returns it, with the blockers that last.

    Use it daily; a second one on a day replaces the first.
    """
    return standups.log(call, call.acting_for(user_id), date, yesterday, today, blockers or [])


@server.reads
def get_standup_history(
    call: Call, paging: Paging, days: Days = 7, user_id: Name | None = None
) -> StandupHistory:
    """List the standups of the last days, latest first. Returns a page, and the blockers that
    last. Use it to see what people did, or who is stuck.
    """
    return standups.history(call, paging, days, user_id)


@server.reads(whole=True)
def generate_status_report(
    call: Call,
    days: Annotated[Days, "Default: 7, or the dates of sprintId"] | None = None,
    sprint_id: Id | None = None,
    output_file_path: OutputPath | None = None,
    overwrite: Overwrite = False,
) -> Report:
    """Write a status report from the standups, sprint, budget, incidents and decisions. Returns
    Markdown fit to send. Use it for a weekly or end-of-sprint update.
    """
    markdown = status_report.write(call, days, sprint_id, whole=bool(output_file_path))
    if output_file_path:
        path = call.files.write(output_file_path, markdown, overwrite=overwrite)
        return Report(markdown=f"The report is in {call.files.shown(path)}.")
    return Report(markdown=markdown)
