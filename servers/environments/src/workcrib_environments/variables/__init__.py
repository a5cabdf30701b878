""".env files, and the variables that code reads."""

from workcrib_core import lazy_submodules

__getattr__ = lazy_submodules(__name__)
