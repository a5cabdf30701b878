"""A workflow's conditions on the fields of an event."""

import operator
import re
from decimal import Decimal, InvalidOperation
from typing import Any

from workcrib_core import UserError
from workcrib_core.errors import listed, shortened
from workcrib_core.schemas import Schema
from workcrib_hub.templates import as_text

_ORDERS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}
OPERATORS = (*_ORDERS, "not", "contains")
_FORMS = f'Give a value, a list of values, or as in {{"gte": 5}} one of {listed(OPERATORS, "or")}.'
_COMPARISON = re.compile(r"\s*([<>]=?|[!=]=)\s*-?\d")


def _number(value: Any) -> Decimal | None:
    try:
        number = Decimal(as_text(value))
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


def check(field: str, wanted: Any, schema: Schema) -> None:
    """Refuse a condition that cannot be judged, or that no event could ever meet."""
    if isinstance(wanted, list | dict) and not wanted:
        raise UserError(f"The condition on {field} is empty. Give a value, or leave it out.")
    if isinstance(wanted, list):
        for each in wanted:
            check(field, each, schema)
    elif isinstance(wanted, dict):
        for name, operand in wanted.items():
            if name not in OPERATORS:
                raise UserError(f"The condition on {field} has no operator {name}. {_FORMS}")
            if name == "not":
                check(field, operand, schema)
            elif name in _ORDERS and _number(operand) is None:
                raise UserError(f"The condition on {field} needs a number after {name}. {_FORMS}")
    elif wanted is not None:
        _check_value(field, wanted, schema)


def _check_value(field: str, wanted: Any, schema: Schema) -> None:
    never = f"{field} is never {shortened(as_text(wanted))}."
    if (choices := schema.get("enum")) and not holds(choices, wanted):
        raise UserError(f"{never} It is {listed(choices, 'or')}.")
    numeric = schema.get("type") in ("integer", "number")
    if (numeric and _number(wanted) is None) or _COMPARISON.match(as_text(wanted)):
        raise UserError(f"{never} {_FORMS}")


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
    return as_text(wanted).casefold() == as_text(value).casefold()


def _applies(name: str, operand: Any, value: Any) -> bool:
    if name == "not":
        return not holds(operand, value)
    if name == "contains":
        return as_text(operand).casefold() in as_text(value).casefold()
    number, bound = _number(value), _number(operand)
    return number is not None and bound is not None and bool(_ORDERS[name](number, bound))
