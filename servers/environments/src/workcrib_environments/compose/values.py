"""Compose's values, each of which knows where it was written and what may be shown of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workcrib_core.errors import UserError, shortened
from workcrib_core.models import Finding
from workcrib_core.secrets import MASK, redact
from workcrib_environments.compose.rules import RULES
from workcrib_environments.variables.dotenv import Defined
from workcrib_formats.documents import Document, Key


@dataclass(frozen=True)
class Origin:
    file: str
    document: Document
    folder: Path  # where its relative paths start
    variables: Mapping[str, Defined]  # of its project


class Value(str):
    """A key or a scalar, after interpolation. A reply quotes `shown`, never the value itself."""

    __slots__ = ("masked", "origin", "path", "written")
    origin: Origin
    path: tuple[Key, ...]
    written: str
    masked: str  # with `${NAME}` for each variable that may be a secret

    @classmethod
    def at(
        cls, origin: Origin, path: tuple[Key, ...], text: str, written: str, masked: str
    ) -> "Value":
        value = cls(text)
        value.origin, value.path, value.written, value.masked = origin, path, written, masked
        return value

    @property
    def line(self) -> int:
        return self.origin.document.line(*self.path)

    @property
    def shown(self) -> str:
        return shortened(redact(self.masked), 300)

    @property
    def is_true(self) -> bool:
        return self.lower() in ("true", "yes", "y", "on")

    def cut(self, separator: str) -> tuple["Value", "Value | None"]:
        """What stands before the first separator, and what after it, if there is one."""
        if separator not in self:
            return self, None
        text, written, masked = (
            each.partition(separator) for each in (self, self.written, self.masked)
        )
        return (
            Value.at(self.origin, self.path, text[0], written[0], masked[0]),
            Value.at(self.origin, self.path, text[2], written[2], masked[2] if masked[1] else MASK),
        )

    def error(self, problem: str) -> UserError:
        return UserError(f"{self.origin.file}, line {self.line}: {problem}")

    def finding(self, rule: str, message: str) -> Finding:
        severity, fix, _ = RULES[rule]
        return Finding(
            rule=rule,
            severity=severity,
            file=self.origin.file,
            line=self.line,
            message=message,
            fix=fix,
        )


def mapping(node: Any, key: Value) -> dict[Any, Any]:
    if node is not None and not isinstance(node, dict):
        raise key.error(f"`{key.shown}` must be a mapping of `key: value`. Check its indentation.")
    return node or {}


def sequence(node: Any, key: Value) -> list[Any]:
    if node is not None and not isinstance(node, list):
        raise key.error(f"`{key.shown}` must be a list. Start each item with `- `.")
    return node or []


def scalar(node: Any, key: Value) -> Value:
    if not isinstance(node, Value):
        raise key.error(f"`{key.shown}` needs text here. Give a value, in quotes if it has a `: `.")
    return node
