"""A request as it goes on the wire, whether it is sent or written as a command."""

import json
import re
from base64 import b64encode
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

import httpx2

from workcrib_core.errors import UserError, shortened
from workcrib_core.web import address

MAX_BODY_BYTES = 10_000_000

_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


@dataclass(frozen=True)
class Request:
    method: str
    url: httpx2.URL
    headers: httpx2.Headers
    content: bytes | None


def prepare(
    method: str, url: str, headers: dict[str, str] | None, body: Any, query: dict[str, Any] | None
) -> Request:
    target, fields = address(url.strip()).copy_with(fragment=None), _checked(headers or {})
    if query and (added := _form(query, "queryParams")):
        target = target.copy_with(query=b"&".join(filter(None, [target.query, added])))
    if target.userinfo:
        pair = b64encode(f"{target.username}:{target.password}".encode()).decode()
        fields.setdefault("Authorization", f"Basic {pair}")
        target = target.copy_with(userinfo=b"")
    if body is None:
        return Request(method, target, fields, None)
    if method == "HEAD":
        raise UserError("A HEAD request has no body. Leave it out, or use another method.")
    if isinstance(body, str):
        content = body.encode()
        kind = "application/json" if _is_json(body) else "text/plain; charset=utf-8"
    elif isinstance(body, dict) and "x-www-form-urlencoded" in fields.get("content-type", ""):
        content, kind = _form(body, "body"), ""
    else:
        content, kind = json.dumps(body, ensure_ascii=False).encode(), "application/json"
    if len(content) > MAX_BODY_BYTES:
        raise UserError(f"body has {len(content):,} bytes, and the limit is {MAX_BODY_BYTES:,}.")
    fields.setdefault("Content-Type", kind)
    return Request(method, target, fields, content)


def _checked(headers: dict[str, str]) -> httpx2.Headers:
    for name, value in headers.items():
        if not _TOKEN.fullmatch(name):
            raise UserError(f"{shortened(name)!r} is not a header's name. Give one such as Accept.")
        if _CONTROL.search(value):
            raise UserError(f"The header {name} holds a line break or control code. Remove it.")
        if name.lower() in ("content-length", "transfer-encoding"):
            raise UserError(f"The header {name} follows from the body. Leave it out.")
    return httpx2.Headers([(name, value.strip()) for name, value in headers.items()], "utf-8")


def _form(values: dict[str, Any], argument: str) -> bytes:
    pairs = []
    for name, given in values.items():
        for value in given if isinstance(given, list) else [given]:
            if isinstance(value, dict | list):
                raise UserError(f"{argument}.{shortened(name)} is nested. Give text or a list.")
            if value is not None:
                pairs.append((name, value if isinstance(value, str) else json.dumps(value)))
    return urlencode(pairs, quote_via=quote).encode()


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False
