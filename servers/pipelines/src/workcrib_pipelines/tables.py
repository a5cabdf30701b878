"""The pipelines server's tables, as the migrations leave them."""

import sqlalchemy as sa

from workcrib_core.store.columns import Instant, Text, id_column, reference, required
from workcrib_core.store.tables import projects

metadata = sa.MetaData()

gates = sa.Table(
    "pipelines_gates",
    metadata,
    id_column(),
    reference("project_id", projects),
    required("name", Text),
    required("key", Text),  # the name, casefolded
    required("checks", sa.JSON),
    required("archived", sa.Boolean),
    sa.Column("latest_id", sa.Integer),  # the latest evaluation of these checks
    sa.Index("pipelines_gate_names", "project_id", "key", unique=True),
)
evaluations = sa.Table(
    "pipelines_evaluations",
    metadata,
    id_column(),
    reference("gate_id", gates),
    required("passed", sa.Boolean),
    required("reason", Text),
    required("checks", sa.JSON),  # as they stood then, with their results
    sa.Column("label", Text),
    required("user_id", Text),
    required("at", Instant),
    sa.Index("pipelines_history", "gate_id", "id"),
)
measurements = sa.Table(
    "pipelines_measurements",
    metadata,
    reference("evaluation_id", evaluations, primary_key=True),
    sa.Column("metric", Text, primary_key=True),
    required("value", sa.Float),
)
