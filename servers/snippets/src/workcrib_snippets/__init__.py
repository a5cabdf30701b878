"""Reusable code: snippets, templates and patterns."""

from workcrib_core import Server, lazy_submodules

server = Server(
    "snippets",
    __name__,
    about="Keeps and finds reusable code, starts projects from templates, and tests, explains "
    "and converts regular expressions. Search before you write what the team may already have.",
)

__getattr__ = lazy_submodules(__name__)
