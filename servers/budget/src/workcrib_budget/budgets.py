"""A project's budget: its currency, its total, and how much of it is used."""

from datetime import date
from decimal import Decimal
from typing import NamedTuple

import sqlalchemy as sa

from workcrib_budget import currencies, sums, tables
from workcrib_budget.settings import CURRENCY
from workcrib_contracts.events.budget import BudgetExceeded, BudgetSet, BudgetWarning
from workcrib_core import Call, Event, UserError
from workcrib_core.store.columns import upsert

_LEVELS = {80: BudgetWarning, 100: BudgetExceeded}


class Budget(NamedTuple):
    currency: str
    total: int | None = None
    start_date: date | None = None
    end_date: date | None = None
    level: int = 0


_FIND = sa.select(*(tables.budgets.c[name] for name in Budget._fields)).where(
    tables.budgets.c.project_id == sa.bindparam("project")
)
_SPENT = sa.select(sums.total(tables.by_category.c.value)).where(
    tables.by_category.c.project_id == sa.bindparam("project"),
    tables.by_category.c.currency == sa.bindparam("currency"),
)


def _stored(call: Call) -> Budget | None:
    row = call.db.execute(_FIND, {"project": call.project.id}).first()
    return Budget(*row) if row else None


def _save(call: Call, budget: Budget) -> None:
    row = {"project_id": call.project.id, "digits": currencies.digits(budget.currency)}
    upsert(call.db, tables.budgets, [row | budget._asdict()])


def of(call: Call) -> Budget:
    return _stored(call) or Budget(call.settings[CURRENCY])


def currency_for(call: Call, given: str | None) -> str:
    """The currency of a new amount. The first one that a project sees becomes its own."""
    if not (budget := _stored(call)):
        _save(call, budget := Budget(given or call.settings[CURRENCY]))
    return given or budget.currency


def set_total(
    call: Call, total: Decimal, currency: str | None, start: date | None, end: date | None
) -> BudgetSet:
    old = of(call)
    currency, start, end = currency or old.currency, start or old.start_date, end or old.end_date
    if start and end and end < start:
        raise UserError(f"endDate ({end}) lies before startDate ({start}). Give both anew.")
    value = currencies.value_of(total, currency, "totalBudget")
    _save(call, Budget(currency, value, start, end, old.level))
    return BudgetSet(total_budget=str(currencies.amount(value, currency)), currency=currency)


def level_of(spent: Decimal, total: Decimal) -> int:
    return max((level for level in _LEVELS if spent * 100 >= total * level), default=0)


def crossings(call: Call) -> list[Event]:
    """Move the budget's level to where the spend now is, with an event for each step up."""
    budget = of(call)
    if not budget.total:
        return []
    currency = budget.currency
    value = call.db.execute(_SPENT, {"project": call.project.id, "currency": currency}).scalar_one()
    spent, total = currencies.amount(value, currency), currencies.amount(budget.total, currency)
    if (now := level_of(spent, total)) != budget.level:
        _save(call, budget._replace(level=now))
    percent = round(float(spent / total * 100), 2)
    return [
        event(total_budget=str(total), spent=str(spent), currency=currency, percent_used=percent)
        for level, event in _LEVELS.items()
        if budget.level < level <= now
    ]
