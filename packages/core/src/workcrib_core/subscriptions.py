"""Tells subscribers when a resource changes, whichever process changed it."""

import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import anyio
from anyio import to_thread
from anyio.abc import TaskStatus
from mcp import MCPError, types
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ResourceUpdated

from workcrib_core import dispatch
from workcrib_core.call import Call
from workcrib_core.context import Context
from workcrib_core.errors import RefusedError, UserError
from workcrib_core.server import Server
from workcrib_core.store import accounts, log

if TYPE_CHECKING:
    from workcrib_core.protocol import ContextOf, Request

POLL_SECONDS = 0.5
REREAD_SECONDS = 5  # files, settings and the date change with no event
MOST_SUBSCRIPTIONS = 256

Seen = tuple[object, str | None]  # when a resource was looked at, and its text if it had one


class Subscriptions:
    def __init__(self, servers: Sequence[Server], context_of: "ContextOf") -> None:
        self.servers = servers
        self.context_of = context_of
        self.legacy: dict[tuple[int, str], anyio.CancelScope] = {}

    async def subscribe(
        self, request: "Request", params: types.SubscribeRequestParams
    ) -> types.EmptyResult:
        context = await self.context_of(request)
        seen = await self._first_look(context, params.uri)
        await self.unsubscribe(request, params)
        if len(self.legacy) >= MOST_SUBSCRIPTIONS:
            # An HTTP session can end without a word, so the oldest subscription makes room.
            self.legacy.pop(next(iter(self.legacy))).cancel()
        notify = partial(request.session.send_resource_updated, params.uri)
        watch = partial(self._watch, context, params.uri, seen, notify)
        scope = await request.lifespan_context.start(watch)
        self.legacy[id(request.session.client_params), params.uri] = scope
        return types.EmptyResult()

    async def unsubscribe(
        self,
        request: "Request",
        params: types.SubscribeRequestParams | types.UnsubscribeRequestParams,
    ) -> types.EmptyResult:
        if scope := self.legacy.pop((id(request.session.client_params), params.uri), None):
            scope.cancel()
        return types.EmptyResult()

    async def listen(
        self, request: "Request", params: types.SubscriptionsListenRequestParams
    ) -> types.SubscriptionsListenResult:
        uris = set(params.notifications.resource_subscriptions or ())
        if len(uris) > MOST_SUBSCRIPTIONS:
            raise MCPError(types.INVALID_PARAMS, f"Listen to {MOST_SUBSCRIPTIONS} URIs at most.")
        context, bus = await self.context_of(request), InMemorySubscriptionBus()
        looks = {uri: await self._first_look(context, uri) for uri in uris}
        async with anyio.create_task_group() as tasks:
            for uri, seen in looks.items():
                notify = partial(bus.publish, ResourceUpdated(uri=uri))
                await tasks.start(self._watch, context, uri, seen, notify)
            result = await ListenHandler(bus)(request, params)
            tasks.cancel_scope.cancel()
        return result

    async def _first_look(self, context: Context, uri: str) -> Seen:
        try:
            return await to_thread.run_sync(self._look, context, uri, None, None)
        except RefusedError as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from None

    async def _watch(
        self,
        context: Context,
        uri: str,
        seen: Seen,
        notify: Callable[[], Awaitable[None]],
        *,
        task_status: TaskStatus[anyio.CancelScope],
    ) -> None:
        look = partial(self._look, context, uri)
        gone = suppress(anyio.BrokenResourceError, anyio.ClosedResourceError, RefusedError)
        with anyio.CancelScope() as scope, gone:
            stamp, text = seen
            task_status.started(scope)
            while True:
                await anyio.sleep(POLL_SECONDS)
                before = text
                stamp, text = await to_thread.run_sync(look, stamp, text)
                if text != before:
                    await notify()

    def _look(self, context: Context, uri: str, stamp: object, text: str | None) -> Seen:
        """The resource's text, read again only if something may have changed since `stamp`.

        Raises RefusedError once a token's holder may not read it, by their rights as they are now.
        """
        latest = None
        try:
            with Call(context) as call:
                latest = (log.last_id(call.db), time.monotonic() // REREAD_SECONDS)
                if latest == stamp:
                    return latest, text
                if context.caller:
                    if not (caller := accounts.caller_named(call.db, context.caller.user)):
                        raise RefusedError("The token was revoked.", "the token was revoked")
                    context = replace(context, caller=caller)
            return latest, dispatch.read_resource(context, self.servers, uri)[1]
        except (UserError, OSError) as error:
            if context.caller and isinstance(error, RefusedError):
                raise
            return latest, None
