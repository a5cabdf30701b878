"""The published views, one module for each owner. Ask `call.has(owner)` before you read one."""

from workcrib_core import lazy_submodules

__getattr__ = lazy_submodules(__name__)
