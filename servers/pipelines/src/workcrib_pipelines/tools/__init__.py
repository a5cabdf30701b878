"""The pipelines server's tools."""

from workcrib_pipelines.tools import builds, gates

__all__ = ["builds", "gates"]
