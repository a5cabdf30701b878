"""Functions of either language, reduced to the parts whose meaning is certain."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NoReturn

from workcrib_formats.source import Parameter

Role = Literal["function", "method", "static", "getter", "constructor"]


class UnknownError(Exception):
    """The source does not show what happens from here on."""


@dataclass(frozen=True, eq=False)
class Node:
    """An expression or a statement. `paths` gives each kind its meaning."""

    kind: str
    value: Any = None
    parts: tuple["Node", ...] = ()
    line: int = 0

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk()


def const(value: Any) -> Node:
    return Node("const", value)


def op(name: str, *parts: Node) -> Node:
    return Node("op", name, parts)


def block(*parts: Node) -> Node:
    return Node("block", None, parts)


def assign(target: Node, value: Node) -> Node:
    return Node("assign", None, (target, value))


UNKNOWN = Node("unknown")
THIS = Node("name", "this")


class Opaque:
    """A value that can be passed around, and of which nothing else is known."""

    def _refuse(self, *_: object) -> NoReturn:
        raise UnknownError

    __bool__ = __str__ = __repr__ = __format__ = __hash__ = _refuse

    def __eq__(self, other: object) -> bool:
        raise UnknownError


@dataclass(eq=False, repr=False)
class Thing(Opaque):
    """An instance of one of the module's classes, or without `of` a stand-in with these fields."""

    fields: dict[str, Any]
    of: str | None = None


@dataclass(eq=False, repr=False)
class Member(Opaque):
    """A member of an enum."""

    source: str

    def __eq__(self, other: object) -> bool:
        if other is not None and not isinstance(other, Member):
            raise UnknownError
        return other is self

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(self.source)


class Undefined:
    """JavaScript's `undefined`, and an argument that is left out."""


UNDEFINED = Undefined()


@dataclass
class Function:
    name: str  # `Cart.total` for a method, and `Cart` for its constructor
    line: int
    parameters: tuple[Parameter, ...]  # without the receiver
    defaults: dict[str, Node]
    body: Node
    role: Role = "function"
    returns: str | None = None
    is_async: bool = False
    public: bool = True
    doc: str | None = None

    @property
    def owner(self) -> str:
        return self.name.partition(".")[0]


@dataclass(frozen=True)
class Dialect:
    """What the languages disagree on. An operation that raises is one whose result is unknown."""

    operations: Mapping[str, Callable[..., Any]]
    truthy: Callable[[Any], bool]
    nothing: Any  # what a function gives that returns nothing
    is_python: bool


@dataclass
class Program:
    dialect: Dialect
    doc: str = ""
    functions: dict[str, Function] = field(default_factory=dict)
    constants: dict[str, Node] = field(default_factory=dict)
    # What a test can import: each name in the module, and the name that it is exported as.
    exports: dict[str, str] = field(default_factory=dict)
    # The types that the module's classes and interfaces declare for a field of each name.
    field_types: dict[str, set[str]] = field(default_factory=dict)
