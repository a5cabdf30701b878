"""The api server's results and nested arguments."""

from typing import Annotated, Any, Literal

from pydantic import WithJsonSchema

from workcrib_core.fields import File, Rounded, Text
from workcrib_core.models import Model
from workcrib_core.pages import Page

Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"]
Headers = dict[str, str]
Query = Annotated[dict[str, Any], WithJsonSchema({"type": "object"})]
Body = Annotated[
    Any,
    WithJsonSchema(
        {"anyOf": [{"type": "string"}, {"type": "object"}, {"type": "array", "items": {}}]}
    ),
]


class Endpoint(Model):
    method: str
    path: str
    file: str
    line: int
    handler: str | None = None
    summary: str | None = None
    deprecated: bool | None = None


class Endpoints(Page[Endpoint]):
    formats: list[str]
    webhooks: list[str] | None = None
    notes: list[str] | None = None


class GivenEndpoint(Model):
    method: Literal[Method, "ANY", "TRACE", "WEBSOCKET"]
    path: Text
    summary: Text | None = None
    description: Text | None = None
    deprecated: bool | None = None
    # These let the items of extract-endpoints pass as they are.
    handler: str | None = None
    file: str | None = None
    line: int | None = None


class Generated(Model):
    operations: int
    document: dict[str, Any] | None = None
    written_to: str | None = None
    notes: list[str] | None = None


class Change(Model):
    breaking: bool
    operation: str
    change: str


class Changes(Page[Change]):
    breaking: int
    notes: list[str] | None = None


class Timing(Model):
    total_ms: Rounded


class Response(Model):
    status: int
    url: str
    headers: Headers
    body: Any
    bytes: int
    timing: Timing
    redirects: list[str] | None = None
    operation: str | None = None
    mismatches: list[str] | None = None
    written_to: str | None = None
    notes: list[str] | None = None


class Side(Model):
    url: str | None = None
    method: Method = "GET"
    headers: Headers | None = None
    query_params: Query | None = None
    file_path: File | None = None
    body: Body = None
    status: int | None = None


class Difference(Model):
    path: str
    kind: Literal["added", "removed", "changed", "type"]
    first: str | None = None
    second: str | None = None


class Comparison(Model):
    identical: bool
    total: int
    ignored: int
    differences: list[Difference]


class Curl(Model):
    command: str
    operation: str | None = None
    mismatches: list[str] | None = None
