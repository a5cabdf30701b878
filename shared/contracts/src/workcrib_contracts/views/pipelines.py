"""Views of the pipelines server. Archived gates are left out. Runs of CI are not stored."""

from sqlalchemy import JSON, Boolean, Float, Integer, column, table

from workcrib_core.store.columns import Instant, Text

# A gate's resource is gate://{id}. Gates are few, so search them by name.
gates = table(
    "pipelines_gates_view",
    column("id", Integer),
    column("project_id", Integer),
    column("name", Text),
    column("checks", JSON),  # [{metric, operator, threshold}]
    # The latest evaluation of the present checks. All three are null before the first.
    column("passed", Boolean),
    column("reason", Text),  # why it failed, as in "coverage is 71.5, not >= 80"; "" if it passed
    column("evaluated_at", Instant),
)
evaluations = table(
    "pipelines_evaluations_view",
    column("id", Integer),
    column("gate_id", Integer),
    column("project_id", Integer),
    column("passed", Boolean),
    column("reason", Text),
    column("label", Text),  # what was judged, such as a version or a commit; may be null
    column("user_id", Text),
    column("at", Instant),
)
# Every metric that an evaluation knew, whether or not its gate checks it.
measurements = table(
    "pipelines_measurements_view",
    column("evaluation_id", Integer),
    column("gate_id", Integer),
    column("project_id", Integer),
    # From reports: coverage, branchCoverage and passRate (0 to 100), tests, passed, failed,
    # skipped, flaky and seconds. Any other name is the user's own.
    column("metric", Text),
    column("value", Float),
    column("at", Instant),
)
