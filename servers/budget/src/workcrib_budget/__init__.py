"""What a project costs, in time and money."""

from workcrib_core import Server, lazy_submodules

server = Server(
    "budget",
    __name__,
    about="Tracks time and costs against a project's budget. Logged hours become spend at the "
    "rates from set-rate, so never log them again as a cost.",
    projects=True,
)

__getattr__ = lazy_submodules(__name__)
