"""What spans the servers."""

from workcrib_core import Server, lazy_submodules

server = Server(
    "hub",
    __name__,
    about="Joins the other servers: one overview, search, trends, and workflows on their events.",
    projects=True,
)

__getattr__ = lazy_submodules(__name__)
