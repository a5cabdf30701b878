"""SQLite schemas of 50 and 500 tables, and queries on a table of 200,000 rows."""

import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.bench import Bench

ROWS = 200_000


def _build(path: Path, tables: int) -> None:
    columns = ", ".join(f"field_{n} TEXT" for n in range(8))
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("BEGIN")
        for n in range(tables):
            parent = f"parent INTEGER REFERENCES table_{n // 2} (id)"
            db.execute(f"CREATE TABLE table_{n} (id INTEGER PRIMARY KEY, {parent}, {columns})")
            db.execute(f"CREATE INDEX by_field_{n} ON table_{n} (field_0)")
        rows = ((n, n // 2, f"name {n}") for n in range(ROWS))
        db.executemany("INSERT INTO table_0 (id, parent, field_1) VALUES (?, ?, ?)", rows)


def run(bench: Bench) -> None:
    ours, peer = bench.ours("database"), bench.peer("db-schema-explorer")
    for tables, target in ((50, "50 ms"), (500, "linear")):
        _build(path := bench.folder / f"{tables}.db", tables)
        for tool, arguments in (
            ("explore-schema", {}),
            ("describe-table", {"tableName": "table_1"}),
            ("generate-erd", {}),
            ("suggest-indexes", {}),
        ):
            sides = filter(None, (ours, peer))
            calls = [partial(side.call, tool, dbPath=str(path), **arguments) for side in sides]
            bench.compare(f"`{tool}`, {tables} tables", *calls, target=target)
        sql = "SELECT * FROM table_1 a JOIN table_0 b ON b.parent = a.id WHERE a.field_1 = 'x'"
        tune = partial(ours.call, "suggest-indexes", dbPath=str(path), queries=[sql])
        bench.compare(f"`suggest-indexes` for a join, {tables} tables", tune, target=target)
        query = partial(ours.call, "run-query", dbPath=str(path), sql="SELECT * FROM table_0")
        bench.compare(f"`run-query`, {ROWS:,} rows, {tables} tables", query, target=target)
