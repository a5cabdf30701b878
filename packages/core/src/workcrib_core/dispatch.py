"""The one way in to tools, resources and prompts, for every transport and the command line."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from functools import partial
from typing import Any

from workcrib_core import access, registry, workers
from workcrib_core import progress as progress_module
from workcrib_core.call import Call
from workcrib_core.context import Context
from workcrib_core.errors import (
    NotFoundError,
    RefusedError,
    StoreError,
    UserError,
    did_you_mean,
    masked,
    shortened,
)
from workcrib_core.logs import logger
from workcrib_core.progress import Progress
from workcrib_core.replies import Reply
from workcrib_core.resources import Resource, Turn
from workcrib_core.schemas import Schema
from workcrib_core.server import Server
from workcrib_core.settings import ALLOW_CODE_EXECUTION as CODE
from workcrib_core.store import audit, log
from workcrib_core.tools import Tool

Receipt = Callable[[Call, Reply], None]

INTERNAL_ERROR = "Internal error. The server's log on stderr has the details."


def call_tool(
    context: Context,
    server: Server,
    name: str,
    arguments: Mapping[str, Any],
    progress: Progress | None = None,
    receipt: Receipt | None = None,
) -> Reply:
    """A mistake or a bug comes back as an error reply. Only an unknown tool raises.

    A picklable `receipt` joins the transaction of a tool that writes to the store, just before it
    commits. With one, a caller can make a write happen exactly once, and gets a StoreError raised
    so that it can try again.
    """
    if not (tool := server.tools.get(name)):
        hint = did_you_mean(name[:100], server.tools)
        raise NotFoundError(f"{server.name} has no tool named {shortened(name)}.{hint}")
    progress = progress or Progress()
    try:
        admit(context, tool, arguments)
        if not receipt:
            _keep_up(context, server)
        if seconds := tool.traits.get("worker"):
            job = partial(_in_worker, context, server.name, name, dict(arguments), receipt)
            return workers.run(job, seconds=seconds, progress=progress, topic=server.name)
        return _run(context, server, name, arguments, progress, receipt)
    except RefusedError as error:
        _audit_apart(context, name, arguments, tool.arguments.schema, error.rule)
        return Reply.error(str(error))
    except UserError as error:
        if receipt and isinstance(error, StoreError):
            raise
        if tool.writes and tool.acts_outside(arguments) and not tool.traits.get("forwards"):
            # A request that timed out may still have taken effect.
            _audit_apart(context, name, arguments, tool.arguments.schema)
        return Reply.error(str(error))
    except OSError as error:
        where = f"Cannot use {error.filename}" if error.filename else "The system refused"
        return Reply.error(masked(f"{where}: {error.strerror or error}."))
    except Exception:
        logger.exception("%s failed", name)
        return Reply.error(INTERNAL_ERROR)


def _keep_up(context: Context, server: Server) -> None:
    """Trouble here must not block the tools, which are how a user finds and mends it."""
    try:
        if background := server.module("background"):
            background.keep_up(context, briefly=True)
    except Exception as error:
        is_bug = not isinstance(error, UserError)
        logger.error("%s cannot keep up: %s", server.name, error, exc_info=is_bug)


def admit(context: Context, tool: Tool, arguments: Mapping[str, Any]) -> None:
    """Raise RefusedError unless this caller may make this call."""
    if not (decision := access.decide(context, tool, arguments)).allowed:
        raise RefusedError(f"{tool.name} is refused: {decision.rule}.", decision.rule)
    if tool.traits.get("runs_code") and not (settings := Call(context).settings)[CODE]:
        raise RefusedError(
            f"{tool.name} runs your code, which is off by default. The user can allow it with: "
            f"workcrib config set {settings.in_force(CODE).name} true",
            "running code is not allowed",
        )


def _in_worker(
    context: Context, server: str, name: str, arguments: dict[str, Any], receipt: Receipt | None
) -> Reply:
    return _run(context, registry.load(server), name, arguments, progress_module.to_parent, receipt)


def _run(
    context: Context,
    server: Server,
    name: str,
    arguments: Mapping[str, Any],
    progress: Progress,
    receipt: Receipt | None,
) -> Reply:
    tool = server.tools[name]
    with _begin(context, server, writes=tool.writes, progress=progress) as call:
        reply = tool.run(call, arguments)
        progress.check()
        if call.holds_lock:
            audit.record(call, name, audit.outline(arguments, tool.arguments.schema))
            if receipt:
                receipt(call, reply)
            return reply
    if not (tool.only_reads(arguments) or tool.traits.get("forwards")):
        _audit_apart(context, name, arguments, tool.arguments.schema)
    return reply


def _audit_apart(
    context: Context,
    action: str,
    arguments: Mapping[str, Any],
    schema: Schema,
    refusal: str | None = None,
) -> None:
    """Audit what has no transaction to share. It has happened, so it is reported in any case."""
    try:
        with Call(context, writes=True) as call:
            audit.record(call, action, audit.outline(arguments, schema), refusal)
    except (UserError, OSError) as error:
        logger.warning("%s was not audited: %s", action, error)


def _begin_reading(context: Context, server: Server, what: str) -> Call:
    if not (decision := access.decide_reading(context, server)).allowed:
        _audit_apart(context, what, {}, {"properties": {}}, decision.rule)
        raise RefusedError(f"{what} is refused: {decision.rule}.", decision.rule)
    return _begin(context, server)


def _begin(
    context: Context, server: Server, *, writes: bool = False, progress: Progress | None = None
) -> Call:
    """A call that comes after the server's reactions to whatever happened while it was away."""
    if server.reactions:
        with ExitStack() as undo:
            reading = undo.enter_context(Call(context, progress=progress))
            behind = log.is_behind(reading.db, server)
            if not (behind or writes):
                undo.pop_all()
                return reading
        if behind:
            with Call(context, writes=True) as call:
                log.catch_up(call, server)
    return Call(context, writes=writes, progress=progress)


def read_resource(context: Context, servers: Iterable[Server], uri: str) -> tuple[Resource, str]:
    offered = [(server, resource) for server in servers for resource in server.resources]
    # sprint://current is not sprint://{id}
    for server, resource in sorted(offered, key=lambda each: each[1].is_template):
        if (arguments := resource.match(uri)) is not None:
            with _begin_reading(context, server, resource.uri) as call:
                return resource, resource.read(call, arguments)
    hint = did_you_mean(uri[:200], (resource.uri for _, resource in offered))
    raise NotFoundError(f"No resource {shortened(uri)}.{hint}")


def get_prompt(
    context: Context, servers: Iterable[Server], name: str, arguments: Mapping[str, str]
) -> tuple[str, list[Turn]]:
    """The prompt's description and its turns."""
    owners = {prompt: server for server in servers for prompt in server.prompts}
    if name not in owners:
        raise NotFoundError(f"No prompt named {shortened(name)}.{did_you_mean(name[:100], owners)}")
    prompt = owners[name].prompts[name]
    with _begin_reading(context, owners[name], name) as call:
        return prompt.description, prompt.render(call, arguments)


def complete(
    context: Context,
    servers: Iterable[Server],
    reference: str,
    argument: str,
    typed: str,
    chosen: dict[str, str],
) -> list[str]:
    """Values for an argument of the prompt or the resource template that `reference` names."""
    for server in servers:
        offered = {**server.prompts, **{resource.uri: resource for resource in server.resources}}
        if reference in offered:
            with _begin_reading(context, server, reference) as call:
                call.chosen = chosen
                return offered[reference].complete(call, argument, typed)
    return []
