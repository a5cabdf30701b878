"""Placeholders in a step's arguments. They are never run as code."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from workcrib_core import UserError
from workcrib_core.errors import shortened
from workcrib_core.secrets import MASK, is_secret_name, redact

_PLACEHOLDER = re.compile(r"\{\{\s*([^{}\s]+)\s*\}\}")
_LOOKALIKE = re.compile(r"\$?\{{1,2}\s*(?:event|steps)[.\[][^{}]*\}*")


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)


def placeholders(value: Any) -> list[str]:
    return [path for text in _texts(value) for path in _PLACEHOLDER.findall(text)]


def check_spelling(value: Any) -> None:
    """Another language's placeholder would be written into records as it stands."""
    for text in _texts(value):
        if found := _LOOKALIKE.search(_PLACEHOLDER.sub("", text)):
            raise UserError(
                f"{shortened(found[0])} would not be filled in. Write {{{{event.FIELD}}}} or "
                "{{steps.N.FIELD}}, with no filter or expression."
            )


def masked(value: Any, name: str = "") -> Any:
    """Arguments as others may see them: a request's header may hold a token."""
    if isinstance(value, dict):
        return {key: masked(inner, key) for key, inner in value.items()}
    if isinstance(value, list):
        return [masked(inner, name) for inner in value]
    if not isinstance(value, str) or _PLACEHOLDER.fullmatch(value):
        return value
    return MASK if is_secret_name(name) else redact(value)


def fill(value: Any, known: Mapping[str, Any]) -> Any:
    """A string that is one placeholder takes the value as it is. Filled text is not read again."""
    if isinstance(value, dict):
        return {key: fill(inner, known) for key, inner in value.items()}
    if isinstance(value, list):
        return [fill(inner, known) for inner in value]
    if not isinstance(value, str):
        return value
    if whole := _PLACEHOLDER.fullmatch(value):
        return _look_up(whole[1], known)
    return _PLACEHOLDER.sub(lambda found: as_text(_look_up(found[1], known)), value)


def _look_up(path: str, known: Any) -> Any:
    if path.partition(".")[0] not in known:  # a dry run has no steps' results
        return f"{{{{{path}}}}}"
    for part in path.split("."):
        members = dict(enumerate(known)) if isinstance(known, list) else known
        key = int(part) if isinstance(known, list) and part.isdecimal() else part
        if not isinstance(members, Mapping) or key not in members:
            raise UserError(f"{{{{{path}}}}} has no value: there is no {part}.")
        known = members[key]
    return known


def as_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)
