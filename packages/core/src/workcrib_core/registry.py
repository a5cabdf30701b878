"""The installed servers: whatever the entry-point group `workcrib.servers` names."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import TYPE_CHECKING, Any

from workcrib_core.context import Context
from workcrib_core.errors import NotFoundError, did_you_mean, listed, shortened
from workcrib_core.logs import logger
from workcrib_core.settings import CORE_SETTINGS, Setting

if TYPE_CHECKING:
    from workcrib_core.server import Server
    from workcrib_core.tools import Tool


@cache
def _entries() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group="workcrib.servers")}


def names() -> list[str]:
    return sorted(_entries())


@cache
def load(name: str) -> "Server":
    if name not in _entries():
        raise NotFoundError(
            f"No server named {shortened(name)} is installed.{did_you_mean(name, names())} "
            f"There are {listed(names()) or 'none'}."
        )
    server: Server = _entries()[name].load()
    return server


def servers(context: Context | None = None) -> list["Server"]:
    """Every server that loads. A broken package must not take the others down."""
    return _working(context.servers if context else None)


@cache
def _working(only: tuple[str, ...] | None) -> list["Server"]:
    working = []
    for name in names() if only is None else only:
        try:
            working.append(load(name))
        except Exception:
            logger.exception("The server %s does not load", name)
    return working


def tool(name: str, context: Context | None = None) -> "Tool":
    for server in servers(context):
        if name in server.tools:
            return server.tools[name]
    known = [each for server in servers(context) for each in server.tools]
    raise NotFoundError(f"No tool named {shortened(name)}.{did_you_mean(name[:100], known)}")


def settings() -> dict[str, Setting[Any]]:
    own = [setting for server in servers() for setting in server.settings]
    team = [setting.for_team for setting in CORE_SETTINGS + own if setting.local]
    return {setting.name: setting for setting in CORE_SETTINGS + own + team}
