"""Talk to the installed servers as a host does: through a real client, in memory."""

import base64
import json
import os
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from anyio.from_thread import BlockingPortal
from mcp import Client, types

from workcrib_core import Server, registry
from workcrib_core.context import Context
from workcrib_core.dispatch import INTERNAL_ERROR
from workcrib_core.protocol import adapt
from workcrib_core.replies import TEXT_LIMIT, WHOLE_LIMIT


class Crib(ExitStack):
    """A scratch home and workspace. Each reply is checked against its schema and size limit."""

    def __init__(self, portal: BlockingPortal, scratch: Path) -> None:
        super().__init__()
        self.portal = portal
        self.folder = scratch / "workspace"
        self.folder.mkdir()
        self.env = {
            "PATH": os.environ.get("PATH", os.defpath),
            "HOME": str(scratch / "user"),
            "WORKCRIB_HOME": str(scratch / "home"),
            "WORKCRIB_TIMEZONE": "UTC",
            "WORKCRIB_USER": "tester",
        }
        self.context = Context(self.env, self.folder)
        self.images: list[bytes] = []  # of the last reply
        self._extra: list[Server] = []
        self._clients: dict[str, Client] = {}

    def at(self, time: str) -> None:
        """Stop the clock at an ISO time, in UTC unless it has an offset."""
        moment = datetime.fromisoformat(time)
        moment = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
        self.context = replace(self.context, now=moment)

    def only(self, *servers: str) -> None:
        """Act as if no other server were installed, on a new SQLite store if none was used yet."""
        if self.context.servers is None and not self._clients:
            self.env.pop("WORKCRIB_DATABASE_URL", None)
            (self.context.home / "workcrib.db").unlink(missing_ok=True)
        self.context = replace(self.context, servers=servers)

    def add(self, server: Server) -> None:
        """Serve a server that is not installed, such as one that a test defines."""
        self._extra.append(server)

    def allow(self, *folders: Path) -> None:
        self.env["WORKCRIB_ROOTS"] = os.pathsep.join(map(str, [self.folder, *folders]))

    def write(self, name: str, content: str | bytes) -> str:
        """Put a file in the workspace, and return its name."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def result(self, tool: str, /, **arguments: Any) -> types.CallToolResult:
        server = next(each for each in self._servers() if tool in each.tools)
        plain = json.loads(json.dumps(arguments, default=str))
        result: types.CallToolResult = self.portal.call(self.client(server).call_tool, tool, plain)
        limit = WHOLE_LIMIT if server.tools[tool].traits.get("whole") else TEXT_LIMIT
        assert len(text_of(result).encode()) <= limit
        assert text_of(result) != INTERNAL_ERROR, f"{tool} has a bug: see the captured log"
        blocks = [block for block in result.content if isinstance(block, types.ImageContent)]
        self.images = [base64.b64decode(block.data) for block in blocks]
        return result

    def call(self, tool: str, /, **arguments: Any) -> Any:
        """The structured result of a call that must succeed."""
        result = self.result(tool, **arguments)
        assert not result.is_error, text_of(result)
        return result.structured_content

    def error(self, tool: str, /, **arguments: Any) -> str:
        """The message of a call that must be refused."""
        result = self.result(tool, **arguments)
        assert result.is_error, f"{tool} accepted it: {text_of(result)}"
        return text_of(result)

    def items(self, tool: str, /, **arguments: Any) -> list[Any]:
        """The items of every page."""
        page = self.call(tool, **arguments, limit=100)
        items: list[Any] = page["items"]
        while "nextCursor" in page:
            page = self.call(tool, **arguments, limit=100, cursor=page["nextCursor"])
            items += page["items"]
        return items

    def read(self, uri: str) -> Any:
        """A resource's text, parsed where it is JSON."""
        server = next(
            s for s in self._servers() if any(r.match(uri) is not None for r in s.resources)
        )
        content = self.portal.call(self.client(server).read_resource, uri).contents[0]
        assert isinstance(content, types.TextResourceContents)
        return json.loads(content.text) if content.mime_type == "application/json" else content.text

    def prompt(self, name: str, /, **arguments: object) -> str:
        """The text of all of a prompt's turns."""
        server = next(each for each in self._servers() if name in each.prompts)
        given = {key: str(value) for key, value in arguments.items()}
        turns = self.portal.call(self.client(server).get_prompt, name, given).messages
        return "\n\n".join(
            t.content.text for t in turns if isinstance(t.content, types.TextContent)
        )

    def client(self, server: Server) -> Client:
        """Its methods are coroutines: run them with `crib.portal.call`."""

        async def context_of(_: object) -> Context:
            return self.context

        if server.name not in self._clients:
            client = Client(adapt(server, context_of), cache=None)
            self._clients[server.name] = self.enter_context(
                self.portal.wrap_async_context_manager(client)
            )
        return self._clients[server.name]

    def _servers(self) -> list[Server]:
        return self._extra + registry.servers(self.context)


def text_of(result: types.CallToolResult) -> str:
    return "".join(each.text for each in result.content if isinstance(each, types.TextContent))
