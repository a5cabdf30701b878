"""A user's database: opening a SQLite file read-only, and reading the schema of any engine.

with open_sqlite(call.files, path) as db:
    table = read_schema(db).table("orders")
"""

import sqlite3
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine.reflection import ObjectKind

from workcrib_core.errors import NotFoundError, UserError, did_you_mean, listed, shortened
from workcrib_core.files import Files


@dataclass(frozen=True)
class Column:
    name: str
    declared: str  # such as `NVARCHAR(40)`; "" where SQLite was given no type
    type: sa.types.TypeEngine[Any]
    nullable: bool
    default: str | None  # as SQL
    generated: bool  # computed from other columns, so it takes no value


@dataclass(frozen=True)
class ForeignKey:
    columns: tuple[str, ...]
    table: str  # SQLite lets it name a table that does not exist
    references: tuple[str, ...]
    on_delete: str | None = None


@dataclass(frozen=True)
class Index:
    name: str
    columns: tuple[str | None, ...]  # None stands for an expression
    unique: bool
    partial: bool


@dataclass(frozen=True)
class Table:
    name: str  # `schema.name` outside the default schema
    is_view: bool
    columns: list[Column]
    primary_key: tuple[str, ...]
    foreign_keys: list[ForeignKey]
    indexes: list[Index]  # with those behind UNIQUE constraints
    checks: list[tuple[str | None, str]]  # each one's name and SQL


@dataclass
class Schema:
    tables: dict[str, Table] = field(default_factory=dict)  # with views, by name
    unreadable: dict[str, str] = field(default_factory=dict)  # such as a broken view, and why

    def find(self, name: str) -> Table | None:
        """By its exact name, or else without regard to case."""
        alike = (table for key, table in self.tables.items() if key.lower() == name.lower())
        return self.tables.get(name) or next(alike, None)

    def table(self, name: str) -> Table:
        if found := self.find(name):
            return found
        if name in self.unreadable:
            raise UserError(f"Cannot read {name}: {self.unreadable[name]}.")
        cure = did_you_mean(name, self.tables) or f" It has {listed(self.tables) or 'no tables'}."
        raise NotFoundError(f"The database has no table {shortened(name)}.{cure}")


@contextmanager
def open_sqlite(files: Files, given: str | Path) -> Iterator[sa.Connection]:
    """A connection that can change nothing and reach no other file.

    `files` refuses a missing file, and Workcrib's own store.
    """
    path = files.file(given)

    def connect() -> sqlite3.Connection:
        db = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)
        db.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # stops VACUUM INTO as well
        db.text_factory = lambda data: data.decode(errors="replace")
        return db

    try:
        db = sa.create_engine("sqlite://", creator=connect, poolclass=sa.NullPool).connect()
    except sa.exc.DBAPIError as error:
        raise _unreadable(path, error) from None
    with db:
        try:
            db.exec_driver_sql("PRAGMA query_only = ON")
            db.exec_driver_sql("SELECT count(*) FROM sqlite_master").close()
        except sa.exc.DBAPIError as error:
            raise _unreadable(path, error) from None
        yield db


def _unreadable(path: Path, error: sa.exc.DBAPIError) -> UserError:
    return UserError(
        f"Cannot read {path.name} as SQLite: {error.orig}. "
        "Give a database file that is not encrypted, damaged or locked."
    )


def read_schema(db: sa.Connection) -> Schema:
    """Every table and view that `db` can see, in all its schemas but the system's."""
    inspector = sa.inspect(db)
    schema = Schema()
    with warnings.catch_warnings():
        # Reflection warns of each type that it does not know.
        warnings.simplefilter("ignore", sa.exc.SAWarning)
        if db.dialect.name == "sqlite":
            _read_sqlite(db, inspector, schema)
        else:
            for name in sorted(set(inspector.get_schema_names()) - {"information_schema"}):
                place = None if name == inspector.default_schema_name else name
                schema.tables |= {table.name: table for table in _reflect(inspector, place)}
    for table in schema.tables.values():
        table.foreign_keys[:] = [_resolved(key, schema) for key in table.foreign_keys]
    return schema


def _reflect(inspector: sa.Inspector, place: str | None, only: str | None = None) -> list[Table]:
    scope: dict[str, Any] = {"schema": place, "kind": ObjectKind.ANY}
    scope["filter_names"] = [only] if only is not None else None
    plain = set(inspector.get_table_names(place))
    keys = inspector.get_multi_pk_constraint(**scope)
    foreign = inspector.get_multi_foreign_keys(**scope)
    indexes = inspector.get_multi_indexes(**scope)
    checks = inspector.get_multi_check_constraints(**scope)
    return [
        Table(
            _qualified(*key),
            key[1] not in plain,
            [_column(each, inspector.dialect) for each in columns],
            tuple(keys[key]["constrained_columns"]),
            [
                ForeignKey(
                    tuple(each["constrained_columns"]),
                    _qualified(each["referred_schema"], each["referred_table"]),
                    tuple(each["referred_columns"]),
                    each.get("options", {}).get("ondelete"),
                )
                for each in foreign[key]
            ],
            [
                Index(
                    each["name"] or "",
                    tuple(each["column_names"]),
                    bool(each["unique"]),
                    any(option.endswith("_where") for option in each.get("dialect_options", ())),
                )
                for each in indexes[key]
            ],
            [(each["name"], each["sqltext"]) for each in checks[key]],
        )
        for key, columns in sorted(inspector.get_multi_columns(**scope).items())
    ]


def _qualified(place: str | None, name: str) -> str:
    return f"{place}.{name}" if place else name


def _column(found: sa.engine.interfaces.ReflectedColumn, dialect: sa.Dialect) -> Column:
    kind = found["type"]
    declared = "" if isinstance(kind, sa.types.NullType) else kind.compile(dialect)
    return Column(
        found["name"], declared, kind, found["nullable"], found["default"], "computed" in found
    )


def _read_sqlite(db: sa.Connection, inspector: sa.Inspector, schema: Schema) -> None:
    """Table by table, since one can be broken. Reflection leaves out the types as they were
    written, and the indexes on expressions or behind UNIQUE, so those come from pragmas."""

    def pragma(fields: str, name: str, of: str) -> list[Any]:
        return list(db.exec_driver_sql(f"SELECT {fields} FROM pragma_{name}(?)", (of,)))

    for name in sorted([*inspector.get_table_names(), *inspector.get_view_names()]):
        try:
            declared = dict(pragma("name, type", "table_xinfo", name))
            [table] = _reflect(inspector, None, name)
        except sa.exc.DBAPIError as error:
            schema.unreadable[name] = str(error.orig)
            continue
        indexes = [
            Index(index, tuple(n for (n,) in pragma("name", "index_info", index)), *map(bool, how))
            for index, origin, *how in pragma('name, origin, "unique", partial', "index_list", name)
            if origin != "pk"
        ]
        columns = [replace(each, declared=declared[each.name]) for each in table.columns]
        schema.tables[name] = replace(table, columns=columns, indexes=indexes[::-1])


def _resolved(key: ForeignKey, schema: Schema) -> ForeignKey:
    """SQLite keeps a reference as it was written: in any letter case, or without its columns."""
    if not (parent := schema.find(key.table)):
        return key
    names = {each.name.lower(): each.name for each in parent.columns}
    names |= {each.name: each.name for each in parent.columns}
    references = tuple(names.get(name) or names.get(name.lower(), name) for name in key.references)
    return replace(key, table=parent.name, references=references or parent.primary_key)
