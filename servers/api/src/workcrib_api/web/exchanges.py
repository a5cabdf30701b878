"""What send-request, generate-curl and compare-responses make of their requests."""

from pathlib import Path
from typing import Any

from workcrib_api.models import Curl, Response, Side, Timing
from workcrib_api.openapi import conformance, reading
from workcrib_api.web import requests
from workcrib_api.web.bodies import Content
from workcrib_api.web.masking import Mask
from workcrib_api.web.reach import Reach
from workcrib_api.web.sending import MAX_BYTES, Exchange, Sender, look_up
from workcrib_core import Call
from workcrib_core.errors import RefusedError, UserError, shortened
from workcrib_core.files import Files
from workcrib_core.web import Web
from workcrib_formats.textfiles import read_bytes

_COMPARING_SECONDS = 30
# Past these, JSON is shown as text, of which a reply holds only the start.
_MOST_CHARACTERS, _MOST_LEVELS = 100_000, 50
_OVERRIDES = {"x-http-method-override", "x-http-method", "x-method-override", "_method"}
# These differ between any two responses, or only follow from the body.
_PASSING_HEADERS = {
    *("age", "cf-ray", "connection", "content-length", "date", "etag", "expires", "keep-alive"),
    *("last-modified", "server-timing", "set-cookie", "traceparent", "transfer-encoding"),
    *("x-amzn-trace-id", "x-correlation-id", "x-request-id", "x-response-time", "x-runtime"),
}


def _exchange(call: Call, request: requests.Request, seconds: float, follow: bool) -> Exchange:
    with Web(call.context.env) as web:
        web.prepare(request.url)
        return Sender(Reach.of(call), look_up, web.request).send(request, seconds, follow)


def send(
    call: Call,
    request: requests.Request,
    seconds: float,
    follow: bool,
    spec_path: Path | None,
    output: Path | None,
) -> Response:
    # Whatever can be refused is refused before the request has changed anything.
    spec = reading.read(call.files, spec_path).complete() if spec_path else None
    if output and output.exists():
        raise UserError(f"{output} exists, so nothing was sent. Give another outputFilePath.")
    last, answer, redirects, took = _exchange(call, request, seconds, follow)
    mask, content = Mask([request]), Content.of_answer(answer)
    whole = len(content.text) <= _MOST_CHARACTERS and _is_shallow(content.value)
    response = Response(
        status=answer.status,
        url=mask.text(str(answer.url)),
        headers=mask.value(dict(answer.headers)),
        body=mask.value(content.value if whole else content.text),
        bytes=len(answer.body),
        timing=Timing(total_ms=took * 1000),
        redirects=[mask.text(f"{each.status} {each.url}") for each in redirects] or None,
    )
    notes = []
    if answer.cut:
        notes.append(f"The body passes {MAX_BYTES:,} bytes. It was cut, not checked and not saved.")
    elif output:
        response.written_to = call.files.shown(call.files.write(output, answer.body))
    if spec:
        response.operation, found = conformance.check_response(spec, last.method, answer, content)
        response.mismatches = [shortened(mask.text(each), 300) for each in found]
        notes += spec.notes
    response.notes = notes or None
    return response


def checked(files: Files, spec_path: Path, request: requests.Request, command: str) -> Curl:
    operation, found = conformance.check_request(reading.read(files, spec_path).complete(), request)
    mask = Mask([request])
    mismatches = [shortened(mask.text(each), 300) for each in found]
    return Curl(command=command, operation=operation, mismatches=mismatches)


def _is_shallow(value: Any) -> bool:
    level = [value]
    for _ in range(_MOST_LEVELS):
        holders = [node for node in level if isinstance(node, dict | list)]
        level = [each for n in holders for each in (n.values() if isinstance(n, dict) else n)]
    return not level


def both(call: Call, first: Side, second: Side) -> tuple[dict[str, Any], dict[str, Any], Mask]:
    """The parts that both sides have, of status, headers and body."""
    wanted = [_reading_request("first", first), _reading_request("second", second)]
    a, b = (
        _fetched(call, request) if request else _saved(side)
        for side, request in zip((first, second), wanted, strict=True)
    )
    shared = [part for part in a if part in b]
    return {p: a[p] for p in shared}, {p: b[p] for p in shared}, Mask(filter(None, wanted))


def _reading_request(name: str, side: Side) -> requests.Request | None:
    if side.url is None:
        if (side.file_path is None) == (side.body is None):
            raise UserError(f"Give `{name}` exactly one of url, filePath and body.")
        return None
    request = requests.prepare(side.method, side.url, side.headers, side.body, side.query_params)
    names = {each.lower() for each in [*request.headers, *request.url.params]}
    names |= {each.replace("_", "-") for each in names}  # CGI reads the two alike
    if side.method not in ("GET", "HEAD") or side.body is not None or names & _OVERRIDES:
        raise RefusedError(
            f"`{name}` could change something, and compare-responses only reads: it sends GET or "
            "HEAD, with no body or method override. Use send-request with an outputFilePath, and "
            "compare the files.",
            "a reading tool sends no request that changes something",
        )
    if side.file_path or side.status:
        raise UserError(f"`{name}` has a url, so it takes no filePath or status.")
    return request


def _fetched(call: Call, request: requests.Request) -> dict[str, Any]:
    answer = _exchange(call, request, _COMPARING_SECONDS, follow=True).answer
    if answer.cut:
        raise UserError(f"A body passes the limit of {MAX_BYTES:,} bytes. Ask for a smaller one.")
    headers = _lasting(dict(answer.headers))
    return {"status": answer.status, "headers": headers, "body": Content.of_answer(answer).value}


def _saved(side: Side) -> dict[str, Any]:
    body = Content.of_text(side.body).value if isinstance(side.body, str) else side.body
    if side.file_path:
        content = Content.of_bytes(read_bytes(side.file_path, MAX_BYTES))
        if side.file_path.suffix.lower() == ".json" and not content.is_json:
            raise UserError(f"{side.file_path.name} is not valid JSON. Mend it, or name it .txt.")
        body = content.value
    parts = {"status": side.status, "headers": side.headers and _lasting(side.headers)}
    return {name: part for name, part in parts.items() if part is not None} | {"body": body}


def _lasting(headers: dict[str, str]) -> dict[str, str]:
    return {k.lower(): v for k, v in headers.items() if k.lower() not in _PASSING_HEADERS}
