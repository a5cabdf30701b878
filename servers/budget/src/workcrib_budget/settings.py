"""The budget server's settings."""

from workcrib_budget.models import Currency
from workcrib_core.settings import Setting

CURRENCY = Setting("currency", Currency, "EUR", "The currency of a project that has named none.")
