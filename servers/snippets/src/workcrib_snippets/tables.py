"""The snippets server's tables, as the migrations leave them."""

import sqlalchemy as sa

from workcrib_core.store.columns import Instant, Text, id_column, reference, required

metadata = sa.MetaData()

snippets = sa.Table(
    "snippets_snippets",
    metadata,
    id_column(),
    required("version", sa.Integer),  # the latest
    required("deleted", sa.Boolean),
    required("code_digest", Text, index=True),
    required("title_digest", Text, index=True),  # of the title and the languages
    required("digest", Text),  # of all that the latest version holds
    sa.Column("imported_digest", Text, index=True),  # of what the last import said
    sa.Column("imported_from", Text),  # the file's name
    required("created_at", Instant),
    sa.Index("snippets_live", "deleted", "id"),
)
versions = sa.Table(
    "snippets_versions",
    metadata,
    reference("snippet_id", "snippets_snippets", primary_key=True),
    sa.Column("version", sa.Integer, primary_key=True),
    required("title", Text),
    required("language", Text),
    required("description", Text),
    required("tags", sa.JSON),
    required("syntax", Text),
    required("extras", sa.JSON),
    required("user_id", Text),
    required("saved_at", Instant),
    required("code", Text),
)
# The tags and languages of the latest versions that are not deleted.
labels = sa.Table(
    "snippets_labels",
    metadata,
    sa.Column("kind", Text, primary_key=True),
    sa.Column("key", Text, primary_key=True),
    reference("snippet_id", "snippets_snippets", primary_key=True, index=True),
    required("label", Text),
    sqlite_with_rowid=False,
)
