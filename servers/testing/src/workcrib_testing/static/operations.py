"""Each language's built-in operations on plain values, where their result is certain."""

import builtins
import math
import operator
import re
from collections.abc import Callable
from typing import Any

from workcrib_testing.static.program import UNDEFINED, Dialect, Member, Opaque, Thing, UnknownError

Operation = Callable[..., Any]

LONGEST = 20_000
ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
# Those that answer yes or no. Their operands are the values worth trying as arguments.
QUESTIONS = {*ORDERINGS, "==", "!=", "===", "!==", "is", "in", "not", "isinstance", ".has"}
QUESTIONS |= {".startswith", ".endswith", ".startsWith", ".endsWith", ".includes", ".test"}
QUESTIONS |= {"Array.isArray", "Number.isInteger", "Number.isFinite", "Number.isNaN", "isNaN"}
MUTATORS = {"append", "extend", "add", "pop", "remove", "clear", "update", "setdefault", "insert"}
MUTATORS |= {"sort", "reverse", "discard", "popitem", "push", "shift", "unshift", "splice"}
MUTATORS |= {"set", "delete"}


def _sure(condition: object, value: Any = None) -> Any:
    if not condition:
        raise UnknownError
    return value


def _on(kinds: Any, operation: Operation) -> Operation:
    """`operation`, for operands that are all of these types."""

    def checked(*operands: Any) -> Any:
        _sure(all(type(each) in kinds for each in operands))
        return operation(*operands)

    return checked


def _method(name: str, *kinds: type) -> Operation:
    def call(receiver: Any, *arguments: Any) -> Any:
        _sure(not isinstance(receiver, Opaque))
        if type(receiver) not in kinds:
            raise TypeError
        return getattr(receiver, name)(*arguments)

    return call


def _ordered(operation: Operation) -> Operation:
    """A set has another order in each process."""
    return lambda *given: operation(*_sure(not any(type(each) is set for each in given), given))


def _times(a: Any, b: Any) -> Any:
    for many, times in ((a, b), (b, a)):
        _sure(not isinstance(many, str | bytes | list | tuple) or len(many) * times < LONGEST)
    return a * b


def _is(a: Any, b: Any) -> bool:
    _sure(Opaque not in (type(a), type(b)))
    _sure(any(each is None or isinstance(each, bool | Member) for each in (a, b)))
    return a is b


_TYPES = {kind.__name__: kind for kind in (int, float, str, bytes, bool, list, tuple, dict, set)}
_BUILTINS = "int float str bool dict set len abs min max sum any all sorted repr"
_TEXT_METHODS = """strip lstrip rstrip lower upper title capitalize casefold startswith endswith
    split rsplit splitlines join replace isdigit isalpha isalnum isspace isupper islower find count
    partition rpartition removeprefix removesuffix index"""
_SHARED: dict[str, Operation] = {
    "[]": lambda *items: list(items),
    "{}": lambda *flat: dict(zip(flat[::2], flat[1::2], strict=True)),
}

PYTHON_TYPES = frozenset(_TYPES)
PYTHON = Dialect(
    {
        **_SHARED,
        **ORDERINGS,
        **{name: getattr(builtins, name) for name in _BUILTINS.split()},
        **{f".{n}": _ordered(_method(n, str, list, tuple)) for n in _TEXT_METHODS.split()},
        **{f".{n}": _method(n, list, set, dict) for n in ("append", "extend", "add", "get")},
        **{f".{name}": _method(name, dict) for name in ("keys", "values", "items")},
        **{f".{name}": _method(name, re.Pattern) for name in ("match", "fullmatch", "search")},
        **{f"math.{n}": getattr(math, n) for n in ("floor", "ceil", "sqrt", "isnan", "isfinite")},
        "re.compile": _on((str,), re.compile),
        "round": lambda a, *digits: round(a, *_sure(all(abs(d) < 30 for d in digits), digits)),
        "range": lambda *ends: range(*_sure(all(abs(end) < LONGEST for end in ends), ends)),
        "list": _ordered(list),
        "tuple": _ordered(tuple),
        "each": _ordered(list),
        "+": operator.add,
        "-": operator.sub,
        "*": _times,
        "/": operator.truediv,
        "//": operator.floordiv,
        "%": _on((int, float, bool), operator.mod),
        "**": lambda a, b: a ** _sure(abs(b) < 100, b),
        "neg": operator.neg,
        "==": operator.eq,
        "!=": operator.ne,
        "is": _is,
        "in": lambda a, b: a in b,
        "not": operator.not_,
        "item": operator.getitem,
        "slice": slice,
        "isinstance": lambda a, names: isinstance(
            _sure(not isinstance(a, Opaque), a), tuple(_TYPES[name] for name in names)
        ),
        "format": _ordered(lambda a, spec: format(a, _sure(not re.search(r"\d{3}", spec), spec))),
        "text": lambda *parts: "".join(parts),
        "()": lambda *items: items,
    },
    bool,
    None,
    is_python=True,
)

# JavaScript's numbers are floats here, and its objects are dicts.
_SCALARS = (float, str, bool, type(None), type(UNDEFINED))
_INHERITED = {"constructor", "toString", "valueOf", "hasOwnProperty", "__proto__"}


def _truthy(value: Any) -> bool:
    if isinstance(value, list | dict | set | Thing):
        return True
    return value is not UNDEFINED and value == value and bool(value)


