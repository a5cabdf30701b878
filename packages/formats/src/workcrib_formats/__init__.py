"""Readers of the file formats that several servers need."""

from workcrib_core.lazy import lazy_submodules

__getattr__ = lazy_submodules(__name__)
