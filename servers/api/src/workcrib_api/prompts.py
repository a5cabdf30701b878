"""The api server's prompts."""

from typing import Annotated

from workcrib_api import server
from workcrib_core import Call
from workcrib_core.fields import Name


@server.prompt()
def api_review(
    call: Call,
    file_path: Annotated[Name, "Source, a folder or an OpenAPI document"] = ".",
    base_path: Annotated[Name, "The released OpenAPI document"] | None = None,
) -> str:
    """Review an HTTP API for consistency, safety and breaking changes."""
    released = repr(base_path) if base_path else "the released OpenAPI document, if there is one"
    return f"""Review the HTTP API in {file_path!r}.

1. Call `extract-endpoints` and read every page. Its notes say what could not be worked out.
2. Read the handlers. Look for missing authentication or ownership checks, unchecked input, a GET
   that changes something, lists without paging, and names, status codes or error shapes that
   differ from the rest.
3. Call `compare-openapi` with {released} as basePath, and the current document as revisionPath.
   `generate-openapi` makes one from source, but holds only what the code declares, so confirm each
   change in the code.
4. If the API runs locally, try its GET endpoints with `send-request` and a specPath. Ask before
   you send anything that changes data.

Report the breaking changes first, then the findings by severity, each with its endpoint, file,
line and fix. Give a command from `generate-curl` for each fault that you reproduced."""
