"""The `workcrib-NAME` commands: a script that points at `workcrib_cli.scripts:NAME` serves NAME.

A host starts a dozen of these at once, so this and the relay import only the standard library.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def is_shared() -> bool:
    choice = os.environ.get("WORKCRIB_SHARED_PROCESS", "").lower()
    if sys.platform == "win32" or choice in ("off", "false", "0"):
        return False
    # An editable install changes under a process that would go on running the old code.
    return choice in ("on", "true", "1") or "-packages" in __file__


def serve(name: str) -> None:
    if is_shared():
        from workcrib_cli import relay

        if relay.run(name):
            return

    from workcrib_cli import gateway
    from workcrib_core import stdio

    stdio.main(gateway.load(name))


def __getattr__(name: str) -> Callable[[], None]:
    if name.startswith("_"):
        raise AttributeError(name)
    return lambda: serve(name.replace("_", "-"))


if __name__ == "__main__":
    serve(sys.argv[1])
