"""Requests, where they may go, and their responses."""

from workcrib_core import lazy_submodules

__getattr__ = lazy_submodules(__name__)
