import pytest

from workcrib_core import Call
from workcrib_core.store import tables


@pytest.fixture
def shop(crib):
    """A project with 1,000.00 EUR and no rate, at noon on Monday 3 November 2025."""
    crib.at("2025-11-03T12:00")
    crib.call("set-budget", projectName="shop", totalBudget=1000)
    return crib


@pytest.fixture
def events(crib):
    """The types of the logged events that start with a prefix, in order."""

    def starting(prefix):
        with Call(crib.context) as call:
            types = call.db.scalars(
                tables.events.select()
                .with_only_columns(tables.events.c.type)
                .order_by(tables.events.c.id)
            )
            return [each for each in types if each.startswith(prefix)]

    return starting
