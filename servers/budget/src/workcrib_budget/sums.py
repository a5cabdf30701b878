"""Running sums of the entries, so that no report has to read them all."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from operator import attrgetter
from typing import Any

import sqlalchemy as sa

from workcrib_budget import currencies, tables
from workcrib_budget.records import Record
from workcrib_budget.tables import MEASURES
from workcrib_core import UserError

TABLES = (tables.by_category, tables.by_day, tables.by_person, tables.by_work)


@dataclass(slots=True)
class Tally:
    """Rows of sums added up, with each currency apart."""

    entries: int = 0
    seconds: int = 0
    billable_seconds: int = 0
    unpriced_seconds: int = 0
    values: dict[str, int] = field(default_factory=dict)

    def add(self, row: Sequence[Any]) -> None:
        """`row` ends with a currency and the measures."""
        currency, entries, seconds, billable_seconds, value = row[-5:]
        self.entries += entries
        self.seconds += seconds
        self.billable_seconds += billable_seconds
        if currency:
            self.values[currency] = self.values.get(currency, 0) + value
        else:
            self.unpriced_seconds += seconds


def total(column: Any) -> sa.Cast[int]:
    # PostgreSQL would sum whole numbers as decimals.
    return sa.cast(sa.func.coalesce(sa.func.sum(column), 0), sa.BigInteger)


def measures(table: sa.Table) -> list[Any]:
    """What `Tally.add` takes, from the entries or a table of sums. Group by the currency."""
    column = table.c
    if table is not tables.entries:
        return [column.currency, *(total(column[name]) for name in MEASURES)]
    billable = total(sa.case((column.billable, column.seconds)))
    return [column.currency, sa.func.count(), total(column.seconds), billable, total(column.value)]


def move(db: sa.Connection, old: Sequence[Record], new: Sequence[Record]) -> None:
    """Take the `old` entries out of the sums, and put the `new` ones in."""
    signed = [(s, e) for s, entries in ((-1, old), (1, new)) for e in entries if not e.archived]
    _check_limit(db, signed)
    for table in TABLES:
        names = table.primary_key.columns.keys()
        key_of = attrgetter(*names)
        changes: dict[tuple[Any, ...], list[int]] = defaultdict(lambda: [0, 0, 0, 0])
        for sign, entry in signed:
            change = changes[key_of(entry)]
            change[0] += sign
            change[1] += sign * entry.seconds
            change[2] += sign * entry.seconds if entry.billable else 0
            change[3] += sign * entry.value
        rows = [
            dict(
                zip(
                    [*names, *MEASURES],
                    [0 if v is None else v for v in (*key, *change)],
                    strict=True,
                )
            )
            for key, change in changes.items()
            if any(change)
        ]
        if rows:
            db.execute(_adding(table), rows)
        if any(row["entries"] < 0 for row in rows):
            db.execute(table.delete().where(table.c.entries == 0))


@cache
def _adding(table: sa.Table) -> sa.TextClause:
    names = table.columns.keys()
    added = ", ".join(f"{name} = {table.name}.{name} + excluded.{name}" for name in MEASURES)
    return sa.text(
        f"INSERT INTO {table.name} ({', '.join(names)}) VALUES (:{', :'.join(names)}) "
        f"ON CONFLICT ({', '.join(table.primary_key.columns.keys())}) DO UPDATE SET {added}"
    ).bindparams(*(sa.bindparam(column.name, type_=column.type) for column in table.columns))


_HELD = sa.select(total(tables.by_category.c.value)).where(
    tables.by_category.c.currency == sa.bindparam("currency")
)


def _check_limit(db: sa.Connection, signed: Sequence[tuple[int, Record]]) -> None:
    growth: Counter[str] = Counter()
    for sign, entry in signed:
        growth[entry.currency] += sign * entry.value
    for currency, more in (+growth).items():
        if db.execute(_HELD, {"currency": currency}).scalar_one() + more > currencies.MOST:
            raise UserError(
                f"This adds {currencies.amount(more, currency):,} {currency}, and the store holds "
                f"{currencies.amount(currencies.MOST, currency):,} in all. Check the figure."
            )
