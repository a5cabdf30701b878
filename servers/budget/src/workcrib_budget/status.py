"""Where a project's budget stands."""

from collections import defaultdict
from typing import Literal

import sqlalchemy as sa

from workcrib_budget import budgets, currencies, rates, sums, tables
from workcrib_budget.durations import clock
from workcrib_budget.models import BudgetStatus, Category
from workcrib_budget.sums import Tally
from workcrib_core import Call
from workcrib_core.errors import listed

_MOST_CATEGORIES = 30
_STATUS: dict[int, Literal["ok", "warning", "exceeded"]] = {0: "ok", 80: "warning", 100: "exceeded"}
_BY_CATEGORY = sa.select(tables.by_category).where(
    tables.by_category.c.project_id == sa.bindparam("project")
)


def of(call: Call) -> BudgetStatus:
    budget = budgets.of(call)
    currency = budget.currency
    whole, time, categories = Tally(), Tally(), defaultdict[str, Tally](Tally)
    for row in call.db.execute(_BY_CATEGORY, {"project": call.project.id}):
        whole.add(row)
        if row.kind == "time":
            time.add(row)
        if row.currency == currency:
            categories[row.category].add(row)
    spent = currencies.amount(whole.values.get(currency, 0), currency)
    labour = currencies.amount(time.values.get(currency, 0), currency)
    total = currencies.amount(budget.total, currency) if budget.total else None
    notes = caveats(whole, currency) + _outside_period(call, budget)
    card = rates.Card(call, call.project.id).current(call.today)
    if foreign := sorted({rate.currency for rate in card} - {currency}):
        notes.append(f"Time at the rates in {listed(foreign)} does not count against this budget.")
    if not total:
        notes.append("The project has no budget yet. set-budget gives it one.")
    return BudgetStatus(
        currency=currency,
        total_budget=total,
        spent=spent,
        remaining=total and total - spent,
        percent_used=float(spent / total * 100) if total else None,
        status=_STATUS[budgets.level_of(spent, total)] if total else "no_budget",
        labour=labour,
        costs=spent - labour,
        total_minutes=whole.seconds / 60,
        unpriced_minutes=whole.unpriced_seconds / 60,
        by_category=_largest(categories, currency),
        other_currencies=currencies.amounts(whole.values | {currency: 0}) or None,
        start_date=budget.start_date,
        end_date=budget.end_date,
        rates=card,
        notes=notes or None,
    )


def caveats(tally: Tally, currency: str) -> list[str]:
    """What a sum in one currency leaves out."""
    notes = []
    if tally.unpriced_seconds:
        notes.append(
            f"{clock(tally.unpriced_seconds)} of time has no rate, so the true cost is higher. "
            "set-rate prices it."
        )
    if others := currencies.amounts(tally.values | {currency: 0}):
        notes.append(
            f"{listed(f'{amount} {code}' for code, amount in others.items())} is not in these "
            f"figures, which are in {currency}. Correct a cost with update-entry, and time with "
            "set-rate and reprice."
        )
    return notes


def _largest(categories: dict[str, Tally], currency: str) -> list[Category]:
    rows = [(name, tally.values[currency], tally.entries) for name, tally in categories.items()]
    rows.sort(key=lambda row: (-row[1], row[0]))
    if len(rest := rows[_MOST_CATEGORIES:]) > 1:
        _, values, counts = zip(*rest, strict=True)
        rows[_MOST_CATEGORIES:] = [(f"({len(rest)} others)", sum(values), sum(counts))]
    rounder = currencies.Rounder()
    return [
        Category(category=name, amount=rounder.next(value, currency), entries=count)
        for name, value, count in rows
    ]


def _outside_period(call: Call, budget: budgets.Budget) -> list[str]:
    column = tables.by_day.c
    outside = [column.day < day for day in [budget.start_date] if day]
    outside += [column.day > day for day in [budget.end_date] if day]
    if not outside:
        return []
    query = sa.select(sums.total(column.value)).where(
        column.project_id == call.project.id, column.currency == budget.currency, sa.or_(*outside)
    )
    amount = currencies.amount(call.db.execute(query).scalar_one(), budget.currency)
    return [f"spent includes {amount} dated outside the budget's period."] if amount else []
