"""The core's own tables. Any server may read them."""

import sqlalchemy as sa

from workcrib_core.store.columns import Instant, Text, id_column, reference, required

metadata = sa.MetaData()

versions = sa.Table(
    "versions",
    metadata,
    sa.Column("owner", Text, primary_key=True),
    required("version", sa.Integer),
)
projects = sa.Table(
    "projects", metadata, id_column(), required("name", Text), required("key", Text, unique=True)
)
events = sa.Table(
    "events",
    metadata,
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
# The last event that each follower of the log has dealt with.
cursors = sa.Table(
    "cursors",
    metadata,
    sa.Column("owner", Text, primary_key=True),
    required("event_id", sa.Integer),
)
accounts = sa.Table(
    "accounts",
    metadata,
    sa.Column("key", Text, primary_key=True),
    required("user_id", Text),
    required("role", Text),
)
tokens = sa.Table(
    "tokens",
    metadata,
    id_column(),
    required("account", Text, sa.ForeignKey("accounts.key")),
    required("digest", Text, unique=True),
    required("created_at", Instant),
    sa.Column("revoked_at", Instant),
)
rules = sa.Table(
    "rules",
    metadata,
    sa.Column("subject", Text, primary_key=True),
    sa.Column("pattern", Text, primary_key=True),
    required("allow", sa.Boolean),
)
audit = sa.Table(
    "audit",
    metadata,
    id_column(),
    required("at", Instant),
    required("user_id", Text),
    required("tool", Text),
    required("allowed", sa.Boolean),
    sa.Column("rule", Text),
    required("arguments", sa.JSON),
)
