"""Tools for workflows."""

from typing import Annotated, Any

from pydantic import Field

from workcrib_core import Call, Page, Paging
from workcrib_core.fields import Id, Name, Title
from workcrib_hub import background, runs, server, workflows
from workcrib_hub.models import Run, Step, Workflow


@server.writes
def create_workflow(
    call: Call,
    name: Title,
    trigger_event: Annotated[Name, "From events://catalog, such as budget.exceeded"],
    steps: Annotated[
        list[Step],
        Field(min_length=1, max_length=20),
        "Arguments may hold {{event.FIELD}}, or {{steps.1.FIELD}} from the first step's result",
    ],
    trigger_conditions: Annotated[
        dict[str, Any],
        'Event fields: a value, a list of values, or {"gte": 5}; also gt, lt, lte, not, contains',
    ]
    | None = None,
) -> Workflow:
    """Create a workflow that calls tools in turn whenever an event matches. Returns it with its
    id. Use it to automate: when this happens, do that.
    """
    return workflows.create(call, name, trigger_event, trigger_conditions or {}, steps)


@server.reads
def list_workflows(
    call: Call, paging: Paging, active: bool | None = None, archived: bool = False
) -> Page[Workflow]:
    """List the project's workflows, or only the active ones. Returns a page, each with its last
    run. Use it to see what is automated, or to find a run's id.
    """
    return workflows.page(call, active, archived, paging)


@server.writes(idempotent=True)
def toggle_workflow(call: Call, workflow_id: Id, active: bool, archived: bool = False) -> Workflow:
    """Switch a workflow on or off by its id. Returns it. Use it to pause, resume or archive one."""
    return workflows.toggle(call, workflow_id, active, archived)


@server.writes(destructive=True, network=True, more="The steps' own tools show the rest.")
def trigger_workflow(
    call: Call,
    workflow_id: Id,
    payload: Annotated[dict[str, Any], "The event's fields"] | None = None,
    dry_run: bool = False,
) -> Run:
    """Run a workflow now with a made-up event, whatever its conditions. Returns each step's
    outcome. Use it to try one out; dryRun only fills in the arguments.
    """
    if dry_run:
        return runs.rehearse(call, workflow_id, payload or {})
    # Each step is a transaction of its own, so the run is committed before they start.
    with Call(call.context, writes=True) as first:
        first.project_name = call.project_name
        run_id = runs.start_by_hand(first, workflow_id, payload or {})
    background.keep_up(call.context, briefly=False, run_id=run_id)
    return runs.described(call, run_id)


@server.reads(more="The steps' own tools show the rest.")
def get_workflow_run(call: Call, run_id: Id) -> Run:
    """Get a run of a workflow by its id. Returns each step's outcome, with its result or error.

    Use it to see what a workflow did, or why it failed.
    """
    return runs.described(call, run_id)
