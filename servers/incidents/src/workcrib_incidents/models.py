"""What the incident tools take and return."""

from datetime import datetime
from typing import Literal

from workcrib_core import Model, Page
from workcrib_core.fields import Rounded
from workcrib_core.models import Report

Severity = Literal["low", "medium", "high", "critical"]
Status = Literal["open", "investigating", "mitigating", "monitoring", "resolved", "postmortem"]


class Incident(Model):
    id: int
    title: str
    severity: Severity
    status: Status
    affected_systems: list[str]
    started_at: datetime
    acknowledged_at: datetime | None
    resolved_at: datetime | None
    minutes_to_acknowledge: Rounded | None
    minutes_to_resolve: Rounded | None


class FollowUp(Model):
    title: str
    story_id: int | None  # null until a sprint server has made the story
    status: str | None = None


class TimelineEntry(Model):
    at: datetime
    user_id: str
    status: Status | None = None
    severity: Severity | None = None
    note: str | None = None


class IncidentState(Incident):
    archived: bool | None = None
    resolution: str | None = None
    root_cause: str | None = None
    follow_ups: list[FollowUp]
    notes: list[str] | None = None


class IncidentDetail(IncidentState):
    description: str
    timeline: list[TimelineEntry]


class Durations(Model):
    count: int
    mean: Rounded | None
    median: Rounded | None


class IncidentList(Page[Incident]):
    ongoing: int
    minutes_to_acknowledge: Durations
    minutes_to_resolve: Durations


class Postmortem(Report):
    unknown: list[str]
