"""The api server's settings."""

from workcrib_core.settings import Setting

ALLOWED_HOSTS = Setting[list[str]](
    "allowed_hosts",
    list[str],
    [],
    "The hosts that requests may go to, as api.example.com, *.example.com or host:port. "
    "The owner reaches loopback without an entry.",
    local=True,
)
