"""The testing server's results."""

from typing import Any, Literal

from workcrib_core import Model, Page
from workcrib_core.fields import Rounded

Framework = Literal["pytest", "unittest", "vitest", "jest", "node:test"]
DataFormat = Literal["json", "csv", "sql"]


class OpenCase(Model):
    function: str
    call: str
    line: int
    why: str


class Skipped(Model):
    function: str
    why: str


class GeneratedTests(Model):
    framework: Framework
    tests: int
    code: str
    save_as: str | None = None
    written: str | None = None
    needs_expectation: list[OpenCase]
    not_analyzed: list[Skipped]
    notes: list[str] | None = None


class Reached(Model):
    """In per cent."""

    lines: Rounded
    branches: Rounded
    missing_lines: str


class Crash(Model):
    call: str
    raises: str


class RecordedTests(Model):
    tests: int
    coverage: Reached
    code: str
    save_as: str | None = None
    written: str | None = None
    python: str
    crashes: list[Crash]
    dropped: list[Skipped]
    notes: list[str]


class EdgeCase(Model):
    function: str
    input: str
    why: str
    line: int


class EdgeCases(Page[EdgeCase]):
    functions: int


class Gap(Model):
    file: str
    covered: int
    coverable: int
    uncovered_lines: str | None = None


class Share(Model):
    covered: int
    coverable: int
    percent: Rounded | None


class Changed(Share):
    not_in_report: list[str]


class Coverage(Page[Gap]):
    format: str
    unit: str
    files: int
    covered: int
    coverable: int
    percent: Rounded | None
    branches: Share | None = None
    changed: Changed | None = None


class MockData(Model):
    seed: int
    count: int
    rows: list[Any] | dict[str, list[Any]]
    parents: dict[str, list[Any]] | None = None
    text: str | None = None
    written: str | None = None
    notes: list[str] | None = None
