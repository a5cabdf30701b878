"""The HTTP application: each server at /NAME/mcp, the dashboard, and a health check."""

from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import BaseRoute, Mount, Route

from workcrib_cli import dashboard, presence
from workcrib_cli.gate import LOOPBACK, Gate
from workcrib_core import Call, Server, __version__, protocol
from workcrib_core.context import Context
from workcrib_core.errors import UserError
from workcrib_core.store import log

MAX_REQUEST_BYTES = 64 * 2**20


async def _context_of(request: protocol.Request) -> Context:
    assert request.request
    context: Context = request.request.state.context
    return context


def application(
    servers: Sequence[Server],
    context: Context,
    *,
    token: str | None,
    hosts: Collection[str] = (),
    stateless: bool = False,
) -> Gate:
    adapted = {server.name: protocol.adapt(server, _context_of, context) for server in servers}

    def health(request: Request) -> JSONResponse:
        try:
            with Call(context) as call:
                log.last_id(call.db)
        except (UserError, OSError):
            return JSONResponse({"status": "the store cannot be reached"}, 503)
        status = {"status": "ok", "version": __version__, "servers": list(adapted)}
        return JSONResponse(status | presence.answer(request.query_params))

    routes: list[BaseRoute] = [Route("/health", health), *dashboard.routes(servers)]
    for name, server in adapted.items():
        app = server.streamable_http_app(
            stateless_http=stateless,
            max_request_body_size=MAX_REQUEST_BYTES,
            # The gate checks Host and Origin, for these routes and all others.
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )
        routes.append(Mount(f"/{name}", app))

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            for server in adapted.values():
                await stack.enter_async_context(server.session_manager.run())
            yield

    allowed = {*LOOPBACK, *(host.lower() for host in hosts)}
    routed = Starlette(routes=routes, lifespan=lifespan)
    return Gate(routed, context, token, allowed, public=[dashboard.SHELL])
