"""Trouble in production, and the logs that explain it."""

from workcrib_core import Server, lazy_submodules

server = Server(
    "incidents",
    __name__,
    about="Records incidents and their timelines, writes postmortems, and reads logs of any size. "
    "Give `at` when something happened earlier than now.",
    projects=True,
)

__getattr__ = lazy_submodules(__name__)
