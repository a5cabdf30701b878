"""Values and arguments as source text."""

import json
import math
import re
from typing import Any

from workcrib_formats.source import Parameter
from workcrib_testing.static.inputs import kind_of
from workcrib_testing.static.program import UNDEFINED, Function, Member, Thing, UnknownError


def python(value: Any) -> str:
    match value:
        case Member(source):
            return source
        case Thing(fields, None):
            return f"SimpleNamespace({', '.join(f'{k}={python(v)}' for k, v in fields.items())})"
        case str() if len(value) > 12 and len(set(value)) == 1:
            return f"{python(value[0])} * {len(value)}"
        case str():
            return json.dumps(value, ensure_ascii=False) if value.isprintable() else repr(value)
        case float() if not math.isfinite(value):
            raise UnknownError
        case None | int() | float() | bytes():
            return repr(value)
        case list() if len(value) > 6 and len(set(map(python, value))) == 1:
            return f"[{python(value[0])}] * {len(value)}"
        case list():
            return f"[{', '.join(map(python, value))}]"
        case tuple():
            return f"({', '.join(map(python, value))}{',' * (len(value) == 1)})"
        case set():
            return f"{{{', '.join(sorted(map(python, value)))}}}" if value else "set()"
        case dict():
            return f"{{{', '.join(f'{python(k)}: {python(v)}' for k, v in value.items())}}}"
    raise UnknownError


def javascript(value: Any) -> str:
    match value:
        case Member(source):
            return source
        case str() if len(value) > 12 and len(set(value)) == 1:
            return f"{javascript(value[0])}.repeat({len(value)})"
        case float() if value.is_integer() and abs(value) < 1e15:
            return f"{value:.0f}"
        case None | bool() | float() | str():
            return json.dumps(value)
        case list() if len(value) > 6 and len(set(map(javascript, value))) == 1:
            return f"Array({len(value)}).fill({javascript(value[0])})"
        case list():
            return f"[{', '.join(map(javascript, value))}]"
        case dict():
            pairs = [
                f"{k if k.isidentifier() else json.dumps(k)}: {javascript(v)}"
                for k, v in value.items()
            ]
            return f"{{ {', '.join(pairs)} }}" if value else "{}"
        case _ if value is UNDEFINED:
            return "undefined"
    raise UnknownError


def python_arguments(function: Function, given: dict[str, Any]) -> str:
    parts, skipped = [], False
    for each in function.parameters:
        if each.name not in given:
            skipped = True
        elif each.kind == "positional_only" and skipped:
            raise UnknownError
        else:
            named = each.kind == "keyword_only" or (each.optional and each.kind == "ordinary")
            parts.append(f"{each.name}=" * named + python(given[each.name]))
    return ", ".join(parts)


def javascript_arguments(function: Function, given: dict[str, Any], *, typed: bool) -> str:
    parts = []
    for each in function.parameters:
        value = given.get(each.name, UNDEFINED)
        parts.append(javascript(value) + " as never" * (typed and not _compiles(each, value)))
    while parts[-1:] == ["undefined"]:
        parts.pop()
    return ", ".join(parts)


def _compiles(parameter: Parameter, value: Any) -> bool:
    """Whether TypeScript surely takes the value. An object has only the fields that are read."""
    declared = parameter.annotation or ""
    if value is UNDEFINED or isinstance(value, Member) or declared in ("any", "unknown"):
        return True
    if isinstance(value, list):
        plain = re.fullmatch(r"(readonly )?(number|string)\[\]", declared)
        return bool(plain) and not any(isinstance(each, dict) for each in value)
    if isinstance(value, dict):
        return False
    listed = re.split(r"\s*\|\s*", declared.replace("'", '"'))
    return not declared or type(value).__name__ == kind_of(declared) or javascript(value) in listed
