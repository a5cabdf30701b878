"""The team's own record: standups, retros and decisions."""

from workcrib_core import Server, lazy_submodules

server = Server(
    "team",
    __name__,
    about="Keeps the team's members, standups, retros and decisions, and writes status reports. "
    "A member's aliases make them one person in every Workcrib server.",
    projects=True,
)

__getattr__ = lazy_submodules(__name__)
