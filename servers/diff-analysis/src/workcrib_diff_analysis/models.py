"""The results of the diff-analysis server."""

from typing import Literal

from workcrib_core import Model
from workcrib_core.models import Finding, Severity
from workcrib_core.pages import Page

Topic = Literal["security", "correctness", "leftovers", "performance", "style", "change"]
Outcome = Literal["slower", "faster", "noise", "inconclusive", "added", "removed"]


class Stats(Model):
    files: int
    additions: int
    deletions: int


class ChangedFile(Model):
    file: str
    old_file: str | None = None
    status: str
    additions: int
    deletions: int
    findings: int


class Skipped(Model):
    file: str
    reason: str


class Findings(Page[Finding]):
    suppressed: int | None = None
    notes: list[str] | None = None


class Review(Findings):
    stats: Stats
    by_severity: dict[str, int]
    riskiest_files: list[ChangedFile]
    not_analyzed: list[Skipped]


class Function(Model):
    name: str
    line: int
    cyclomatic: int
    nesting: int
    length: int
    parameters: int


class Complexity(Page[Function]):
    notes: list[str] | None = None


class Hot(Model):
    name: str
    file: str | None = None
    line: int | None = None
    self_share: float
    total_share: float
    self_: float
    calls: int | None = None


class Profiled(Model):
    format: str
    unit: str
    total: float
    functions: int


class Bottlenecks(Findings):
    hot: list[Hot]
    profile: Profiled | None = None


class Compared(Model):
    name: str
    ratio: float | None
    interval: list[float] | None
    verdict: Outcome
    baseline_seconds: float | None = None
    candidate_seconds: float | None = None
    runs: list[int]


class Comparison(Page[Compared]):
    format: str
    by_verdict: dict[str, int]
    notes: list[str] | None = None


class RuleSummary(Model):
    id: str
    severity: Severity
    topic: Topic
    language: str
    title: str


class RuleDetail(RuleSummary):
    reason: str
    fix: str
    fires_on: str
    quiet_on: str


class Catalog(Model):
    rules: list[RuleSummary]
