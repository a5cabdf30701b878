"""The steps that made the core's tables. A released step never changes: add another."""

from typing import TYPE_CHECKING

import sqlalchemy as sa

from workcrib_core.store.columns import Instant, Text, id_column, reference, required

if TYPE_CHECKING:
    from alembic.operations import Operations


def first_tables(op: "Operations") -> None:
    op.create_table(
        "projects", id_column(), required("name", Text), required("key", Text, unique=True)
    )
    op.create_table(
        "events",
        id_column(),
        required("type", Text),
        reference("project_id", "projects", nullable=True),
        required("user_id", Text),
        required("at", Instant),
        required("summary", Text),
        required("payload", sa.JSON),
        sa.Index("events_by_type", "type", "id"),
        sa.Index("events_by_time", "at"),
    )
    op.create_table(
        "cursors", sa.Column("owner", Text, primary_key=True), required("event_id", sa.Integer)
    )
    op.create_table(
        "accounts",
        sa.Column("key", Text, primary_key=True),
        required("user_id", Text),
        required("role", Text),
    )
    op.create_table(
        "tokens",
        id_column(),
        required("account", Text, sa.ForeignKey("accounts.key")),
        required("digest", Text, unique=True),
        required("created_at", Instant),
        sa.Column("revoked_at", Instant),
    )
    op.create_table(
        "rules",
        sa.Column("subject", Text, primary_key=True),
        sa.Column("pattern", Text, primary_key=True),
        required("allow", sa.Boolean),
    )
    op.create_table(
        "audit",
        id_column(),
        required("at", Instant),
        required("user_id", Text),
        required("tool", Text),
        required("allowed", sa.Boolean),
        sa.Column("rule", Text),
        required("arguments", sa.JSON),
    )


MIGRATIONS = [first_tables]
