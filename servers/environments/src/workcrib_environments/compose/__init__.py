"""Compose files: reading, checking and writing them."""

from workcrib_core import lazy_submodules

__getattr__ = lazy_submodules(__name__)
