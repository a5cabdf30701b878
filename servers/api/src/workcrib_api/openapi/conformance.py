"""Whether a response is as its OpenAPI document says.

A mismatch names the place and the rule, and never the value, which may be a secret.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

from jsonschema import Draft4Validator, Draft202012Validator, FormatChecker, ValidationError
from jsonschema.exceptions import UnknownType, best_match
from jsonschema.validators import extend
from referencing import Registry
from referencing.exceptions import Unresolvable

from workcrib_api.openapi.reading import PLACEHOLDER, Operation, Spec, covering, mapping, media_type
from workcrib_api.openapi.shapes import flattened
from workcrib_api.web.bodies import Content
from workcrib_api.web.differences import path_of
from workcrib_core.errors import listed
from workcrib_core.web import Answer

MOST_MISMATCHES = 50

_NO_REMOTES: Registry[Any] = Registry()  # the default one fetches

_FORMATS = FormatChecker(["date", "email", "ipv4", "ipv6", "uuid"])
_DATE_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)", re.IGNORECASE)
_FORMATS.checks("date-time")(lambda v: not isinstance(v, str) or bool(_DATE_TIME.fullmatch(v)))
_TYPES = {
    type(None): "null",
    bool: "a boolean",
    str: "a string",
    list: "an array",
    dict: "an object",
}


def check(spec: Spec, method: str, answer: Answer, body: Content) -> tuple[str | None, list[str]]:
    """The operation that the request belongs to, and the mismatches."""
    path = answer.url.raw_path.decode().partition("?")[0]
    operation = _operation(spec, method, path)
    if not (
        operation := operation or (_operation(spec, "GET", path) if method == "HEAD" else None)
    ):
        return None, [f"The spec has no operation for {method} {path}"]
    found = list(islice(_mismatches(spec, operation, method, answer, body), MOST_MISMATCHES + 1))
    if len(found) > MOST_MISMATCHES:
        found[-1] = f"Checking stopped after {MOST_MISMATCHES} mismatches"
    return str(operation), found


def _operation(spec: Spec, method: str, path: str) -> Operation | None:
    def fits(template: str) -> bool:
        literals = PLACEHOLDER.split(template.rstrip("/"))[::2]
        if not path.startswith(literals[0].rstrip("/")):
            return False
        return bool(re.fullmatch("[^/]+".join(map(re.escape, literals)), path.rstrip("/")))

    # A local server often lacks the prefix that the published one has.
    fitting = [
        each
        for each in spec.operations
        if each.method == method and any(fits(base + each.path) for base in {"", *each.base_paths})
    ]
    return min(fitting, key=lambda each: ["{" in s for s in each.path.split("/")], default=None)


def _mismatches(
    spec: Spec, operation: Operation, method: str, answer: Answer, body: Content
) -> Iterator[str]:
    known, status = operation.responses, str(answer.status)
    if not (expected := known.get(status) or known.get(f"{status[0]}XX") or known.get("default")):
        yield f"Status {status} is not in the spec, which has {listed(known) or 'none'}"
        return
    for name, header in expected.headers.items():
        if header.required and name not in answer.headers:
            yield f"The required header {header.name} is missing"
    if method == "HEAD" or answer.cut or not expected.content:
        return
    kind = media_type(answer.headers.get("content-type", ""))
    if not (declared := covering(kind, expected.content)):
        yield f"Content-Type is {kind or 'missing'}, and the spec has {listed(expected.content)}"
    elif kind.endswith(("/json", "+json")) and not body.is_json:
        yield "The body is not valid JSON"
    elif kind.endswith(("/json", "+json")):
        validator = _validator(spec.version >= "3.1")
        try:
            checker = validator({}).evolve(schema=expected.content[declared])
            yield from map(_said, checker.iter_errors(body.value))
        except (RecursionError, UnknownType, Unresolvable, re.error, TypeError, AttributeError):
            # The request was sent, so its response is reported in any case.
            yield "The body was not fully checked: its schema is not valid, or includes itself"


@cache
def _validator(is_modern: bool) -> Any:
    base: Any = Draft202012Validator if is_modern else Draft4Validator

    def nullable(keyword: str) -> Any:
        def checked(validator: Any, rule: Any, value: Any, schema: Any) -> Any:
            if value is not None or not (schema.get("nullable") or schema.get("x-nullable")):
                yield from base.VALIDATORS[keyword](validator, rule, value, schema)

        return checked

    def required(validator: Any, names: Any, value: Any, schema: Any) -> Any:
        for name in names if isinstance(value, dict) and isinstance(names, list) else ():
            parts = flattened([mapping(schema.get("properties")).get(name)])
            if name not in value and not any(part.get("writeOnly") for part in parts):
                yield ValidationError(f"lacks the required property `{name}`")

    def unfetched(*_: Any) -> None:
        """Local references are linked by now, and remote ones are never fetched."""

    keywords = {k: nullable(k) for k in ("type", "enum", "allOf", "anyOf", "oneOf")}
    references = dict.fromkeys(["$ref", "$dynamicRef"], unfetched)
    extended = extend(base, keywords | references | {"required": required})  # type: ignore[no-untyped-call]

    def evolve(self: Any, **changes: Any) -> Any:
        # The library's own would go back to a stock validator, which fetches, at any `$schema`.
        return extended(
            changes.get("schema", self.schema), format_checker=_FORMATS, registry=_NO_REMOTES
        )

    extended.evolve = evolve
    return extended


def _said(error: ValidationError) -> str:
    if error.context:
        error = best_match([error])
    keyword, rule = str(error.validator), error.validator_value
    if keyword in ("required", "additionalProperties"):
        problem = error.message[0].lower() + error.message[1:]
    elif keyword == "type":
        wanted = listed(rule, "or") if isinstance(rule, list) else rule
        problem = f"is {_TYPES.get(type(error.instance), 'a number')}, and the spec has {wanted}"
    elif keyword in ("oneOf", "anyOf"):
        problem = f"fits {'none' if error.context else 'more than one'} of its alternatives"
    else:
        problem = f"breaks {keyword}" + ("" if isinstance(rule, dict) else f": {rule}")
    return f"{path_of(['body', *error.absolute_path])} {problem}"
