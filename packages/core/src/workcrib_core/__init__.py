"""What every Workcrib server stands on. docs/writing-a-server.md is the guide."""

from workcrib_core.call import Call
from workcrib_core.errors import NotFoundError, UserError
from workcrib_core.events import Event
from workcrib_core.lazy import lazy_submodules
from workcrib_core.models import Model
from workcrib_core.pages import Page, Paging
from workcrib_core.server import Server

__version__ = "0.1.0"
__all__ = [
    "Call",
    "Event",
    "Model",
    "NotFoundError",
    "Page",
    "Paging",
    "Server",
    "UserError",
    "lazy_submodules",
]
