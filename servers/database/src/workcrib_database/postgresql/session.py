"""The one way by which a caller's SQL reaches PostgreSQL."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg import pq
from psycopg.pq.abc import PGresult

from workcrib_core.errors import UserError
from workcrib_database.engine import not_a_read
from workcrib_database.postgresql import reach

_FIRST_WITH_READER_ROLE = 140000
_SETTINGS = {
    "lock_timeout": "2s",
    "standard_conforming_strings": "on",
    "cursor_tuple_fraction": "1",
    "bytea_output": "hex",
    "DateStyle": "ISO",
    "jit": "off",
}


class Session:
    def __init__(self, db: psycopg.Connection[Any], seconds: float) -> None:
        self.db, self.seconds = db, seconds
        self.superuser = db.info.parameter_status("is_superuser") == "on"
        self._checked: set[str] = set()
        self.begin(read_only=True)

    def begin(self, *, read_only: bool) -> None:
        """Undo the transaction and start another. Its settings are local, as a pooler needs."""
        self.db.rollback()
        self.db.read_only = read_only
        settings = _SETTINGS | {"statement_timeout": f"{self.seconds * 1000:.0f}"}
        statements = (f"SET LOCAL {name} = '{value}'" for name, value in settings.items())
        self.db.execute(";".join(statements).encode())

    @contextmanager
    def confined(self) -> Iterator[None]:
        """Read-only, without a superuser's rights, and undone at the end."""
        with self.db.transaction(force_rollback=True):
            self.db.execute("SET LOCAL transaction_read_only = on")
            if self.superuser:
                if self.db.info.server_version < _FIRST_WITH_READER_ROLE:
                    raise UserError(
                        "Before PostgreSQL 14, a superuser's rights cannot be laid down. "
                        "Give this connection an ordinary role."
                    )
                # The role's own schema stays in the path. Row security would now hide rows
                # without a word, and switching it off makes that an error.
                self.db.execute(
                    "SELECT set_config('search_path', array_to_string(ARRAY("
                    "SELECT quote_ident(s) FROM unnest(current_schemas(true)) s), ','), true);"
                    "SET LOCAL row_security = off; SET LOCAL ROLE pg_read_all_data"
                )
            yield

    def send(self, statement: str) -> PGresult:
        """The extended protocol takes one statement only, and leaves `%` alone."""
        return _succeeded(self.db.pgconn.exec_params(statement.encode(), None))

    def check(self, sql: str) -> None:
        """Raise unless `sql` is one query that stays inside the database. Nothing of it runs."""
        if sql in self._checked:
            return
        if re.search(r'u&"', sql, re.IGNORECASE):
            raise not_a_read('a name written as U&"…" cannot be checked')
        self._parse(sql)
        for suspect in reach.suspects(self.db, sql):
            # If the query still makes sense with the word misspelt, the word names nothing.
            misspelt, mark = sql, f"x{secrets.token_hex(4)}"
            for start in reversed(suspect.starts):
                misspelt = misspelt[:start] + mark + misspelt[start:]
            try:
                self._parse(misspelt)
            except psycopg.Error:
                raise not_a_read(suspect.reason) from None
        self._checked.add(sql)

    def _parse(self, sql: str) -> None:
        # A cursor takes only a query: no COPY, no SELECT INTO, no WITH that writes.
        _succeeded(self.db.pgconn.prepare(b"", declaration(sql).encode()))

    def explain(self, sql: str) -> list[str]:
        """The plan, without running the query. Parameters such as $1 may stay open."""
        with self.confined():
            self.check(sql)
            name = f"plan_{secrets.token_hex(4)}"
            _succeeded(self.db.pgconn.prepare(name.encode(), sql.encode()))
            count = self.db.pgconn.describe_prepared(name.encode()).nparams
            values = f"({', '.join(['NULL'] * count)})" if count else ""
            self.db.execute("SET LOCAL plan_cache_mode = force_generic_plan")
            lines = self.db.execute(f"EXPLAIN EXECUTE {name}{values}".encode()).fetchall()
            self.send(f"DEALLOCATE {name}")
        return [line for (line,) in lines]


def declaration(sql: str) -> str:
    return f"DECLARE answer NO SCROLL CURSOR FOR {sql}"


def _succeeded(result: PGresult) -> PGresult:
    if result.status not in (pq.ExecStatus.COMMAND_OK, pq.ExecStatus.TUPLES_OK):
        raise psycopg.errors.error_from_result(result)
    return result
