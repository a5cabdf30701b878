"""All that one server may know of another: its events, views and browser components."""

from workcrib_core import lazy_submodules

__getattr__ = lazy_submodules(__name__)
