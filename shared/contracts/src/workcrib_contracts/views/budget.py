"""Views of the budget server. Archived entries are left out.

A `value` is exact money, as a whole number of `PARTS` of its currency's minor unit. Add values
of one currency only, and round the sum once, with `money`.
"""

from decimal import Decimal

from sqlalchemy import BigInteger, Boolean, Date, Integer, column, table

from workcrib_core.store.columns import Instant, Text

# So that each second at a rate with two more decimals than its currency is a whole number.
PARTS = 3600 * 100
FORGOTTEN_HOURS = 12  # a timer that has run for longer was probably forgotten


def money(value: int | Decimal, digits: int) -> Decimal:
    """A value as an amount, rounded half up to a minor unit of `digits` decimals."""
    return Decimal((int(value) + PARTS // 2) // PARTS).scaleb(-digits)


# One row for each project that has a budget, a rate or a cost.
budgets = table(
    "budget_budgets_view",
    column("project_id", Integer),
    column("currency", Text),
    column("digits", Integer),  # of the currency's minor unit
    column("total", BigInteger),  # a value; null until a budget is set
    column("spent", BigInteger),  # a value: labour and costs in this currency
    column("labour", BigInteger),  # a value
    column("unpriced_seconds", BigInteger),  # time with no rate, which `spent` lacks
    column("other_currencies", Integer),  # how many more there is spend in, which `spent` lacks
    column("level", Integer),  # the share of the budget reached: 0, 80 or 100
    column("start_date", Date),
    column("end_date", Date),
)
# The sums of each day, for a period's figures or a trend.
days = table(
    "budget_days_view",
    column("project_id", Integer),
    column("day", Date),
    column("kind", Text),  # time or cost
    column("currency", Text),  # empty for time with no rate
    column("entries", Integer),
    column("seconds", BigInteger),
    column("value", BigInteger),
)
entries = table(
    "budget_entries_view",
    column("id", Integer),
    column("project_id", Integer),
    column("kind", Text),  # time or cost
    column("day", Date),
    column("user_id", Text),  # as recorded
    column("person", Text),  # the member's user id under any alias, casefolded
    column("category", Text),  # "labour" for time
    column("description", Text),
    column("story_id", Integer),
    column("task_id", Integer),
    column("seconds", BigInteger),
    column("billable", Boolean),
    column("currency", Text),  # empty for time with no rate
    column("value", BigInteger),
)
# The timers that are running.
timers = table(
    "budget_timers_view",
    column("project_id", Integer),
    column("user_id", Text),
    column("description", Text),
    column("story_id", Integer),
    column("task_id", Integer),
    column("started_at", Instant),
)