def _same(a: Any, b: Any) -> bool:
    _sure(Opaque not in (type(a), type(b)))
    if Member in (type(a), type(b)) and UNDEFINED is not a and UNDEFINED is not b:
        return bool(a == b)
    # A constant is made anew at each use here, so two objects cannot be told apart.
    _sure(isinstance(a, _SCALARS) or isinstance(b, _SCALARS))
    return type(a) is type(b) and bool(a == b)


def _alike(a: Any, b: Any) -> bool:
    absent = [each is None or each is UNDEFINED for each in (a, b)]
    _sure(Opaque not in (type(a), type(b)))
    return all(absent) if any(absent) else _sure(type(a) is type(b), _same(a, b))


def _text(value: Any) -> str:
    if isinstance(value, float):
        _sure(value == 0 or 1e-4 <= abs(value) < 1e15)
        return str(int(value) if value.is_integer() else value)
    return str(_sure(isinstance(value, str), value))


def _item(whole: Any, key: Any) -> Any:
    if isinstance(whole, dict):
        return whole.get(_sure(key not in _INHERITED, _text(key)), UNDEFINED)
    size = len(whole)
    _sure(isinstance(whole, list) or (isinstance(whole, str) and whole.isascii()))
    if key == "length":
        return float(size)
    _sure(isinstance(key, float) and key.is_integer())
    return whole[int(key)] if 0 <= key < size else UNDEFINED


def _typeof(value: Any) -> str:
    _sure(not isinstance(value, Opaque))
    names = {float: "number", str: "string", bool: "boolean", type(UNDEFINED): "undefined"}
    return names.get(type(value), "object")


def _includes(whole: Any, part: Any) -> bool:
    if isinstance(whole, str):
        return part in whole
    return any(
        _same(each, part) for each in _sure(type(whole) in (list, set) and part == part, whole)
    )


def _push(items: Any, *more: Any) -> float:
    _sure(isinstance(items, list), items).extend(more)
    return float(len(items))


def _numeric(operation: Operation, result: Operation = float) -> Operation:
    def checked(*numbers: Any) -> Any:
        _sure(not any(isinstance(each, Opaque) for each in numbers))
        if any(type(each) is not float for each in numbers):
            raise TypeError  # JavaScript would convert it, but such an input makes a poor test
        return result(operation(*numbers))

    return checked


def _plus(a: Any, b: Any) -> Any:
    return _text(a) + _text(b) if str in (type(a), type(b)) else _numeric(operator.add)(a, b)


def _whole(rounding: Operation) -> Operation:
    """JavaScript keeps the sign of a result of zero."""
    return _numeric(lambda number: math.copysign(rounding(number), number))


def _is_number(test: Callable[[float], bool]) -> Operation:
    return lambda value: _typeof(value) == "number" and test(value)


def _ascii(operation: Operation) -> Operation:
    return lambda *texts: operation(*_sure("".join(texts).isascii(), texts))


JAVASCRIPT = Dialect(
    {
        **_SHARED,
        **{name: _numeric(compare, bool) for name, compare in ORDERINGS.items()},
        "+": _plus,
        "-": _numeric(operator.sub),
        "*": _numeric(operator.mul),
        "/": _numeric(operator.truediv),
        "%": _numeric(math.fmod),
        "**": _numeric(math.pow),
        "neg": _numeric(operator.neg),
        "===": _same,
        "!==": lambda a, b: not _same(a, b),
        "==": _alike,
        "!=": lambda a, b: not _alike(a, b),
        "not": lambda a: not _truthy(a),
        "typeof": _typeof,
        "item": _item,
        "text": lambda *parts: "".join(map(_text, parts)),
        "String": _text,
        "each": lambda a: list(_sure(type(a) in (list, float), a)),
        "Set": _on((list,), lambda items=(): set(_sure(all(type(i) is str for i in items), items))),
        "Math.abs": _numeric(abs),
        "Math.min": _numeric(lambda *n: min(_sure(all(map(math.isfinite, n)), n))),
        "Math.max": _numeric(lambda *n: max(_sure(all(map(math.isfinite, n)), n))),
        "Math.floor": _whole(math.floor),
        "Math.ceil": _whole(math.ceil),
        "Math.trunc": _whole(math.trunc),
        "Math.round": _whole(lambda n: math.floor(n + 0.5)),
        "Math.sqrt": _numeric(math.sqrt),
        "Object.freeze": lambda value: value,
        "Array.isArray": lambda a: _typeof(a) == "object" and isinstance(a, list),
        "Number.isInteger": _is_number(float.is_integer),
        "Number.isFinite": _is_number(math.isfinite),
        "Number.isNaN": _is_number(math.isnan),
        "isNaN": _on((float,), math.isnan),
        ".includes": lambda a, b: _includes(_sure(not isinstance(a, set), a), b),
        ".has": lambda a, b: _includes(_sure(isinstance(a, set), a), b),
        ".push": _push,
        ".trim": _ascii(lambda text: text.strip(" \t\n\r\v\f")),
        ".toLowerCase": _ascii(str.lower),
        ".toUpperCase": _ascii(str.upper),
        ".startsWith": _ascii(str.startswith),
        ".endsWith": _ascii(str.endswith),
        ".split": _ascii(lambda text, mark: text.split(_sure(mark, mark))),
        ".test": lambda a, b: bool(a.search(_sure(b.isascii() and b.isprintable(), b))),
    },
    _truthy,
    UNDEFINED,
    is_python=False,
)
