"""Logging costs and time, and showing an entry."""

from datetime import date, datetime, timedelta
from decimal import Decimal

import sqlalchemy as sa

from workcrib_budget import anomalies, budgets, currencies, ledger, rates, records, tables, work
from workcrib_budget.durations import clock
from workcrib_budget.models import Entry
from workcrib_budget.records import Record
from workcrib_contracts.events.budget import CostLogged, TimeLogged
from workcrib_core import Call, Event, UserError


def draft(
    call: Call, user_id: str, day: date, story_id: int | None, task_id: int | None = None
) -> Record:
    story_id, task_id = work.link(call, story_id, task_id)
    person = records.persons(call)(user_id)
    return Record(call.project.id, day, user_id, person, story_id=story_id, task_id=task_id)


def category_named(call: Call, name: str) -> str:
    """The project's own spelling of a category, so that `Travel` and `travel` are one."""
    column = tables.by_category.c
    known = call.db.scalars(sa.select(column.category).where(column.project_id == call.project.id))
    return next(
        (each for each in [records.LABOUR, *known] if each.casefold() == name.casefold()), name
    )


def log_cost(call: Call, entry: Record, amount: Decimal, currency: str | None) -> Entry:
    currency = budgets.currency_for(call, currency)
    entry = entry._replace(
        kind="cost",
        category=category_named(call, entry.category),
        currency=currency,
        value=currencies.value_of(amount, currency, "amount"),
    )
    entry = ledger.add(call, entry)
    event = CostLogged(
        id=entry.id,
        category=entry.category,
        amount=str(currencies.amount(entry.value, currency)),
        currency=currency,
        date=entry.day,
        story_id=entry.story_id,
    )
    return reply(call, entry, event)


def starting(call: Call, entry: Record, start: datetime, day: date | None = None) -> Record:
    """The entry with a start. It belongs to that day, however long it runs."""
    if day and day != call.calendar.day_of(start):
        raise UserError(
            f"startedAt ({call.local(start).isoformat()}) is not on the date {day}. Give only one."
        )
    end = start + timedelta(seconds=entry.seconds)
    return entry._replace(day=call.calendar.day_of(start), started_at=start, ended_at=end)


def check_worked(call: Call, day: date) -> None:
    # A colleague further east is a day ahead.
    if day > call.today + timedelta(days=1):
        raise UserError(
            f"{day} is in the future: today is {call.today}. Log time once it is worked."
        )


def log_time(call: Call, entry: Record, *before: Event) -> Entry:
    entry = ledger.add(call, rates.Card(call, entry.project_id).priced(entry))
    event = TimeLogged(
        id=entry.id,
        user_id=entry.user_id,
        duration_minutes=entry.seconds / 60,
        duration=clock(entry.seconds),
        date=entry.day,
        story_id=entry.story_id,
        task_id=entry.task_id,
    )
    return reply(call, entry, *before, *([] if entry.archived else [event]))


def reply(call: Call, entry: Record, *events: Event) -> Entry:
    """Announce a write, and show the entry with whatever its author should know."""
    notes = ledger.announce(call, *events) if events else []
    if not entry.archived:
        if entry.kind == "time":
            notes += anomalies.about(call, entry)
        if not entry.currency:
            notes.append(f"No rate covers {entry.day}, so this is unpriced. set-rate prices it.")
        elif entry.currency != (own := budgets.of(call).currency):
            notes.append(f"The project is in {own}, so this amount is shown apart from its spend.")
        if (entry.story_id or entry.task_id) and not call.has("sprint"):
            notes.append(work.ALONE)
    result = shown(call, entry, currencies.Rounder())
    result.kind, result.notes = entry.kind, notes or None
    return result


def shown(call: Call, entry: Record, rounder: currencies.Rounder) -> Entry:
    is_time = entry.kind == "time"
    return Entry(
        id=entry.id,
        date=entry.day,
        user_id=entry.user_id,
        description=entry.description or None,
        category=None if is_time else entry.category,
        story_id=entry.story_id,
        task_id=entry.task_id,
        duration_minutes=entry.seconds / 60 if is_time else None,
        duration=clock(entry.seconds) if is_time else None,
        started_at=entry.started_at and call.local(entry.started_at),
        ended_at=entry.ended_at and call.local(entry.ended_at),
        billable=entry.billable,
        hourly_rate=None if entry.rate is None else currencies.hourly(entry.rate, entry.currency),
        amount=rounder.next(entry.value, entry.currency) if entry.currency else None,
        currency=entry.currency or None,
        archived=entry.archived or None,
    )
