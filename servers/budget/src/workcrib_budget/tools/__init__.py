"""The budget server's tools, in the order in which hosts list them."""

from workcrib_budget.tools import money, time  # noqa: F401
