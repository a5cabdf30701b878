"""Events of the budget server. Money is a decimal string, in `currency`."""

from datetime import date

from workcrib_core import Event


class BudgetSet(Event):
    """A project's budget was set or changed."""

    type = "budget.set"
    summary = "The budget is {total_budget} {currency}"
    total_budget: str
    currency: str


class _Crossing(Event):
    total_budget: str
    spent: str
    currency: str
    percent_used: float


class BudgetWarning(_Crossing):
    """Spend reached 80% of the budget. It is told again only after it has fallen below."""

    type = "budget.warning"
    summary = "80% of the budget is used: {spent} of {total_budget} {currency}"


class BudgetExceeded(_Crossing):
    """Spend reached 100% of the budget. It is told again only after it has fallen below."""

    type = "budget.exceeded"
    summary = "The budget is used up: {spent} of {total_budget} {currency}"


class RateSet(Event):
    """An hourly rate was set for a person or for the project."""

    type = "rate.set"
    summary = "An hourly rate was set for {applies_to}"
    applies_to: str  # a user id, or "the project"
    priced_entries: int


class CostLogged(Event):
    """A cost was recorded."""

    type = "cost.logged"
    summary = "{amount} {currency} was spent on {category}"
    id: int
    category: str
    amount: str
    currency: str
    date: date
    story_id: int | None


class TimeLogged(Event):
    """Time was recorded, by hand or by stopping a timer."""

    type = "time.logged"
    summary = "{user_id} logged {duration}"
    id: int
    user_id: str
    duration_minutes: float
    duration: str  # h:mm:ss
    date: date
    story_id: int | None
    task_id: int | None


class TimerStarted(Event):
    """A person's timer was started."""

    type = "timer.started"
    summary = "{user_id} started a timer"
    user_id: str
    story_id: int | None
    task_id: int | None


class TimerStopped(Event):
    """A person's timer was stopped. Unless it was discarded, `time.logged` follows."""

    type = "timer.stopped"
    summary = "{user_id} stopped a timer"
    user_id: str
    discarded: bool


class EntryUpdated(Event):
    """A cost or a time entry was corrected, removed or brought back."""

    type = "entry.updated"
    summary = "Entry {id} was changed"
    id: int
    fields: list[str]


class TimesheetImported(Event):
    """An import added or changed time entries in a project."""

    type = "timesheet.imported"
    summary = "An import added {created} time entries and changed {updated}"
    format: str
    created: int
    updated: int
