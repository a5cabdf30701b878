"""What the log tools take and return."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from workcrib_core import Model, Page
from workcrib_core.fields import Rounded


@dataclass(frozen=True)
class Scope:
    """How to read a log's times, and which of them are wanted."""

    zone: str
    since: datetime | None = None
    until: datetime | None = None
    date_order: str | None = None


class Template(Model):
    template_id: int
    template: str
    count: int
    level: str
    first_line: int
    example: str


class TimeRange(Model):
    start: datetime
    end: datetime


class Spike(TimeRange):
    of: Literal["errors", "entries"]
    count: int
    usual: Rounded  # in a span of the same length


class Analysis(Page[Template]):
    format: str
    lines: int
    entries: int
    levels: dict[str, int]
    errors: int
    stack_traces: int
    statuses: dict[str, int] | None = None
    services: dict[str, int] | None = None
    time_range: TimeRange | None
    spikes: list[Spike]
    output_file_path: str | None = None
    notes: list[str] | None = None


class ErrorPattern(Model):
    template: str
    count: int
    level: str
    exception: str | None = None
    cause: str | None = None
    frame: str | None = None
    first_line: int
    end_line: int  # of the first entry
    first_seen: datetime | None
    last_seen: datetime | None
    example: str


class KnownPattern(Model):
    template: str
    count: int
    baseline_count: int


class ErrorPatterns(Page[ErrorPattern]):
    lines: int
    errors: int
    known_total: int | None = None  # patterns that the baseline has too
    known: list[KnownPattern] | None = None  # those of them that grew most
    notes: list[str] | None = None


class Tail(Model):
    lines: list[str]
    notes: list[str] | None = None
