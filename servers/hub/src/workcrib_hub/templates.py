"""Placeholders in a step's arguments, and conditions on an event. Neither is run as code."""

import json
import operator
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal, InvalidOperation
from typing import Any

from workcrib_core import UserError
from workcrib_core.errors import did_you_mean, listed

_PLACEHOLDER = re.compile(r"\{\{\s*([^{}\s]+)\s*\}\}")
_ORDERS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}
OPERATORS = (*_ORDERS, "not", "contains")


def placeholders(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from _PLACEHOLDER.findall(value)
    elif isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from placeholders(inner)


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
    return _PLACEHOLDER.sub(lambda found: _text(_look_up(found[1], known)), value)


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


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


def _number(value: Any) -> Decimal | None:
    try:
        number = Decimal(_text(value))
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


def check_condition(field: str, wanted: Any) -> None:
    for name, operand in wanted.items() if isinstance(wanted, dict) else ():
        if name not in OPERATORS:
            hint = did_you_mean(name, OPERATORS) or f" Use {listed(OPERATORS, 'or')}."
            raise UserError(f"The condition on {field} has no operator {name}.{hint}")
        if name in _ORDERS and _number(operand) is None:
            raise UserError(f"The condition on {field} needs a number after {name}.")


def holds(wanted: Any, value: Any) -> bool:
    """`wanted` is a value, a list of which one must match, or operators that must all hold."""
    if isinstance(wanted, list):
        return any(holds(each, value) for each in wanted)
    if isinstance(wanted, dict):
        return all(_applies(name, operand, value) for name, operand in wanted.items())
    if isinstance(value, list):
        return any(holds(wanted, each) for each in value)
    if (number := _number(wanted)) is not None:
        return number == _number(value)
    return _text(wanted).casefold() == _text(value).casefold()


def _applies(name: str, operand: Any, value: Any) -> bool:
    if name == "not":
        return not holds(operand, value)
    if name == "contains":
        return _text(operand).casefold() in _text(value).casefold()
    number, bound = _number(value), _number(operand)
    return number is not None and bound is not None and bool(_ORDERS[name](number, bound))
