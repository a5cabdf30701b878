"""Regular expressions in three flavours. Users' patterns are compiled and run only in workers."""

from workcrib_core import lazy_submodules

__getattr__ = lazy_submodules(__name__)
