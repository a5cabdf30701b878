"""What every HTTP request passes first: the Host and Origin checks, and the token."""

import hashlib
import hmac
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from anyio import to_thread
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from workcrib_core import Call
from workcrib_core.context import Context
from workcrib_core.errors import UserError
from workcrib_core.store import accounts

LOOPBACK = ("127.0.0.1", "localhost", "::1")


@dataclass
class Gate:
    """Puts the caller's `Context` in the request's state, or answers with a refusal."""

    app: ASGIApp
    context: Context
    token: str | None  # the owner's; None lets a request without a token in as the owner
    hosts: Collection[str]
    public: Collection[str]  # paths that hold no data

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan" and (refusal := await self._admit(scope)):
            status, message = refusal
            headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
            await JSONResponse({"error": message}, status, headers)(scope, receive, send)
        else:
            await self.app(scope, receive, send)

    async def _admit(self, scope: Scope) -> tuple[int, str] | None:
        if scope["path"] == "/health":  # a load balancer asks by address, not by name
            return None
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if _host_name(f"//{host}") not in self.hosts:
            return 421, "This host name is not allowed. Start the server with --allowed-host NAME."
        if (origin := headers.get("origin")) and origin.partition("://")[2].lower() != host.lower():
            return 403, "Requests from other sites are not allowed."
        if scope["path"] in self.public:
            return None
        scheme, _, token = headers.get("authorization", "").partition(" ")
        token = token.strip() if scheme.lower() == "bearer" else ""
        try:
            context = await self._context_of(token)
        except UserError:
            return 503, "The store cannot be reached."
        if not context:
            return 401, "Send a valid token as: Authorization: Bearer TOKEN"
        scope["state"] = {**scope.get("state", {}), "context": context}
        # The SDK lets only the client that opened a session use it.
        client_id = hashlib.sha256(token.encode()).hexdigest()
        scope["user"] = AuthenticatedUser(AccessToken(token="", client_id=client_id, scopes=[]))
        return None

    async def _context_of(self, token: str) -> Context | None:
        if hmac.compare_digest(token.encode(), (self.token or "").encode()):
            return self.context
        return await to_thread.run_sync(self._personal, token) if token else None

    def _personal(self, token: str) -> Context | None:
        with Call(self.context) as call:
            caller = accounts.holder_of(call.db, token)
        return replace(self.context, caller=caller) if caller else None


def _host_name(url: str) -> str | None:
    with suppress(ValueError):
        return urlsplit(url).hostname
    return None
