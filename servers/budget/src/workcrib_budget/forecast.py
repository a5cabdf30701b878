"""When the budget will run out, and what the project will have cost."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import accumulate

import sqlalchemy as sa

from workcrib_budget import budgets, currencies, status, tables
from workcrib_budget.models import AmountRange, DateRange, Forecast
from workcrib_budget.pace import Pace
from workcrib_budget.sums import Tally
from workcrib_contracts.views.sprint import stories
from workcrib_core import Call, UserError
from workcrib_core.days import each_day
from workcrib_core.errors import counted


@dataclass(frozen=True)
class Outlook:
    forecast: Forecast
    history: list[tuple[date, int]]  # the spend so far at the end of each day that had any
    pace: Pace | None


def of(call: Call, as_of: date | None, window_days: int) -> Outlook:
    budget, today = budgets.of(call), as_of or call.today
    if not budget.total:
        raise UserError(f"Project {call.project.name} has no budget. Give it one with set-budget.")
    if today > call.today:
        raise UserError(f"asOf ({today}) is in the future. Give today or an earlier date.")
    currency, column = budget.currency, tables.by_day.c
    query = sa.select(tables.by_day).where(column.project_id == call.project.id)
    tally, daily = Tally(), dict[date, int]()
    for row in call.db.execute(query.where(column.day <= (as_of or date.max)).order_by(column.day)):
        tally.add(row)
        if row.currency == currency and row.value:
            # A cost with a later date is as good as spent, but is no part of the pace.
            daily[row.day] = daily.get(row.day, 0) + row.value
    history = list(zip(daily, accumulate(daily.values()), strict=True))
    spent = sum(daily.values())
    pace, basis = _pace({day: v for day, v in daily.items() if day <= today}, today, window_days)

    total, used = (currencies.amount(value, currency) for value in (budget.total, spent))
    result = Forecast(
        as_of=today,
        currency=currency,
        total_budget=total,
        spent=used,
        remaining=total - used,
        daily_burn_rate=pace and currencies.amount(pace.over(1), currency),
        weekly_burn_rate=pace and currencies.amount(pace.over(7), currency),
        run_out_date=None,
        end_date=budget.end_date,
        estimate_at_completion=None,
        unpriced_minutes=tally.unpriced_seconds / 60,
        basis=basis,
    )
    notes = status.caveats(tally, currency)
    if used >= total:
        day = next(d for d, sum_ in history if currencies.amount(sum_, currency) >= total)
        result.run_out_date, result.run_out_range = day, DateRange(earliest=day, latest=day)
        notes.insert(0, f"The budget is used up, as of {day}.")
    elif pace and pace.total:
        ahead = [pace.days_until(budget.total - spent, side) for side in (1, 0, -1)]
        earliest, likely, latest = (None if n is None else today + timedelta(n) for n in ahead)
        result.run_out_date = likely
        result.run_out_range = DateRange(earliest=earliest, latest=latest)
        if not latest:
            notes.append("A null date lies over ten years ahead.")
        if likely and budget.end_date and likely < budget.end_date:
            early = counted((budget.end_date - likely).days, "day")
            notes.insert(0, f"At this pace the budget runs out {early} before its end date.")
    _complete(call, result, spent, pace)
    result.notes = notes or None
    return Outlook(result, history, pace)


def _pace(daily: dict[date, int], today: date, window_days: int) -> tuple[Pace | None, str]:
    if not daily:
        return None, "Nothing has been spent yet, so there is no pace."
    # Today is not over, so it counts only once something is booked on it.
    last = today if today in daily else today - timedelta(1)
    first = max(min(daily), last - timedelta(window_days - 1))
    days = each_day(first, last)
    if len(daily) < 2 and len(days) < 7:
        return None, "One day's spend gives no pace. Ask again after a second day, or a week."
    pace = Pace.of([daily.get(day, 0) for day in days])
    if not pace.total:
        return pace, (
            f"Nothing was spent from {first} to {last}. The last spend was on {max(daily)}: give "
            "that as asOf, or more windowDays."
        )
    sureness = (
        "The range is an 80% interval, from how much the weeks differ."
        if pace.spread is not None
        else "That is under three weeks, so the range is a rough one: half to twice this pace."
    )
    return (
        pace,
        f"The mean spend of the {len(days)} calendar days from {first} to {last}. {sureness}",
    )


def _complete(call: Call, result: Forecast, spent: int, pace: Pace | None) -> None:
    """Add the estimate at completion: by the end date while it lies ahead, or else by points."""
    currency, end = result.currency, result.end_date
    if end and end >= result.as_of:
        if pace:
            low, likely, high = (
                currencies.amount(spent + pace.over((end - result.as_of).days, side), currency)
                for side in (-1, 0, 1)
            )
            result.estimate_at_completion = likely
            result.estimate_range = AmountRange(low=low, high=high)
            result.basis += f" The estimate at completion keeps this pace until {end}."
        return
    done, scope = _points(call) if spent and result.as_of == call.today else (0, 0)
    if done:
        result.estimate_at_completion = currencies.amount(round(spent * scope / done), currency)
        result.basis += (
            f" The estimate at completion scales the spend from {done:g} story points done to "
            f"all {scope:g}; stories without points are not in it."
        )
    else:
        result.basis += " An estimate at completion needs an endDate ahead, or story points done."


def _points(call: Call) -> tuple[float, float]:
    if not call.has("sprint"):
        return 0, 0
    done = sa.case((stories.c.status == "done", stories.c.points))
    query = sa.select(sa.func.sum(done), sa.func.sum(stories.c.points)).where(
        stories.c.project_id == call.project.id, ~stories.c.archived
    )
    finished, scope = call.db.execute(query).one()
    return finished or 0, scope or 0
