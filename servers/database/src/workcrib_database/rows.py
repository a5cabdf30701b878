"""A query's rows as a reply shows them: exact where JSON allows, and without secrets."""

import math
import re
from collections.abc import Sequence
from typing import Any

from workcrib_core.errors import UserError
from workcrib_core.pages import Paging
from workcrib_core.secrets import MASK, is_secret_name, redact
from workcrib_database.engine import MOST_ROWS, Database, Result
from workcrib_database.models import Rows

_EXPLAIN = re.compile(r"\s*explain\s+(query\s+plan\s+)?(?=select|with)", re.IGNORECASE)
_OTHER_EXPLAIN = re.compile(r"\s*explain\s*(analy[sz]e|verbose|\()", re.IGNORECASE)
_STORED_FORM = re.compile(r"_?(hash|digest|salt|encrypted)$", re.IGNORECASE)
_VALUE_COLUMN = re.compile(r"(.*_)?(value|val|setting)", re.IGNORECASE)
_LARGEST_EXACT = 2**53  # a host written in JavaScript rounds larger numbers
_LONGEST_AMONG_ROWS = 500
_LONGEST_ALONE = 6_000
_LONGEST_BLOB = 16  # enough for a UUID


def query(db: Database, sql: str, paging: Paging, *, explain: bool) -> Rows:
    if _OTHER_EXPLAIN.match(sql):
        raise UserError(
            "EXPLAIN takes no options here, and ANALYZE would run the query. "
            "Give the query alone, with explain: true."
        )
    if prefix := _EXPLAIN.match(sql):
        sql, explain = sql[prefix.end() :], True
    if explain:
        lines = db.plan(sql)
        result = Result(["plan"], [[line] for line in paging.of(lines)], len(lines))
    else:
        result = db.run(sql, paging)
    secret = [is_secret_name(_STORED_FORM.sub("", name)) for name in result.columns]
    paired = [bool(_VALUE_COLUMN.fullmatch(name)) for name in result.columns]
    longest = _LONGEST_ALONE if result.seen == 1 else _LONGEST_AMONG_ROWS

    def shown(row: Sequence[Any]) -> list[Any]:
        # In a table of settings, the secret's name stands in a cell beside it.
        named = any(paired) and any(_names_a_secret(cell) for cell in row)
        return [
            _cell(value, longest, hidden=secret[at] or (named and paired[at]))
            for at, value in enumerate(row)
        ]

    capped = f"There are over {MOST_ROWS:,} rows, and total stops there. Use count(*) or WHERE."
    return Rows(
        columns=[redact(name) for name in result.columns],
        items=[shown(row) for row in result.rows[: max(MOST_ROWS - paging.offset, 0)]],
        total=min(result.seen, MOST_ROWS),
        capped=capped if result.seen > MOST_ROWS else None,
    )


def _names_a_secret(cell: Any) -> bool:
    return isinstance(cell, str) and len(cell) < 100 and " " not in cell and is_secret_name(cell)


def _cell(value: Any, longest: int, *, hidden: bool) -> Any:
    if value is None or value == "" or isinstance(value, bool):
        return value
    if hidden:
        return MASK
    if isinstance(value, bytes):
        return f"\\x{value.hex()}" if len(value) <= _LONGEST_BLOB else f"({len(value):,} bytes)"
    if isinstance(value, int):
        return value if abs(value) <= _LARGEST_EXACT else str(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    text = redact(value)
    return text if len(text) <= longest else f"{text[:longest]}… ({len(value):,} characters)"
