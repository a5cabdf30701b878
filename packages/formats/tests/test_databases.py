import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa

from workcrib_core import UserError
from workcrib_core.files import Files
from workcrib_formats.databases import ForeignKey, open_sqlite, read_schema

SHOP = [
    "CREATE TABLE people (id INTEGER PRIMARY KEY, email VARCHAR(40) NOT NULL UNIQUE)",
    """CREATE TABLE orders (id INTEGER PRIMARY KEY, buyer INTEGER REFERENCES PEOPLE, note TEXT,
       units INTEGER CONSTRAINT some_units CHECK (units > 0),
       twice INTEGER GENERATED ALWAYS AS (units * 2) STORED)""",
    "CREATE INDEX by_note ON orders (lower(note)) WHERE units > 1",
    "CREATE VIEW buyers AS SELECT buyer FROM orders",
]


@pytest.fixture
def files(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop #1.db")) as db:
        db.executescript(";".join([*SHOP, "CREATE VIEW broken AS SELECT * FROM gone"]))
    return Files(tmp_path, [tmp_path], tmp_path / "home")


def check_shop(schema):
    people, orders = schema.table("People"), schema.table("orders")
    assert [(each.name, each.declared) for each in people.columns] == [
        ("id", "INTEGER"),
        ("email", "VARCHAR(40)"),
    ]
    assert [(each.columns, each.unique) for each in people.indexes] == [(("email",), True)]
    assert orders.foreign_keys == [ForeignKey(("buyer",), "people", ("id",))]
    assert [(each.columns, each.partial) for each in orders.indexes] == [((None,), True)]
    assert [(each.keys, each.where) for each in orders.indexes] == [(("lower(note)",), "units > 1")]
    assert orders.checks == [("some_units", "units > 0")]
    assert [each.name for each in orders.columns if each.generated] == ["twice"]
    assert [name for name, table in schema.tables.items() if table.is_view] == ["buyers"]


def test_a_sqlite_schema_is_read_around_a_broken_view(files):
    with open_sqlite(files, "shop #1.db") as db:
        schema = read_schema(db)
    check_shop(schema)
    assert list(schema.unreadable) == ["broken"]
    with pytest.raises(UserError, match="Did you mean orders"):
        schema.table("order")


def test_a_store_is_refused_under_any_name(crib):
    (crib.folder / "plain.db").hardlink_to(crib.context.home / "workcrib.db")
    files = Files(crib.folder, [crib.folder], crib.context.home)
    with pytest.raises(UserError, match="own store"), open_sqlite(files, "plain.db"):
        pass


@pytest.mark.parametrize("sql", ["DELETE FROM people", "ATTACH '{}' AS b", "VACUUM INTO '{}'"])
def test_the_connection_writes_nothing(files, tmp_path, sql):
    with open_sqlite(files, "shop #1.db") as db, pytest.raises(sa.exc.OperationalError):
        db.exec_driver_sql(sql.format(tmp_path / "other.db"))
    assert not (tmp_path / "other.db").exists()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gone.db", "does not exist"),
        ("a.txt", "not a database"),
        ("home/workcrib.db", "own folder"),
    ],
)
def test_what_is_no_database_of_the_users_is_refused(files, tmp_path, name, cause):
    (tmp_path / "a.txt").write_text("plain words\n" * 20)
    with pytest.raises(UserError, match=cause), open_sqlite(files, name):
        pass
    assert not (tmp_path / "gone.db").exists()
