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
