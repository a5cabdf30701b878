"""Dockerfiles: their stages, and the rules that they break."""

from workcrib_core import lazy_submodules

__getattr__ = lazy_submodules(__name__)
