"""The api server's resources."""

from functools import partial

from workcrib_api import inventory, server
from workcrib_core import Call


@server.resource("docs://api", "text/markdown")
def api_reference(call: Call) -> str:
    """The endpoints of the workspace's project, with the file and line of each."""
    return call.work(partial(inventory.markdown, call.files, call.files.folder(".")), seconds=120)
