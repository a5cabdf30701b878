"""Making tests and their data."""

from workcrib_core import Server, lazy_submodules

server = Server(
    "testing",
    __name__,
    about="Makes unit tests and mock data, finds edge cases, and reads coverage reports.",
)
__getattr__ = lazy_submodules(__name__)
