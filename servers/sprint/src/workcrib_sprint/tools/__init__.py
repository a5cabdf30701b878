"""The sprint server's tools, in the order in which hosts list them."""

from workcrib_sprint.tools import sprints, stories, metrics  # noqa: F401, I001
