"""Serving one connection, over the process's own streams or any others."""

import io
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
from mcp import MCPError, types
from mcp.server import NotificationOptions
from mcp.server.stdio import stdio_server

from workcrib_core.context import Context
from workcrib_core.protocol import Request, adapt
from workcrib_core.server import Server


class _Workspace:
    """Adds the folders that the host has open to the context, where the host will name them."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.asked = False
        self.lock = anyio.Lock(fast_acquire=True)

    async def __call__(self, request: Request) -> Context:
        async with self.lock:
            offers = request.session.client_capabilities
            asks = not self.asked and request.method != "tools/list"  # starting comes first
            if asks and offers and offers.roots and request.session.can_send_request:
                self.asked = True
                with anyio.move_on_after(3), suppress(MCPError, ValueError):
                    question = types.ListRootsRequest()
                    answer = await request.session.send_request(question, types.ListRootsResult)
                    paths = (url2pathname(urlsplit(str(root.uri)).path) for root in answer.roots)
                    self.context = replace(self.context, workspace=tuple(map(Path, paths)))
        return self.context

    async def changed(self, request: Request, _: object) -> None:
        self.asked = False


async def serve(server: Server, context: Context, lines: Any = None) -> None:
    """Serve until the input closes. `lines` stands in for both stdin and stdout."""
    workspace = _Workspace(context)
    adapted = adapt(server, workspace, context)
    adapted.add_notification_handler(
        "notifications/roots/list_changed", types.NotificationParams, workspace.changed
    )
    async with stdio_server(lines, lines) as (incoming, outgoing):
        options = adapted.create_initialization_options(NotificationOptions())
        await adapted.run(incoming, outgoing, options)


def main(server: Server) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)  # or a stray print reaches the host at exit
    with suppress(KeyboardInterrupt):
        anyio.run(serve, server, Context.of_process())
