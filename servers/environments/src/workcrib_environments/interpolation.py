"""`$NAME` and `${NAME:-default}`, as Compose expands them."""

import re
from collections.abc import Callable

MAX_DEPTH = 20
MAX_CHARACTERS = 10_000_000

_NAME = r"[A-Za-z_][A-Za-z0-9_]*+"
_REFERENCE = re.compile(rf"\$(?:(\$)|({_NAME})|\{{(?:({_NAME})(\}}|:?[-+?]))?)")
_BRACE = re.compile("[{}]")


class InterpolationError(ValueError):
    """Its message quotes nothing of the text, which may be a secret."""


class Expander:
    """Expands texts with one lookup, within one budget, since references can double a text."""

    def __init__(self, lookup: Callable[[str], str | None]) -> None:
        self.lookup = lookup
        self.room = MAX_CHARACTERS
        self.used: set[str] = set()
        # The variables that the last text lacked, and whether each was marked as required.
        self.missing: dict[str, bool] = {}

    def expand(self, text: str) -> str:
        self.missing = {}
        return self._expand(text, 0) if "$" in text else text

    def _expand(self, text: str, depth: int) -> str:
        if depth > MAX_DEPTH:
            raise InterpolationError(f"defaults are nested more than {MAX_DEPTH} deep")
        parts, done = [], 0
        while found := _REFERENCE.search(text, done):
            parts.append(text[done : found.start()])
            done = found.end()
            escaped, bare, braced, operator = found.groups()
            if escaped:
                parts.append("$")
            elif bare or operator == "}":
                parts.append(self._value(bare or braced, "", "", depth))
            elif braced:
                end = _closing_brace(text, done)
                parts.append(self._value(braced, operator, text[done:end], depth))
                done = end + 1
            else:
                raise InterpolationError("a `${` starts no valid reference (a literal $ is $$)")
        return "".join([*parts, text[done:]])

    def _value(self, name: str, operator: str, word: str, depth: int) -> str:
        self.used.add(name)
        value = self.lookup(name)
        is_set = bool(value) if operator.startswith(":") else value is not None
        if operator.endswith("+"):
            return self._expand(word, depth + 1) if is_set else ""
        if not is_set and operator.endswith("-"):
            return self._expand(word, depth + 1)
        if not is_set:
            self.missing[name] = bool(operator)
        self.room -= len(value or "")
        if self.room < 0:
            raise InterpolationError(f"references expand to over {MAX_CHARACTERS:,} characters")
        return value or ""


def _closing_brace(text: str, start: int) -> int:
    depth, last = 1, None
    for brace in _BRACE.finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        last = brace.start() if brace[0] == "}" else last
        if depth == 0:
            break
    if last is None:
        raise InterpolationError("a `${` is never closed")
    return last
