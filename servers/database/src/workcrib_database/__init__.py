"""Exploring, querying and tuning the user's own databases."""

from workcrib_core import Server, lazy_submodules

server = Server(
    "database",
    __name__,
    about="Reads the user's SQLite and PostgreSQL databases, and never changes them. "
    "Give each tool either dbPath, a SQLite file, or connection, a name from the settings.",
)

__getattr__ = lazy_submodules(__name__)
