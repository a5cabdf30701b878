"""Judging a change to code."""

from workcrib_core import Server, lazy_submodules

server = Server(
    "diff-analysis",
    __name__,
    about="Reviews diffs, commits and source in Python, JavaScript, TypeScript, Go and Java, and "
    "reads profiles and benchmark results. It runs no code. rules://{id} explains a finding.",
)

__getattr__ = lazy_submodules(__name__)
