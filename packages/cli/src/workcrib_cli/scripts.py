"""The `workcrib-NAME` commands: a script that points at `workcrib_cli.scripts:NAME` serves NAME."""

import sys
from collections.abc import Callable
from functools import partial


def serve(name: str) -> None:
    from workcrib_core import registry, stdio

    stdio.main(registry.load(name))


def __getattr__(name: str) -> Callable[[], None]:
    if name.startswith("_"):
        raise AttributeError(name)
    return partial(serve, name.replace("_", "-"))


if __name__ == "__main__":
    serve(sys.argv[1])
