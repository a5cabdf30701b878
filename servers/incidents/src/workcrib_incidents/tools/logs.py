"""Tools for logs."""

from typing import Annotated

from pydantic import Field

from workcrib_core import Call, Paging, UserError
from workcrib_core.fields import DateOrder, File, OutputPath, Overwrite, Since, Text, Until
from workcrib_incidents import server
from workcrib_incidents.logs import analysis, error_patterns, tail
from workcrib_incidents.logs.models import Analysis, ErrorPatterns, Scope, Tail

SECONDS = 900


def _scope(call: Call, since: Since | None, until: Until | None, order: str | None) -> Scope:
    if since and until and until < since:
        first, last = call.local(since).isoformat(), call.local(until).isoformat()
        raise UserError(f"until ({last}) lies before since ({first}). Swap them.")
    return Scope(call.zone.key, since, until, order)


@server.reads(project=False, worker=SECONDS, more="Narrow it with since and until.")
def analyze_log_file(
    call: Call,
    paging: Paging,
    file_path: File,
    since: Since | None = None,
    until: Until | None = None,
    date_order: DateOrder | None = None,
    output_file_path: Annotated[OutputPath, "CSV of line,templateId"] | None = None,
    overwrite: Overwrite = False,
) -> Analysis:
    """Summarise a text, JSON, logfmt, syslog or web log, gzipped too. Returns counts by level,
    the time range, spikes and a page of message templates. Use it first on any log.
    """
    scope = _scope(call, since, until, date_order)
    return analysis.of(call, file_path, scope, paging, output_file_path, overwrite)


@server.reads(project=False, worker=SECONDS, more="Narrow it with since and until.")
def find_error_patterns(
    call: Call,
    paging: Paging,
    file_path: File,
    min_count: Annotated[int, Field(ge=1)] = 1,
    baseline_path: Annotated[File, "A good log. Lists only what it lacks"] | None = None,
    since: Since | None = None,
    until: Until | None = None,
    date_order: DateOrder | None = None,
) -> ErrorPatterns:
    """Group a log's errors by exception and frame, or by message. Returns a page, most frequent
    first, with first and last times. Use it to see what fails, or what is new.
    """
    scope = _scope(call, since, until, date_order)
    return error_patterns.of(call, file_path, baseline_path, scope, min_count, paging)


@server.reads(project=False, worker=SECONDS)
def tail_log(
    call: Call,
    file_path: File,
    lines: Annotated[int, Field(ge=1, le=1000)] = 50,
    filter: Annotated[Text, "Text that a line must hold, in any case"] | None = None,
    skip: Annotated[int, Field(ge=0, le=100_000, description="Last lines to pass over")] = 0,
) -> Tail:
    """Read the end of a log. Returns its last lines, oldest first, with secrets masked.

    Use it to see what is happening now.
    """
    return tail.of(file_path, lines, filter or "", skip, call.progress)
