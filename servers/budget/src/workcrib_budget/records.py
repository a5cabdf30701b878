"""A cost or a time entry as it is stored."""

from collections.abc import Callable
from datetime import date, datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from workcrib_budget import tables
from workcrib_budget.models import Kind
from workcrib_contracts.views import people
from workcrib_core import Call

LABOUR = "labour"  # the category of time


class Record(NamedTuple):
    project_id: int
    day: date
    user_id: str
    person: str
    id: int = 0
    kind: Kind = "time"
    archived: bool = False
    category: str = LABOUR
    description: str = ""
    story_id: int | None = None
    task_id: int | None = None
    seconds: int = 0
    started_at: datetime | None = None
    ended_at: datetime | None = None
    clocked: bool = False
    billable: bool | None = None
    rate: int | None = None
    currency: str = ""
    value: int = 0
    imported_day: date | None = None
    imported: dict[str, Any] | None = None


EVERY = sa.select(*(tables.entries.c[name] for name in Record._fields))


def where(db: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Record]:
    return list(map(Record._make, db.execute(EVERY.where(*conditions)).all()))


def persons(call: Call) -> Callable[[str], str]:
    """A function from any of someone's names to the key under which their records are kept."""
    member = people.resolver(call)
    return lambda name: member(name).casefold()
