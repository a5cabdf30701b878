"""`workcrib serve`."""

import secrets
import socket
import sys
from dataclasses import replace
from typing import Annotated

import uvicorn
from cyclopts import Parameter

from workcrib_cli import gateway, launcher
from workcrib_cli.gate import LOOPBACK
from workcrib_core import Call, registry
from workcrib_core.context import Context
from workcrib_core.errors import UserError
from workcrib_core.settings import DATABASE_URL, HTTP_TOKEN

PORT = 8765


def serve(
    *servers: str,
    host: str = "127.0.0.1",
    port: int = PORT,
    allowed_host: Annotated[tuple[str, ...], Parameter(negative=())] = (),
    token: bool = True,
    read_only: Annotated[bool, Parameter(negative=())] = False,
    stateless: bool | None = None,
) -> None:
    """Serve each server at /NAME/mcp, with a health check at /health.

    Parameters
    ----------
    servers
        Default: each one that is installed, and `all`, which reaches them through three tools.
    host
        The address to listen on.
    port
        0 takes any free port.
    allowed_host
        A name by which clients reach this server. Needed beyond loopback; may be repeated.
    token
        --no-token lets anyone on this machine in as you. On loopback only.
    read_only
        Hide and refuse every tool that writes.
    stateless
        Keep no sessions, so that any replica can answer. Default: on with PostgreSQL.
    """
    if host not in LOOPBACK and not token:
        raise UserError("--no-token is only for loopback.")
    if host not in LOOPBACK and not allowed_host:
        raise UserError(f"To listen on {host}, name the server with --allowed-host NAME.")
    chosen = [*map(gateway.load, servers)] or [*registry.servers(), gateway.server]
    context = Context.of_process()
    context = replace(context, read_only=read_only or context.read_only)
    with Call(context) as call:
        _ = call.db  # fail now if the store cannot be opened
    settings = call.settings
    if token and not settings[HTTP_TOKEN]:
        settings.save(HTTP_TOKEN, secrets.token_urlsafe(32))
    app = launcher.application(
        chosen,
        context,
        token=settings[HTTP_TOKEN] if token else None,
        hosts=allowed_host,
        stateless=bool(settings[DATABASE_URL]) if stateless is None else stateless,
    )

    with _listen(host, port) as listener:
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        lines = [f"Serving at {address}", *(f"  {address}/{s.name}/mcp" for s in chosen)]
        if token:  # a log is no place for it
            shown = (
                settings[HTTP_TOKEN] if sys.stdout.isatty() else "$(workcrib config get http_token)"
            )
            lines.append(f"Send the header: Authorization: Bearer {shown}")
        print(*lines, sep="\n", flush=True)
        config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=3)
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        raise UserError(f"Cannot listen on {host}:{port}: {error}. Try another --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener
