"""HTTP interfaces: endpoints, OpenAPI documents and requests."""

from workcrib_core import Server, lazy_submodules

server = Server(
    "api",
    __name__,
    about="Finds a project's HTTP endpoints without running it, writes and compares OpenAPI "
    "documents, and sends requests to loopback and to the hosts that the user allows.",
)

__getattr__ = lazy_submodules(__name__)
