import json
import sqlite3
from contextlib import closing

import psycopg
import pytest


class Scratch:
    """A scratch database, configured as the connection `shop`."""

    def __init__(self, crib, url=None):
        self.crib, self.url = crib, url
        self.path = crib.folder / "shop.db"
        self.engine = "postgresql" if url else "sqlite"
        crib.env["WORKCRIB_CONNECTIONS"] = json.dumps({"shop": url or str(self.path)})
        self.run("SELECT 1")

    def open(self):
        if self.url:
            return psycopg.connect(self.url, autocommit=True)
        return closing(sqlite3.connect(self.path, isolation_level=None))

    def run(self, script):
        with self.open() as db:
            db.execute(script.encode()) if self.url else db.executescript(script)

    def rows(self, sql):
        with self.open() as db:
            return db.execute(sql).fetchall()

    def call(self, tool, **arguments):
        return self.crib.call(tool, connection="shop", **arguments)

    def items(self, tool, **arguments):
        return self.crib.items(tool, connection="shop", **arguments)

    def query(self, sql):
        return self.call("run-query", sql=sql)["items"]

    def refusal(self, sql, **arguments):
        return self.crib.error("run-query", connection="shop", sql=sql, **arguments)


@pytest.fixture
def lite(crib):
    return Scratch(crib)


@pytest.fixture
def postgres(postgres_url, crib):
    return Scratch(crib, postgres_url)


@pytest.fixture(params=["lite", "postgres"])
def db(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def superuser(postgres):
    if postgres.rows("SHOW is_superuser") != [("on",)]:
        pytest.skip("WORKCRIB_TEST_POSTGRES_URL does not name a superuser")
    return postgres
