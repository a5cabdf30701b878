"""Tools for timers, time entries and timesheets."""

from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import WithJsonSchema

from workcrib_budget import (
    corrections,
    entries,
    estimates,
    exporting,
    importing,
    server,
    timers,
    timesheet,
    trackers,
)
from workcrib_budget.models import (
    Amount,
    Comparisons,
    Currency,
    Entry,
    Grouping,
    Kind,
    Length,
    Timer,
    Timesheet,
    TimesheetImport,
)
from workcrib_core import Call, Paging
from workcrib_core.fields import (
    At,
    DateOrder,
    Day,
    File,
    Id,
    Name,
    OutputPath,
    Overwrite,
    Text,
    given,
)

_STRING = WithJsonSchema({"type": "string"})
Moment = Annotated[At, _STRING]


@server.writes
def start_timer(
    call: Call,
    task_id: Id | None = None,
    story_id: Id | None = None,
    description: Text = "",
    billable: bool = True,
    at: At | None = None,
    user_id: Name | None = None,
) -> Timer:
    """Start a person's one timer. Returns it. Use it when work begins."""
    draft = entries.draft(call, call.acting_for(user_id), call.today, story_id, task_id)
    return timers.start(call, draft._replace(description=description, billable=billable), at)


@server.writes
def stop_timer(
    call: Call,
    task_id: Id | None = None,
    story_id: Id | None = None,
    description: Text | None = None,
    at: At | None = None,
    discard: bool = False,
    user_id: Name | None = None,
) -> Entry:
    """Stop the running timer and log its time. Returns the entry. Use it when work ends; give at
    if the timer was forgotten.
    """
    return timers.stop(call, call.acting_for(user_id), story_id, task_id, description, at, discard)


@server.writes
def log_time(
    call: Call,
    duration_minutes: Length,
    task_id: Id | None = None,
    story_id: Id | None = None,
    description: Text = "",
    date: Day | None = None,
    started_at: Moment | None = None,
    billable: bool = True,
    user_id: Name | None = None,
) -> Entry:
    """Record time worked, priced at that day's rate. Returns the entry with its id and amount.

    Use it for work done without a timer.
    """
    entries.check_worked(call, day := date or call.today)
    draft = entries.draft(call, call.acting_for(user_id), day, story_id, task_id)._replace(
        seconds=round(duration_minutes * 60), description=description, billable=billable
    )
    if started_at:
        draft = entries.starting(call, draft, started_at, date)
    return entries.log_time(call, draft)


@server.writes(idempotent=True, destructive=True)
def update_entry(
    call: Call,
    entry_id: Id,
    description: Text | None = None,
    date: Day | None = None,
    story_id: Id | None = None,
    task_id: Id | None = None,
    unlink: Annotated[bool, "From its story and task"] | None = None,
    user_id: Name | None = None,
    duration_minutes: Length | None = None,
    started_at: Moment | None = None,
    ended_at: Moment | None = None,
    billable: bool | None = None,
    category: Name | None = None,
    amount: Amount | None = None,
    currency: Currency | None = None,
    move_to_project: Name | None = None,
    archived: bool | None = None,
) -> Entry:
    """Change the given fields of a cost or a time entry. Returns the entry. Use it to correct
    one, or with archived to remove it or bring it back.
    """
    fields = given(
        description=description,
        date=date,
        story_id=story_id,
        task_id=task_id,
        unlink=unlink,
        user_id=user_id,
        duration_minutes=duration_minutes,
        started_at=started_at,
        ended_at=ended_at,
        billable=billable,
        category=category,
        amount=amount,
        currency=currency,
        move_to_project=move_to_project,
        archived=archived,
    )
    return corrections.update(call, entry_id, fields)


@server.reads
def get_timesheet(
    call: Call,
    paging: Paging,
    start_date: Day | None = None,
    end_date: Day | None = None,
    user_id: Annotated[Name, "Absent: everyone"] | None = None,
    story_id: Id | None = None,
    group_by: Grouping | None = None,
    all_projects: bool = False,
    kind: Kind = "time",
    output_file_path: Annotated[OutputPath, "CSV"] | None = None,
    overwrite: Overwrite = False,
) -> Timesheet:
    """List time entries or costs, newest first or grouped. Returns a page, exact totals, and
    forgotten timers, overlaps and impossible days. Use it to review or export hours.
    """
    everywhere = all_projects or (group_by == "project" and not call.project_name)
    scope = timesheet.scope_of(
        call, start_date, end_date, user_id, everywhere=everywhere, kind=kind, story_id=story_id
    )
    result = timesheet.of(call, scope, group_by, paging)
    if output_file_path:
        text = exporting.as_csv(call, scope, group_by)
        # Without the mark, Excel does not read it as UTF-8.
        path = call.files.write(output_file_path, text.encode("utf-8-sig"), overwrite=overwrite)
        result.output_file_path = call.files.shown(path)
    return result


@server.reads
def estimate_vs_actual(
    call: Call, paging: Paging, sprint_id: Id | None = None, task_id: Id | None = None
) -> Comparisons:
    """Compare tasks' estimates with their logged time. Returns a page, worst overrun first, and
    the bias of finished tasks. Use it to improve estimates.
    """
    return estimates.of(call, sprint_id, task_id, paging)


@server.writes(idempotent=True, worker=600, more="The counts are complete.")
def import_timesheet(
    call: Call,
    file_path: File,
    dry_run: bool = False,
    date_order: DateOrder | None = None,
    timezone: Annotated[ZoneInfo, _STRING, "The file's, if not the team's"] | None = None,
    user_id: Annotated[Name, "Whose file it is"] | None = None,
) -> TimesheetImport:
    """Import a Toggl, Clockify, Harvest or Kimai CSV, into the file's own projects unless
    projectName is given. Returns counts. Use it to bring hours in: a repeat doubles nothing.
    """
    export = trackers.read_export(file_path, timezone or call.zone, date_order)
    return importing.store(call, export, user_id, dry_run)
