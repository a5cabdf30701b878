"""The steps that made the snippets tables. A released step never changes: add another."""

from typing import TYPE_CHECKING

import sqlalchemy as sa

from workcrib_core.store import search
from workcrib_core.store.columns import Instant, Text, id_column, reference, required

if TYPE_CHECKING:
    from alembic.operations import Operations


def first_tables(op: "Operations") -> None:
    op.create_table(
        "snippets_snippets",
        id_column(),
        required("version", sa.Integer),
        required("deleted", sa.Boolean),
        required("code_digest", Text, index=True),
        required("title_digest", Text, index=True),
        required("digest", Text),
        sa.Column("imported_digest", Text, index=True),
        sa.Column("imported_from", Text),
        required("created_at", Instant),
        sa.Index("snippets_live", "deleted", "id"),
    )
    op.create_table(
        "snippets_versions",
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
    op.create_table(
        "snippets_labels",
        sa.Column("kind", Text, primary_key=True),
        sa.Column("key", Text, primary_key=True),
        reference("snippet_id", "snippets_snippets", primary_key=True, index=True),
        required("label", Text),
        sqlite_with_rowid=False,
    )
    search.create_index(op, "snippets_search")


MIGRATIONS = [first_tables]

VIEWS = {
    "snippets_snippets_view": """
        SELECT s.id, s.version, v.title, v.language, v.description, v.tags, v.code, v.user_id,
            s.created_at, v.saved_at AS updated_at
        FROM snippets_snippets s
        JOIN snippets_versions v ON v.snippet_id = s.id AND v.version = s.version
        WHERE NOT s.deleted""",
}
