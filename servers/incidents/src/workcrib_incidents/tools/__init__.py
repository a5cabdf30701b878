"""The incidents server's tools, in the order in which hosts list them."""

from workcrib_incidents.tools import incidents, logs  # noqa: F401
