"""Deferred imports, so that listing a server's tools loads none of its heavy libraries."""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any


class _Deferred(ModuleType):
    # importlib's LazyLoader is not thread-safe before Python 3.12.3.
    def __getattr__(self, name: str) -> Any:
        return getattr(import_module(self.__name__), name)


def lazy_submodules(package: str) -> Callable[[str], ModuleType]:
    """A `__getattr__` under which `from package import module` loads the module at first use."""

    def find(name: str) -> ModuleType:
        if name.startswith("_") or not name.isidentifier() or not find_spec(f"{package}.{name}"):
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return _Deferred(f"{package}.{name}")

    return find
