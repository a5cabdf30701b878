"""The suite's one database: SQLite by default, PostgreSQL for a team."""

from workcrib_core.lazy import lazy_submodules

__getattr__ = lazy_submodules(__name__)
