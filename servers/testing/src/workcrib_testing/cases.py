"""A test, in terms that every framework can be written from."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple


class Step(NamedTuple):
    """`code` and `expected` are source text. For `raises`, `expected` names the error's class."""

    kind: Literal["do", "brace", "equal", "close", "type", "raises"]
    code: str
    expected: str = ""
    message: str = ""  # a part of the error's message


@dataclass
class Case:
    function: str
    about: str
    steps: list[Step]
    is_async: bool = False
    imports: set[str] = field(default_factory=set)  # whole statements that it needs
