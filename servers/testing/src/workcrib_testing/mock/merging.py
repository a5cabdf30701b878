"""One JSON Schema that asks for what two do. It may ask for less: a validator has the last word."""

import math
from fractions import Fraction
from typing import Any

Schema = dict[str, Any]


class ImpossibleError(Exception):
    """No value was found. The message says where, and why."""


def types_of(schema: Schema) -> list[str]:
    kinds = schema.get("type", [])
    return [kinds] if isinstance(kinds, str) else list(kinds)


def both(one: Any, other: Any) -> Any:
    if one is True or other is True:
        return other if one is True else one
    return {"allOf": [one, other]}


def merged(one: Schema, other: Schema) -> Schema:
    result = one | other
    for key in one.keys() & other.keys():
        a, b = one[key], other[key]
        if key == "type":
            first, second = (
                types_of(s) + ["integer"] * ("number" in types_of(s)) for s in (one, other)
            )
            result[key] = [kind for kind in first if kind in second]
        elif key == "enum":
            result[key] = [value for value in a if value in b]
        elif key == "required":
            result[key] = list(dict.fromkeys(a + b))
        elif key.startswith("min") or key == "exclusiveMinimum":
            result[key] = max(a, b)
        elif key.startswith("max") or key == "exclusiveMaximum":
            result[key] = min(a, b)
        elif key == "multipleOf":
            result[key] = common_multiple(exact(a), exact(b))
        elif key == "uniqueItems":
            result[key] = a or b
        elif key == "not":
            result[key] = {"anyOf": [a, b]}
        elif key in ("items", "additionalProperties") and list not in (type(a), type(b)):
            result[key] = both(a, b)
    if "properties" in result:
        result["properties"] = {
            name: both(_member(one, name), _member(other, name))
            for name in one.get("properties", {}) | other.get("properties", {})
        }
    return result


def _member(schema: Schema, name: str) -> Any:
    rest = "patternProperties" in schema or schema.get("additionalProperties", True)
    return schema.get("properties", {}).get(name, rest)


def exact(number: float | Fraction) -> Fraction:
    """The decimal that was written, not the float nearest to it."""
    return Fraction(str(number))


def common_multiple(a: Fraction, b: Fraction) -> Fraction:
    return Fraction(math.lcm(a.numerator, b.numerator), math.gcd(a.denominator, b.denominator))
