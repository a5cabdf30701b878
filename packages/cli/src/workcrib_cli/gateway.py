"""`workcrib-all`: the whole suite through three tools, for hosts that take few."""

from typing import Annotated, Any

from pydantic import Field

from workcrib_core import Call, Model, Server, access, dispatch, registry
from workcrib_core.errors import RefusedError
from workcrib_core.fields import Name, Prose
from workcrib_core.replies import TEXT_LIMIT, Reply, size
from workcrib_core.tools import Tool


class _Gateway(Server):
    def readable(self) -> list[Server]:
        return registry.servers()


server = _Gateway(
    "all",
    None,
    about="A software team's working tools. Search with find-tools, then call what you found.",
)


def load(name: str) -> Server:
    """An installed server, or this one."""
    return server if name == server.name else registry.load(name)


class Found(Model):
    name: str
    description: str
    call_with: str
    input_schema: dict[str, Any] | None = None


class FoundTools(Model):
    tools: list[Found]
    note: str | None = None


@server.reads
def find_tools(
    call: Call,
    query: Annotated[Prose, "What you want to do, in English, or a tool's name"],
    limit: Annotated[int, Field(ge=1, le=15)] = 5,
) -> FoundTools:
    """Search the team's tools: sprints and backlog, budget and time, snippets and regex, code
    review, CI, standups, retros and decisions, incidents and logs, code search and dependencies,
    tests, containers and .env, HTTP APIs, databases, workflows. Returns the best matches with
    their arguments. Use it before calling a tool.
    """
    from workcrib_cli import ranking

    servers = registry.servers(call.context)
    ranked = ranking.ranked(query, servers)
    tools = [tool for tool in ranked if access.decide(call.context, tool, {}).allowed][:limit]
    result = FoundTools(
        tools=[
            Found(
                name=tool.name,
                description=tool.description,
                call_with="call-read-tool" if tool.counts_as_read({}) else "call-write-tool",
            )
            for tool in tools
        ],
        note=None if tools else "Nothing matches. Try other words.",
    )
    for found, tool in zip(result.tools, tools, strict=True):
        if size(result) + size(tool.arguments.schema) < TEXT_LIMIT - 200:
            found.input_schema = tool.arguments.schema
        else:
            result.note = "Search for a tool by its name to get an inputSchema that is left out."
    return result


def _forward(call: Call, tool: Tool, arguments: dict[str, Any]) -> Reply:
    owner = registry.load(tool.server)
    return dispatch.call_tool(call.context, owner, tool.name, arguments, call.progress)


@server.reads(forwards=True, network=True)
def call_read_tool(call: Call, tool: Name, arguments: dict[str, Any] | None = None) -> Reply:
    """Call a tool that only reads, by its name. Returns that tool's result.

    Use it for the tools that find-tools marks with call-read-tool.
    """
    found = registry.tool(tool, call.context)
    if not found.counts_as_read(arguments or {}):
        dispatch.admit(call.context, found, arguments or {})  # or the advice would lead nowhere
        message = f"This call of {tool} does not only read. Use call-write-tool."
        raise RefusedError(message, f"{found.name} does not only read")
    return _forward(call, found, arguments or {})


@server.writes(forwards=True, network=True, destructive=True)
def call_write_tool(call: Call, tool: Name, arguments: dict[str, Any] | None = None) -> Reply:
    """Call a tool that changes records, writes files or runs code, by its name. Returns that
    tool's result. Use it for the tools that find-tools marks with call-write-tool.
    """
    return _forward(call, registry.tool(tool, call.context), arguments or {})
