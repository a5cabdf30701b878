"""The hub's tools, in the order in which hosts list them."""

from workcrib_hub.tools import insight, automation, upkeep  # noqa: F401, I001
