"""The budget server's argument types and results."""

import datetime as dt
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PlainSerializer, WithJsonSchema

from workcrib_core import Model, Page
from workcrib_core.fields import Money, Rounded
from workcrib_core.models import Imported

LONGEST_MINUTES = 31 * 24 * 60

Kind = Literal["time", "cost"]
Grouping = Literal["day", "week", "month", "user", "project", "story", "task"]
Feature = Literal["story", "label", "sprint"]


def _currency(text: str) -> str:
    from babel.numbers import is_currency

    if not is_currency(code := text.strip().upper()) or code in ("XXX", "XTS"):
        raise ValueError("must be an ISO 4217 currency code, such as EUR, USD or JPY")
    return code


def _positive(amount: Decimal) -> Decimal:
    if amount <= 0:
        raise ValueError("must be above 0")
    return amount


def _not_negative(amount: Decimal) -> Decimal:
    if amount < 0:
        raise ValueError("must not be negative")
    return amount


def _length(minutes: float) -> float:
    if not 0.5 / 60 < minutes <= LONGEST_MINUTES:
        raise ValueError(f"must lie between one second and {LONGEST_MINUTES:,} minutes (31 days)")
    return minutes


Currency = Annotated[str, AfterValidator(_currency)]
Amount = Annotated[Money, AfterValidator(_positive)]
HourlyRate = Annotated[Money, AfterValidator(_not_negative)]
Length = Annotated[float, Field(gt=0), AfterValidator(_length)]
# Exact, and 90 in place of 90.0.
Minutes = Annotated[
    float,
    PlainSerializer(lambda n: int(n) if float(n).is_integer() else n),
    WithJsonSchema({"type": "number"}),
]
ByCurrency = dict[str, Money]


class Noted(Model):
    notes: list[str] | None = None


class Entry(Noted):
    """A cost, or time. Time with no rate has a null amount."""

    id: int
    kind: Kind | None = None
    project: str | None = None
    date: dt.date
    user_id: str
    description: str | None = None
    category: str | None = None
    story_id: int | None = None
    task_id: int | None = None
    duration_minutes: Minutes | None = None
    duration: str | None = None
    started_at: dt.datetime | None = None
    ended_at: dt.datetime | None = None
    billable: bool | None = None
    hourly_rate: Money | None = None
    amount: Money | None
    currency: str | None = None
    archived: bool | None = None


class Timer(Model):
    user_id: str
    started_at: dt.datetime
    running_minutes: Minutes
    description: str | None = None
    story_id: int | None = None
    task_id: int | None = None


class Rate(Model):
    user_id: str | None = None
    hourly_rate: Money
    currency: str
    from_: dt.date | None  # null: since ever


class RateResult(Noted, Rate):
    priced_entries: int
    priced_minutes: Minutes


class Category(Model):
    category: str
    amount: Money
    entries: int


class BudgetStatus(Noted):
    currency: str
    total_budget: Money | None
    spent: Money
    remaining: Money | None
    percent_used: Rounded | None
    status: Literal["no_budget", "ok", "warning", "exceeded"]
    labour: Money
    costs: Money
    total_minutes: Minutes
    unpriced_minutes: Minutes
    by_category: list[Category]
    other_currencies: ByCurrency | None = None
    start_date: dt.date | None = None
    end_date: dt.date | None = None
    rates: list[Rate]


class DateRange(Model):
    earliest: dt.date | None
    latest: dt.date | None


class AmountRange(Model):
    low: Money
    high: Money


class Forecast(Noted):
    as_of: dt.date
    currency: str
    total_budget: Money
    spent: Money
    remaining: Money
    daily_burn_rate: Money | None
    weekly_burn_rate: Money | None = None
    run_out_date: dt.date | None
    run_out_range: DateRange | None = None
    end_date: dt.date | None = None
    estimate_at_completion: Money | None
    estimate_range: AmountRange | None = None
    unpriced_minutes: Minutes
    basis: str


class FeatureCost(Model):
    story_id: int | None = None
    sprint_id: int | None = None
    label: str | None = None
    title: str | None = None
    cost: Money
    labour: Money
    costs: Money
    minutes: Minutes
    unpriced_minutes: Minutes | None = None
    other_currencies: ByCurrency | None = None
    cost_in_full: Money | None = None  # of a label's stories, before they are shared out
    story_points: Rounded | None = None
    cost_per_point: Money | None = None


class FeatureCosts(Noted, Page[FeatureCost]):
    currency: str
    total_cost: Money
    total_minutes: Minutes
    unpriced_minutes: Minutes
    other_currencies: ByCurrency | None = None


class Comparison(Model):
    task_id: int
    story_id: int
    title: str
    status: str
    estimate_minutes: Minutes | None
    actual_minutes: Minutes
    difference_minutes: Minutes | None = None
    ratio: Rounded | None = None


class Comparisons(Noted, Page[Comparison]):
    estimate_minutes: Minutes
    actual_minutes: Minutes
    bias: Rounded | None
    basis: str


class Anomaly(Model):
    type: Literal["forgotten_timer", "overlap", "impossible_day"]
    user_id: str
    date: dt.date
    entry_ids: list[int]
    message: str


class Group(Model):
    key: str
    title: str | None = None
    entries: int
    minutes: Minutes
    duration: str
    unpriced_minutes: Minutes | None = None
    amounts: ByCurrency


class Timesheet(Noted, Page[Entry | Group]):
    total_minutes: Minutes
    total_duration: str
    billable_minutes: Minutes
    unpriced_minutes: Minutes
    amounts: ByCurrency
    anomalies: list[Anomaly]
    anomaly_count: int
    running_timers: list[Timer] | None = None
    output_file_path: str | None = None


class TimesheetImport(Imported):
    total_minutes: Minutes
    first_date: dt.date | None = None
    last_date: dt.date | None = None
    minutes_by_project: dict[str, Minutes]
    file_amounts: ByCurrency | None = None  # what the file says was billed
