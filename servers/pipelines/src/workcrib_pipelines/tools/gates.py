"""Tools for quality gates."""

from functools import partial
from typing import Annotated

from pydantic import Field

from workcrib_core import Call, Page, Paging
from workcrib_core.fields import File, FileOrFolder, Id, Name
from workcrib_pipelines import checking, gates, measuring, server
from workcrib_pipelines.models import Check, Evaluation, Gate


@server.writes(project=True, destructive=True, idempotent=True)
def define_gate(
    call: Call,
    name: Name,
    checks: Annotated[list[Check], Field(min_length=1, max_length=30)] | None = None,
    archived: bool = False,
) -> Gate:
    """Define a quality gate, or change the one of that name. Returns it with its id. Use it to
    set what a build must meet. Reports give coverage, branchCoverage, passRate (0-100), tests,
    failed, skipped, flaky and seconds.
    """
    return gates.define(call, name, checks, archived)


@server.writes(project=True)
def evaluate_gate(
    call: Call,
    gate_id: Id,
    metrics: dict[str, float] | None = None,
    junit_path: FileOrFolder | None = None,
    coverage_path: File | None = None,
    label: Annotated[Name, "What is judged, such as a version"] | None = None,
) -> Evaluation:
    """Judge metrics, JUnit XML and a coverage report by a gate, and record it. Returns whether
    each check passed; a missing metric fails. Use it before a merge or a release.
    """
    measured: dict[str, float] = {}
    if junit_path or coverage_path:
        measured = call.work(partial(measuring.of_reports, junit_path, coverage_path))
    return gates.evaluate(call, gate_id, checking.combined(measured, metrics or {}), label)


@server.reads(project=True)
def list_gates(
    call: Call, paging: Paging, gate_id: Id | None = None, archived: bool = False
) -> Page[Gate | Evaluation]:
    """List the quality gates with their latest verdicts, or with gateId one gate's history.
    Returns a page. Use it to find a gate's id or see its trend.
    """
    if gate_id:
        return Page(**dict(gates.history(call, gate_id, paging)))
    return Page(**dict(gates.page(call, archived, paging)))
