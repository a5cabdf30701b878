"""`workcrib stop`, and what `workcrib doctor` says of the shared process."""

import json
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from workcrib_cli import scripts
from workcrib_core.errors import UserError, counted, listed


def _running() -> Iterator[tuple[Path, dict[str, Any]]]:
    """This home's shared processes. After an upgrade the old one runs until its relays leave."""
    if sys.platform == "win32":
        return
    from workcrib_cli import rendezvous

    for path in Path(rendezvous.folder()).glob(f"{rendezvous.home_key()}-*"):
        if connection := rendezvous.dial(str(path)):
            with connection, suppress(ConnectionError, ValueError):
                connection.settimeout(15)
                connection.sendall(b"{}\n")
                yield path, json.loads(connection.recv(4096))


def status() -> str:
    running = listed(
        f"pid {each['pid']} ({each['version']}) with {counted(each['connections'], 'connection')}"
        for _, each in _running()
    )
    idle = "not running; it starts with the first server" if scripts.is_shared() else "off"
    return running or idle


def stop() -> None:
    """End the shared process. Calls in flight get an error, and the next call starts a new one."""
    running = list(_running())
    for path, each in running:
        os.kill(each["pid"], signal.SIGTERM)
        deadline = time.monotonic() + 15
        while path.exists():
            if time.monotonic() > deadline:
                raise UserError(f"Process {each['pid']} has not ended.")
            time.sleep(0.02)
        print(f"Stopped process {each['pid']}.")
    if not running:
        print("The shared process is not running.")
