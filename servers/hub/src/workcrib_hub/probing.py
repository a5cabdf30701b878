"""Starts each server as a host would, and sees whether it answers."""

import os
import sys
import time
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from workcrib_core import Call, UserError, registry
from workcrib_core.errors import shortened
from workcrib_core.store import engines, log
from workcrib_hub.background import PROBING
from workcrib_hub.models import Probe, Status

_SECONDS = 60


def status(call: Call, name: str | None) -> Status:
    if name and name not in registry.names():
        registry.load(name)  # says what is near
    names = [name] if name else list(call.context.servers or registry.names())
    probes = anyio.run(_probe_all, call, names)
    try:
        log.last_id(call.db)
        store, reachable = f"ok ({'SQLite' if engines.store_of(call).path else 'PostgreSQL'})", True
    except UserError as error:
        store, reachable = str(error), False
    healthy = reachable and all(probe.status == "ok" for probe in probes)
    return Status(healthy=healthy, store=store, servers=probes)


async def _probe_all(call: Call, names: list[str]) -> list[Probe]:
    found: dict[str, Probe] = {}
    room = anyio.Semaphore(os.cpu_count() or 2)

    async def probe(name: str) -> None:
        async with room:
            found[name] = await _probe(call, name)
        call.progress(len(found), len(names), name)

    async with anyio.create_task_group() as tasks:
        for name in names:
            tasks.start_soon(probe, name)
    return [found[name] for name in names]


async def _probe(call: Call, name: str) -> Probe:
    command = StdioServerParameters(
        command=sys.executable,
        args=["-P", "-m", "workcrib_cli.scripts", name],
        env={**call.context.env, PROBING: "1"},
        cwd=call.context.cwd,
    )
    start = time.monotonic()
    probe = Probe(name=name, status="failing", milliseconds=0)
    try:
        with Path(os.devnull).open("w") as quiet, anyio.fail_after(_SECONDS):
            async with Client(stdio_client(command, quiet), mode="legacy") as client:
                probe.tools = len((await client.list_tools()).tools)
                probe.version = client.server_info.version if client.server_info else None
                probe.status, probe.milliseconds = "ok", round((time.monotonic() - start) * 1000)
    except Exception as error:  # a broken server may fail in any way
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        reason = shortened(str(error) or type(error).__name__, 200)
        probe.error = f"{reason}. `workcrib doctor` tells more."
        probe.milliseconds = round((time.monotonic() - start) * 1000)
    return probe
