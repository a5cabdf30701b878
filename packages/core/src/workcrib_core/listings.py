"""A server's tool definitions, kept on disk: making them is a third of a cold start."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pydantic

from workcrib_core.files import write_atomically
from workcrib_core.server import Server

_SHARED = ("workcrib_core", "workcrib_formats", "workcrib_contracts")


def _sources(folder: str) -> Iterator[tuple[str, int, int]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_file():
                yield entry.path, entry.stat().st_mtime_ns, entry.stat().st_size
            elif entry.name != "__pycache__":
                yield from _sources(entry.path)


@cache
def _fingerprint(package: str) -> str:
    spec = find_spec(package)
    folders = (spec.submodule_search_locations or ()) if spec else ()
    return sha256(ascii([sorted(_sources(each)) for each in folders]).encode()).hexdigest()


def definitions(server: Server, home: Path) -> list[dict[str, Any]]:
    if not server.package:
        return [tool.definition for tool in server.tools.values()]
    path = home / "cache" / f"{server.name}.json"
    key = [pydantic.VERSION, *map(_fingerprint, (server.package, *_SHARED))]
    with suppress(OSError, ValueError, LookupError, TypeError):
        if (kept := json.loads(path.read_bytes()))["key"] == key:
            return list(kept["tools"])
    made = [tool.definition for tool in server.tools.values()]
    with suppress(OSError):
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, json.dumps({"key": key, "tools": made}).encode())
    return made
