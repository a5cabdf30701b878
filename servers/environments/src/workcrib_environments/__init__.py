"""Where the code runs: containers and variables."""

from workcrib_core import Server, lazy_submodules

server = Server(
    "environments",
    __name__,
    about="Reads, checks and writes Compose files, Dockerfiles and .env files, with no Docker "
    "engine. Prefer it to opening a .env file: it never returns a secret.",
)

__getattr__ = lazy_submodules(__name__)
