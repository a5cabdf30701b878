"""The team server's tools, in the order in which hosts list them."""

from workcrib_team.tools import standups, retros, decisions  # noqa: F401, I001
