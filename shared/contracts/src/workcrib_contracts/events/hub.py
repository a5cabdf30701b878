"""Events of the hub."""

from workcrib_core import Event


class WorkflowCreated(Event):
    """A workflow was created."""

    type = "workflow.created"
    summary = "Workflow {name} was created"
    id: int
    name: str


class WorkflowToggled(Event):
    """A workflow was switched on or off, approved or archived."""

    type = "workflow.toggled"
    summary = "Workflow {name} is {state}"
    id: int
    name: str
    state: str


class WorkflowFailed(Event):
    """A step of a workflow failed, or its outcome is unknown."""

    type = "workflow.failed"
    summary = "Run {run_id} of workflow {name} failed at {tool}"
    id: int
    name: str
    run_id: int
    tool: str
