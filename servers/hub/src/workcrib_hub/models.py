"""What the hub's tools take and give."""

from datetime import date, datetime
from typing import Any, Literal

from workcrib_core import Model, Page
from workcrib_core.fields import Money, Name, Rounded

Metric = Literal[
    "velocity",
    "points-done",
    "stories-done",
    "stories-created",
    "cycle-time",
    "spend",
    "hours",
    "incidents",
    "time-to-resolve",
    "gate-pass-rate",
    "coverage",
]
Scope = Literal["code", "docs", "issues", "all"]
Outcome = Literal["done", "failed", "unknown", "waiting", "running", "skipped", "planned"]


class SprintNow(Model):
    id: int
    name: str
    end_date: date
    goals: list[str]
    committed_points: Rounded | None
    total_points: Rounded
    completed_points: Rounded
    remaining_points: Rounded
    working_days_left: int


class BudgetNow(Model):
    currency: str
    total_budget: Money | None
    spent: Money
    remaining: Money | None
    percent_used: Rounded | None
    unpriced_minutes: Rounded


class Incident(Model):
    id: int
    title: str
    severity: str
    status: str
    started_at: datetime


class IncidentsNow(Model):
    open: int
    resolved_this_week: int
    items: list[Incident]  # the open ones, gravest first, then those of the last seven days


class Gate(Model):
    id: int
    name: str
    passed: bool | None
    reason: str | None = None


class Blocker(Model):
    kind: Literal["story", "standup"]
    text: str
    who: str | None = None
    uri: str | None = None


class Story(Model):
    id: int
    title: str
    priority: str | None = None


class BacklogNow(Model):
    stories: int
    points: Rounded
    newest: list[Story]


class Retro(Model):
    id: int  # the latest
    open_actions: int | None  # of all retros


class Overview(Model):
    attention: list[str]
    sprint: SprintNow | None
    backlog: BacklogNow | None
    budget: BudgetNow | None
    incidents: IncidentsNow | None
    gates: list[Gate] | None
    blockers: list[Blocker]
    retro: Retro | None
    absent: list[str]  # servers that are not installed, or that the caller may not read


class Activity(Model):
    id: int
    type: str
    at: datetime
    user_id: str
    summary: str


class Hit(Model):
    kind: str
    title: str
    uri: str


class Hits(Page[Hit]):
    absent: list[str]
    notes: list[str] | None = None


class Point(Model):
    date: date  # the period's first day
    value: Rounded | None


class Change(Model):
    earlier: Rounded
    later: Rounded
    percent: Rounded | None
    direction: Literal["up", "down", "flat"]
    could_be_chance: bool


class Companion(Model):
    metric: Metric
    correlation: Rounded
    sample_size: int
    could_be_chance: bool


class Trend(Model):
    metric: Metric
    unit: str
    step: Literal["day", "week", "sprint"]
    sample_size: int
    series: list[Point]
    change: Change | None
    moved_with: list[Companion]
    explanation: str
    absent: list[str]


class Step(Model):
    tool: Name
    arguments: dict[str, Any] | None = None


class Workflow(Model):
    id: int
    name: str
    trigger_event: str
    trigger_conditions: dict[str, Any]
    steps: list[Step]
    active: bool
    created_by: str
    archived: bool | None = None
    note: str | None = None
    last_run_id: int | None = None
    last_run_status: str | None = None


class StepOutcome(Model):
    tool: str
    status: Outcome
    arguments: dict[str, Any] | None = None
    result: Any = None
    error: str | None = None


class Run(Model):
    run_id: int | None
    workflow_id: int
    status: Literal["running", "completed", "failed", "stopped", "dry-run"]
    reason: str | None = None
    started_at: datetime | None = None
    finished_at: datetime | None = None
    steps: list[StepOutcome]


class Probe(Model):
    name: str
    status: Literal["ok", "failing"]
    version: str | None = None
    tools: int | None = None
    milliseconds: int
    error: str | None = None


class Status(Model):
    healthy: bool
    store: str
    servers: list[Probe]


class Access(Model):
    user_id: str
    tool: str
    allowed: bool
    rule: str
    role: str | None


class AuditEntry(Model):
    at: datetime
    user_id: str
    tool: str
    allowed: bool
    rule: str | None = None
    arguments: dict[str, Any]
