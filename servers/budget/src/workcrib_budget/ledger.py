"""The one way to write entries. It keeps the sums, the anomalies and the budget's level true."""

from collections.abc import Sequence
from typing import Any

from workcrib_budget import anomalies, budgets, sums, tables
from workcrib_budget.records import Record
from workcrib_core import Call, Event
from workcrib_core.store.columns import insert, insert_many, update_many

Change = tuple[Record, Record]  # an entry as it was, and as it is now


def add(call: Call, entry: Record) -> Record:
    sums.move(call.db, [], [entry])
    entry = entry._replace(id=insert(call.db, tables.entries, **_without_id(entry)))
    anomalies.refresh(call, [entry])
    return entry


def write(call: Call, added: Sequence[Record], changed: Sequence[Change]) -> None:
    old, new = [was for was, _ in changed], [now for _, now in changed]
    sums.move(call.db, old, [*new, *added])
    insert_many(call.db, tables.entries, [_without_id(entry) for entry in added])
    names = [n for n in Record._fields if any(getattr(a, n) != getattr(b, n) for a, b in changed)]
    if names:
        rows = [{name: getattr(entry, name) for name in ("id", *names)} for entry in new]
        update_many(call.db, tables.entries, rows)
    repriced_only = set(names) <= {"rate", "currency", "value"}
    anomalies.refresh(call, added if repriced_only else [*old, *new, *added])


def announce(call: Call, *events: Event) -> list[str]:
    """Log what happened in the call's project, and any share of its budget that this crossed.

    Returns the crossing in words.
    """
    crossed = budgets.crossings(call)
    call.emit(*events, *crossed)
    return [f"{event.describe()}." for event in crossed[-1:]]


def _without_id(entry: Record) -> dict[str, Any]:
    values = entry._asdict()
    del values["id"]
    return values
