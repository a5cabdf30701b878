"""The codebase server's tools."""

from workcrib_codebase.tools import code, packages

__all__ = ["code", "packages"]
