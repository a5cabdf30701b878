"""The routes that source code declares, found without running it."""

from workcrib_core import lazy_submodules

__getattr__ = lazy_submodules(__name__)
