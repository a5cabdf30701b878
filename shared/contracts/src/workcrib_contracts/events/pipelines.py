"""Events of the pipelines server."""

from workcrib_core import Event


class _OfGate(Event):
    id: int
    name: str


class GateDefined(_OfGate):
    """A quality gate was made, or its checks were changed."""

    type = "gate.defined"
    summary = "Gate {name} was defined"


class GateArchived(_OfGate):
    """A quality gate was removed."""

    type = "gate.archived"
    summary = "Gate {name} was archived"


class GatePassed(_OfGate):
    """An evaluation met every check of its gate."""

    type = "gate.passed"
    summary = "Gate {name} passed"
    evaluation_id: int
    label: str | None  # what was judged, such as a version or a commit


class GateFailed(GatePassed):
    """An evaluation missed a check of its gate, or lacked one of its metrics."""

    type = "gate.failed"
    summary = "Gate {name} failed: {reason}"
    failed_metrics: list[str]
    reason: str


class PipelineControlled(Event):
    """A run on GitHub or GitLab was rerun or cancelled."""

    type = "pipeline.controlled"
    summary = "Run {run_id} of {repo}: {action} was requested"
    repo: str
    run_id: int
    action: str  # rerun, rerun-failed or cancel
