import pytest

from workcrib_core import Server


@pytest.fixture
def server(crib):
    """A server for a test to fill, served through `crib`."""
    crib.add(made := Server("probe", None, about="For tests."))
    return made
