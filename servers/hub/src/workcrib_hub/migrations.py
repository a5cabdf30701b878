"""The steps that made the hub's tables. A released step never changes: add another."""

from typing import TYPE_CHECKING

import sqlalchemy as sa

from workcrib_core.store.columns import Instant, Text, id_column, reference, required

if TYPE_CHECKING:
    from alembic.operations import Operations


def first_tables(op: "Operations") -> None:
    op.create_table(
        "hub_workflows",
        id_column(),
        reference("project_id", "projects"),
        required("name", Text),
        required("trigger_event", Text),
        required("trigger_conditions", sa.JSON),
        required("steps", sa.JSON),
        *(required(name, sa.Boolean) for name in ("active", "approved", "archived", "personal")),
        required("created_by", Text),
        sa.Column("place", Text),
        sa.Column("folder", Text),
        required("seen_event_id", sa.Integer),
    )
    op.create_table(
        "hub_runs",
        id_column(),
        reference("workflow_id", "hub_workflows", index=True),
        required("event", sa.JSON),
        required("chain", sa.JSON),
        sa.Column("root_id", sa.Integer, index=True),
        required("status", Text, index=True),
        sa.Column("reason", Text),
        required("position", sa.Integer),
        sa.Column("claimed_until", Instant),
        required("started_at", Instant),
        sa.Column("finished_at", Instant),
    )
    op.create_table(
        "hub_steps",
        reference("run_id", "hub_runs", primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        required("status", Text),
        required("result", sa.JSON),
        sa.Column("error", Text),
    )
    op.create_table(
        "hub_causes",
        sa.Column("event_id", sa.Integer, primary_key=True, autoincrement=False),
        reference("run_id", "hub_runs"),
    )


MIGRATIONS = [first_tables]
