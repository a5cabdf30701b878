"""A parsed pattern. Flags are resolved, so a node means the same whatever it was written in."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

AnchorKind = Literal[
    "start",
    "end",
    "end or final newline",
    "line start",
    "line end",
    "any line start",  # JavaScript's lines also end at \r, U+2028 and U+2029
    "any line end",
    "boundary",
    "no boundary",
    "unicode boundary",
    "no unicode boundary",
]
GroupKind = Literal["capture", "plain", "atomic", "ahead", "not ahead", "behind", "not behind"]
LOOKAROUNDS = ("ahead", "not ahead", "behind", "not behind")
UNBOUNDED = 1 << 40


@dataclass(eq=False, kw_only=True)
class Node:
    text: str = ""
    start: int = 0

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(eq=False)
class Chars(Node):
    """One character of a set."""

    characters: int
    as_written: int  # the same, before case is ignored
    ignores_case: bool


@dataclass(eq=False)
class Anchor(Node):
    kind: AnchorKind


@dataclass(eq=False)
class Sequence(Node):
    items: list[Node] = field(default_factory=list)


@dataclass(eq=False)
class Choice(Node):
    items: list[Node]


@dataclass(eq=False)
class Group(Node):
    kind: GroupKind
    body: Node
    number: int = 0
    name: str | None = None
    flags: str = ""


@dataclass(eq=False)
class Repeat(Node):
    body: Node
    least: int
    most: int
    mode: Literal["greedy", "lazy", "possessive"]


@dataclass(eq=False)
class Backreference(Node):
    group: int | str
    ignores_case: bool


@dataclass(eq=False)
class Condition(Node):
    group: int | str
    yes: Node
    no: Node


@dataclass(eq=False)
class FlagChange(Node):
    flags: str


def children(node: Node) -> list[Node]:
    match node:
        case Sequence(items) | Choice(items):
            return items
        case Group(body=body) | Repeat(body=body):
            return [body]
        case Condition(_, yes, no):
            return [yes, no]
    return []


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in children(node):
        yield from walk(child)


def numbers(root: Node) -> dict[int | str, int]:
    """Each capturing group's number, under its number and its name."""
    groups = [node for node in walk(root) if isinstance(node, Group) and node.number]
    return {key: group.number for group in groups for key in (group.number, group.name) if key}


def width(node: Node) -> tuple[int, int]:
    """The fewest and the most characters that a node can match."""
    if isinstance(node, Group) and node.kind in LOOKAROUNDS:
        return 0, 0
    widths = [width(child) for child in children(node)]
    least, most = [each[0] for each in widths], [each[1] for each in widths]
    match node:
        case Chars():
            return 1, 1
        case Backreference():
            return 0, UNBOUNDED
        case Choice() | Condition():
            return min(least), max(most)
        case Repeat():
            return least[0] * node.least, min(most[0] * node.most, UNBOUNDED)
    return sum(least), sum(most)


def one_character(node: Node) -> int | None:
    """The set, if the node is a character or a choice of characters, in any plain groups."""
    match node:
        case Chars(characters):
            return characters
        case Sequence([body]) | Group("plain", body):
            return one_character(body)
        case Choice(items):
            union = 0
            for each in map(one_character, items):
                if each is None:
                    return None
                union |= each
            return union
    return None
