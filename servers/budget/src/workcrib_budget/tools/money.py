"""Tools for budgets, rates and costs."""

from typing import Annotated

from pydantic import Field

from workcrib_budget import (
    budgets,
    entries,
    features,
    forecast,
    forecast_chart,
    ledger,
    rates,
    server,
    status,
)
from workcrib_budget.models import (
    Amount,
    BudgetStatus,
    Currency,
    Entry,
    Feature,
    FeatureCosts,
    Forecast,
    HourlyRate,
    RateResult,
)
from workcrib_core import Call, Paging
from workcrib_core.fields import Day, Id, Name, Prose


@server.writes(idempotent=True, destructive=True)
def set_budget(
    call: Call,
    total_budget: Amount,
    currency: Annotated[Currency, "ISO 4217 code"] | None = None,
    start_date: Day | None = None,
    end_date: Day | None = None,
) -> BudgetStatus:
    """Set or change a project's total budget. Returns its status. Use it to start a project, or
    when its funding changes.
    """
    call.start_project()
    ledger.announce(call, budgets.set_total(call, total_budget, currency, start_date, end_date))
    return status.of(call)


@server.writes(idempotent=True, destructive=True)
def set_rate(
    call: Call,
    hourly_rate: HourlyRate,
    user_id: Annotated[Name, "Absent: the project's rate"] | None = None,
    from_: Annotated[Day, "Default: always for a first rate, else today"] | None = None,
    currency: Currency | None = None,
    reprice: Annotated[bool, "Also correct time that has a price"] = False,
) -> RateResult:
    """Set a person's or the project's hourly rate, which prices unpriced time. Returns the rate
    and what it priced. Use it so that hours become spend.
    """
    user_id = user_id and call.acting_for(user_id)
    return rates.set_rate(call, hourly_rate, user_id, from_, currency, reprice)


@server.writes
def log_cost(
    call: Call,
    category: Name,
    amount: Amount,
    description: Prose,
    date: Day | None = None,
    story_id: Id | None = None,
    currency: Currency | None = None,
    user_id: Name | None = None,
) -> Entry:
    """Record an expense. Returns the entry with its id. Use it for money spent, never for hours."""
    draft = entries.draft(call, call.acting_for(user_id), date or call.today, story_id)
    draft = draft._replace(category=category, description=description)
    return entries.log_cost(call, draft, amount, currency)


@server.reads(more="The amounts are complete.")
def get_budget_status(call: Call) -> BudgetStatus:
    """Show where the budget stands. Returns spent, remaining, labour, unpriced time, categories
    and rates. Use it when asked what a project has cost.
    """
    return status.of(call)


@server.reads(worker=60)
def forecast_budget(
    call: Call,
    window_days: Annotated[int, Field(ge=7, le=3650), "Days of history"] = 56,
    as_of: Day | None = None,
) -> Forecast:
    """Forecast spend from its recent pace. Returns the burn rate, a run-out date with its range,
    the estimate at completion and a PNG. Use it when asked whether the money will last.
    """
    outlook = forecast.of(call, as_of, window_days)
    call.images.append(forecast_chart.draw(call.project.name, outlook))
    return outlook.forecast


@server.reads
def cost_per_feature(
    call: Call,
    paging: Paging,
    story_id: Id | None = None,
    label: Name | None = None,
    sprint_id: Id | None = None,
    group_by: Feature = "story",
) -> FeatureCosts:
    """Add up labour and costs by story, label or sprint. Returns a page, dearest first, and the
    total. Use it to see where the money went.
    """
    return features.of(call, story_id, label, sprint_id, group_by, paging)
