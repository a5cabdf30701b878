"""generate-mock-data: making the rows, and handing them over."""

import json
from pathlib import Path
from typing import Any, NamedTuple, get_args

from workcrib_core import Call, UserError
from workcrib_testing.mock import schemas, tables, values, writing
from workcrib_testing.mock.values import GENERATORS, Values
from workcrib_testing.models import DataFormat, MockData

PREVIEW = 10


class Made(NamedTuple):
    tables: dict[str, list[Any]]  # in the order to load them
    asked: str | None  # None for a whole database
    seed: int
    for_sqlite: bool


def make(
    call: Call,
    schema: dict[str, Any] | None,
    database: Path | None,
    table: str | None,
    count: int,
    seed: int,
    locale: str,
) -> Made:
    source = Values(seed, locale)
    if database and schema is None:
        return Made(*tables.rows(call.files, database, table, count, source), seed, True)
    if database or schema is None:
        raise UserError("Give exactly one of jsonSchema and dbPath.")
    name = table or str(schema.get("title") or "mock_data")
    return Made({name: schemas.rows(schema, count, source)}, name, seed, False)


def deliver(
    call: Call, made: Made, format: DataFormat | None, output: Path | None, overwrite: bool
) -> MockData:
    suffix = output.suffix[1:].lower() if output else ""
    chosen = format or (suffix if suffix in get_args(DataFormat) else "json")
    text = _text(made, chosen) if output or chosen != "json" else None
    shown = {name: rows[:PREVIEW] if text else rows for name, rows in made.tables.items()}
    shown = json.loads(writing.as_json(shown))
    notes = []
    if text and any(rows[PREVIEW:] for rows in made.tables.values()):
        notes.append(f"rows shows the first {PREVIEW}; {'the file' if output else 'text'} has all.")
    if made.asked and len(shown) > 1:
        notes.append(f"{made.asked} needs rows in other tables, so load those in parents with it.")
    if output and text:
        call.files.write(output, text, overwrite=overwrite)
    return MockData(
        seed=made.seed,
        count=sum(map(len, made.tables.values())),
        rows=shown.pop(made.asked) if made.asked else shown,
        parents=shown if made.asked and shown else None,
        text=None if output else text,
        written=call.files.shown(output) if output else None,
        notes=notes or None,
    )


def _text(made: Made, format: str) -> str:
    if format == "sql":
        return writing.as_sql(made.tables, sqlite=made.for_sqlite)
    first, *others = made.tables.values()
    if format == "json":
        return writing.as_json_file(made.tables if others or not made.asked else first)
    if others:
        raise UserError(
            f"The rows span {len(made.tables)} tables, and CSV holds one. Use format sql or json, "
            "or give a tableName whose parent tables have rows."
        )
    return writing.as_csv(first)


def examples() -> list[tuple[str, str | None, str]]:
    source = Values(0, "en_US")
    return [(name, endings, make(source)) for name, (endings, make) in GENERATORS.items()]


def locales() -> list[str]:
    return values.locales()
