"""Understanding a repository and what it depends on."""

from workcrib_core import Server, lazy_submodules

server = Server(
    "codebase",
    __name__,
    about="Searches and maps a repository, reads its history, and audits its dependencies. "
    "Understands Python, JavaScript, TypeScript, Go and Java.",
)
__getattr__ = lazy_submodules(__name__)
