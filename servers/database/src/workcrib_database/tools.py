"""The database server's tools."""

from typing import Annotated

from pydantic import Field

from workcrib_core import Call
from workcrib_core.fields import File, Name, OutputPath, Overwrite, Prose
from workcrib_core.pages import Paging
from workcrib_database import advice, connections, describing, diagram, rows, server
from workcrib_database.models import Detail, Diagram, Rows, Suggestions, TableDetail, Tables

DbPath = Annotated[File, "A SQLite file"]
Connection = Annotated[Name, "Or a configured database's name"]

_SECONDS = 120  # behind the setting query_seconds, for what an engine cannot interrupt


@server.reads(worker=_SECONDS, more="describe-table gives one table.")
def explore_schema(
    call: Call,
    paging: Paging,
    db_path: DbPath | None = None,
    connection: Connection | None = None,
    keyword: Annotated[Name, "Part of a table's or column's name"] | None = None,
) -> Tables:
    """List the tables and views of a SQLite or PostgreSQL database. Returns each one's columns,
    primary key and references. Use it before writing a query."""
    with connections.open_database(call, db_path, connection) as db:
        return describing.overview(db, paging, keyword)


@server.reads(worker=_SECONDS, whole=True, more="run-query can read the catalog in pages.")
def describe_table(
    call: Call,
    table_name: Prose,
    db_path: DbPath | None = None,
    connection: Connection | None = None,
) -> TableDetail:
    """Describe one table or view. Returns its columns with types, keys, indexes, checks, row
    count, and references in and out. Use it to learn a table before querying or changing it."""
    with connections.open_database(call, db_path, connection) as db:
        return describing.detail(db, table_name, count=True)


@server.reads(worker=_SECONDS, whole=True, more="Give tables, or outputFilePath.")
def generate_erd(
    call: Call,
    db_path: DbPath | None = None,
    connection: Connection | None = None,
    tables: list[Prose] | None = None,
    columns: Detail | None = None,
    output_file_path: OutputPath | None = None,
    overwrite: Overwrite = False,
) -> Diagram:
    """Draw the tables of a database, or some of them, with their relationships. Returns a Mermaid
    erDiagram. Use it to show or document a schema."""
    with connections.open_database(call, db_path, connection) as db:
        named = {t.name: t for t in (describing.table_named(db, name) for name in tables or ())}
        usual = [t for t in db.schema.tables.values() if not t.is_view and t.kind != "partition"]
    drawn = diagram.draw(list(named.values()) or usual, columns)
    if output_file_path and (text := drawn.mermaid):
        if output_file_path.suffix.lower() == ".md":
            text = f"```mermaid\n{text}```\n"
        drawn.file = call.files.shown(call.files.write(output_file_path, text, overwrite=overwrite))
        drawn.mermaid = None
    return drawn


@server.reads(worker=_SECONDS)
def suggest_indexes(
    call: Call,
    paging: Paging,
    db_path: DbPath | None = None,
    connection: Connection | None = None,
    queries: Annotated[list[Prose], Field(max_length=20)] | None = None,
) -> Suggestions:
    """Find unindexed foreign keys, redundant indexes, and indexes that help given queries, tried
    on a copy. Returns statements with reasons, and each query's plan before and after. Use it
    when a query is slow."""
    with connections.open_database(call, db_path, connection) as db:
        return advice.suggest(db, queries or (), paging)


@server.reads(worker=_SECONDS, more="Select fewer columns, or part of a value with substr().")
def run_query(
    call: Call,
    sql: Prose,
    paging: Paging,
    db_path: DbPath | None = None,
    connection: Connection | None = None,
    explain: Annotated[bool, "Give the plan, and do not run it"] = False,
) -> Rows:
    """Run one read-only SQL query. Returns the columns and a page of rows, with secrets masked.
    Use it to answer a question from the data; add ORDER BY if you will page."""
    with connections.open_database(call, db_path, connection) as db:
        return rows.query(db, sql, paging, explain=explain)
