"""The api server's tools."""

from functools import partial
from typing import Annotated

from pydantic import Field

from workcrib_api import inventory, server
from workcrib_api.models import (
    Body,
    Changes,
    Comparison,
    Curl,
    Endpoints,
    Generated,
    GivenEndpoint,
    Headers,
    Method,
    Query,
    Response,
    Side,
)
from workcrib_api.openapi import comparing, generating
from workcrib_api.web import curl, differences, exchanges, requests
from workcrib_core import Call, Paging, UserError
from workcrib_core.fields import File, FileOrFolder, Name, OutputPath, Overwrite

Timeout = Annotated[int, Field(ge=1, le=120_000)]


@server.reads(worker=120)
def extract_endpoints(
    call: Call,
    file_path: FileOrFolder,
    paging: Paging,
    filter: Annotated[str, "Part of `METHOD /path`"] = "",
) -> Endpoints:
    """Find the endpoints in FastAPI, Flask, Django, Express or NestJS source (a file or folder),
    or in an OpenAPI document. Returns a page with full paths, files and lines. Use it to learn
    what an API offers."""
    return inventory.page(call.files, file_path, filter, paging)


@server.reads(worker=120, whole=True)
def generate_openapi(
    call: Call,
    file_path: FileOrFolder | None = None,
    endpoints: list[GivenEndpoint] | None = None,
    title: Name = "API",
    version: Name = "1.0.0",
    output_file_path: OutputPath | None = None,
    overwrite: Overwrite = False,
) -> Generated:
    """Write an OpenAPI 3.1 document from source or from endpoints. Returns it, or saves it as JSON
    or YAML. Use it to document an API."""
    if bool(file_path) == bool(endpoints):
        raise UserError("Give exactly one of `filePath` and `endpoints`.")
    result = generating.generate(call.files, file_path, endpoints or [], title, version)
    if output_file_path:
        text = generating.as_text(result.document, output_file_path)
        written = call.files.write(output_file_path, text, overwrite=overwrite)
        result.written_to, result.document = call.files.shown(written), None
    return result


@server.reads(worker=120)
def compare_openapi(call: Call, base_path: File, revision_path: File, paging: Paging) -> Changes:
    """Compare two OpenAPI documents (2, 3.0 or 3.1). Returns how many changes break existing
    clients, and a page of all changes, those first. Use it before you release an API change."""
    return comparing.page(call.files, base_path, revision_path, paging)


# Never a read: only the server at the other end knows what a request changes.
@server.writes(
    worker=180, network=True, destructive=True, more="Give outputFilePath to save a whole body."
)
def send_request(
    call: Call,
    method: Method,
    url: str,
    headers: Headers | None = None,
    body: Body = None,
    query_params: Query | None = None,
    timeout_ms: Timeout = 30_000,
    spec_path: File | None = None,
    follow_redirects: bool = True,
    output_file_path: OutputPath | None = None,
) -> Response:
    """Send an HTTP request to loopback or an allowed host. Returns the status, headers, body and
    timing, with credentials masked, and any mismatches with the OpenAPI document at specPath. Use
    it to try an API."""
    request = requests.prepare(method, url, headers, body, query_params)
    return exchanges.send(
        call, request, timeout_ms / 1000, follow_redirects, spec_path, output_file_path
    )


@server.reads(worker=180, network=True, more="Give ignore to pass over those already seen.")
def compare_responses(
    call: Call,
    first: Side,
    second: Side,
    ignore: Annotated[list[Name], "Keys or paths, as body.items[*].id"] | None = None,
) -> Comparison:
    """Compare two responses, each a url to GET, a saved filePath or a body. Returns the
    differences by path. Use it to check one version or environment against another."""
    return differences.compare(*exchanges.both(call, first, second), ignore or [])


@server.reads(whole=True)
def generate_curl(
    call: Call,
    method: Method,
    url: str,
    headers: Headers | None = None,
    body: Body = None,
    query_params: Query | None = None,
    timeout_ms: Timeout | None = None,
    spec_path: File | None = None,
    follow_redirects: bool = True,
) -> Curl:
    """Write a request as a curl command, without sending it. Returns the command, quoted for a
    POSIX shell, and the request's mismatches with the OpenAPI document at specPath. Use it to
    share or script a request."""
    request = requests.prepare(method, url, headers, body, query_params)
    command = curl.command(request, timeout_ms, follow_redirects)
    if not spec_path:
        return Curl(command=command)
    # A spec may be large, and its patterns are a user's regexes.
    return call.work(
        partial(exchanges.checked, call.files, spec_path, request, command), seconds=120
    )
