"""The steps that made the gate tables. A released step never changes: add another."""

from typing import TYPE_CHECKING

import sqlalchemy as sa

from workcrib_core.store.columns import Instant, Text, id_column, reference, required

if TYPE_CHECKING:
    from alembic.operations import Operations


def first_tables(op: "Operations") -> None:
    op.create_table(
        "pipelines_gates",
        id_column(),
        reference("project_id", "projects"),
        required("name", Text),
        required("key", Text),
        required("checks", sa.JSON),
        required("archived", sa.Boolean),
        sa.Column("latest_id", sa.Integer),
        sa.Index("pipelines_gate_names", "project_id", "key", unique=True),
    )
    op.create_table(
        "pipelines_evaluations",
        id_column(),
        reference("gate_id", "pipelines_gates"),
        required("passed", sa.Boolean),
        required("reason", Text),
        required("checks", sa.JSON),
        sa.Column("label", Text),
        required("user_id", Text),
        required("at", Instant),
        sa.Index("pipelines_history", "gate_id", "id"),
    )
    op.create_table(
        "pipelines_measurements",
        reference("evaluation_id", "pipelines_evaluations", primary_key=True),
        sa.Column("metric", Text, primary_key=True),
        required("value", sa.Float),
    )


MIGRATIONS = [first_tables]

VIEWS = {
    "pipelines_gates_view": """
        SELECT g.id, g.project_id, g.name, g.checks, e.passed, e.reason, e.at AS evaluated_at
        FROM pipelines_gates g LEFT JOIN pipelines_evaluations e ON e.id = g.latest_id
        WHERE NOT g.archived""",
    "pipelines_evaluations_view": """
        SELECT e.id, e.gate_id, g.project_id, e.passed, e.reason, e.label, e.user_id, e.at
        FROM pipelines_evaluations e JOIN pipelines_gates g ON g.id = e.gate_id
        WHERE NOT g.archived""",
    "pipelines_measurements_view": """
        SELECT m.evaluation_id, e.gate_id, g.project_id, m.metric, m.value, e.at
        FROM pipelines_measurements m JOIN pipelines_evaluations e ON e.id = m.evaluation_id
            JOIN pipelines_gates g ON g.id = e.gate_id
        WHERE NOT g.archived""",
}
