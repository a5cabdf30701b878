"""All that one server may know of another: its events, and the columns of its published views."""

from workcrib_core import lazy_submodules

__getattr__ = lazy_submodules(__name__)
