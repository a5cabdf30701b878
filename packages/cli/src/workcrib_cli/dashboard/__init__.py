"""The dashboard's two routes: a public shell that holds no data, and the data."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from workcrib_cli.dashboard import snapshot
from workcrib_contracts import components
from workcrib_core import Call, Server
from workcrib_core.context import Context
from workcrib_core.errors import NotFoundError, UserError
from workcrib_core.store import log

SHELL = "/"

_FILES = ("page.css", "charts.js", "panels.js", "page.js")
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def routes(servers: Sequence[Server]) -> list[Route]:
    served = {each.name: each for server in servers for each in server.readable()}
    page = components.document("Workcrib", Path(__file__).parent, *_FILES)
    policy = f"{page.policy}; connect-src 'self'; frame-ancestors 'none'"

    def shell(_: Request) -> Response:
        return HTMLResponse(page.html, headers=_HEADERS | {"Content-Security-Policy": policy})

    def data(request: Request) -> Response:
        context, project = request.state.context, request.query_params.get("project")
        try:
            headers = _HEADERS | {"ETag": _version(context, project)}
            # A proxy that compresses marks the tag as weak.
            if request.headers.get("if-none-match", "").removeprefix("W/") == headers["ETag"]:
                return Response(status_code=304, headers=headers)
            return JSONResponse(snapshot.of(context, served, project), headers=headers)
        except NotFoundError as error:
            return JSONResponse({"error": str(error)}, 404, _HEADERS)
        except (UserError, OSError):
            return JSONResponse({"error": "The store cannot be reached."}, 503, _HEADERS)

    return [Route(SHELL, shell), Route("/dashboard.json", data)]


def _version(context: Context, project: str | None) -> str:
    """Changes with each event, each minute and the caller's rights. Till then no tool need run."""
    with Call(context) as call:
        state = (log.last_id(call.db), f"{call.now:%F %R}", context.caller, project)
    return f'"{hashlib.sha256(repr(state).encode()).hexdigest()[:32]}"'
