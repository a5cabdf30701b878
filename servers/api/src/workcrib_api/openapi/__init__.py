"""OpenAPI documents: reading, writing, comparing and checking against them."""

from workcrib_core import lazy_submodules

__getattr__ = lazy_submodules(__name__)
