"""The hub's tables, as the migrations leave them."""

import sqlalchemy as sa

from workcrib_core.store.columns import Instant, Text, id_column, reference, required
from workcrib_core.store.tables import projects

metadata = sa.MetaData()

workflows = sa.Table(
    "hub_workflows",
    metadata,
    id_column(),
    reference("project_id", projects),
    required("name", Text),
    required("trigger_event", Text),
    required("trigger_conditions", sa.JSON),
    required("steps", sa.JSON),
    *(required(name, sa.Boolean) for name in ("active", "approved", "archived", "personal")),
    required("created_by", Text),
    sa.Column("place", Text),  # the only installation that may run it, if it needs that machine
    sa.Column("folder", Text),  # its creator's workspace there
    required("seen_event_id", sa.Integer),
)
runs = sa.Table(
    "hub_runs",
    metadata,
    id_column(),
    reference("workflow_id", "hub_workflows", index=True),
    required("event", sa.JSON),
    required("chain", sa.JSON),  # the workflows that led to it, and its own last
    sa.Column("root_id", sa.Integer, index=True),  # the run that began the chain
    required("status", Text, index=True),
    sa.Column("reason", Text),
    required("position", sa.Integer),  # of the next step
    sa.Column("claimed_until", Instant),  # set while a step acts outside
    required("started_at", Instant),
    sa.Column("finished_at", Instant),
)
steps = sa.Table(
    "hub_steps",
    metadata,
    reference("run_id", "hub_runs", primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    required("status", Text),
    required("result", sa.JSON),
    sa.Column("error", Text),
)
# The run whose step emitted an event.
causes = sa.Table(
    "hub_causes",
    metadata,
    sa.Column("event_id", sa.Integer, primary_key=True, autoincrement=False),
    reference("run_id", "hub_runs"),
)
