"""Text that matches a regular expression. The recorder loads this too, so it needs no library."""

import re
import string
from functools import lru_cache
from importlib import import_module
from random import Random
from typing import Any

_parser = import_module("re._parser")
_PLAIN = string.ascii_letters + string.digits
_ALL = _PLAIN + string.punctuation + " \t\né"
_CATEGORIES = {"DIGIT": r"\d", "WORD": r"\w", "SPACE": r"\s"}
_LONGEST = 100_000


@lru_cache(maxsize=512)
def _parsed(pattern: str, flags: int) -> Any:
    return _parser.parse(pattern, flags)


def sample(pattern: str, chance: Random, flags: int = 0, spread: int = 6) -> str:
    """A likely match: lookarounds are not heeded. Open repeats go up to `spread` more times."""
    groups: dict[int, str] = {}

    def text(nodes: Any) -> str:
        return "".join(piece(str(kind), value) for kind, value in nodes)

    def piece(kind: str, value: Any) -> str:
        if kind == "LITERAL":
            return chr(value)
        if kind in ("ANY", "NOT_LITERAL"):
            return chance.choice(_PLAIN.replace(chr(value or 0), ""))
        if kind == "IN":
            return chance.choice(_members(tuple(value)))
        if kind == "BRANCH":
            return text(chance.choice(value[1]))
        if kind == "SUBPATTERN":
            groups[value[0]] = found = text(value[3])
            return found
        if kind == "ATOMIC_GROUP":
            return text(value)
        if kind.endswith("_REPEAT"):
            least, most, inner = value
            times = chance.randint(least, min(most, least + spread))
            if times * max(inner.getwidth()[0], 1) > _LONGEST:
                return ""
            return "".join(text(inner) for _ in range(times))
        if kind == "GROUPREF_EXISTS":
            return text((value[1] if value[0] in groups else value[2]) or ())
        return groups.get(value, "") if kind == "GROUPREF" else ""

    return text(_parsed(pattern, flags))


@lru_cache(maxsize=1024)
def _members(items: tuple[tuple[Any, Any], ...]) -> str:
    found = ""
    for kind, value in items:
        if str(kind) == "LITERAL":
            found += chr(value)
        elif str(kind) == "RANGE":
            found += "".join(map(chr, range(value[0], min(value[1], value[0] + 200) + 1)))
        elif str(kind) == "CATEGORY":
            category = _CATEGORIES.get(str(value).rpartition("_")[2], r"\s")
            found += "".join(
                re.findall(category.upper() if "NOT" in str(value) else category, _ALL, re.ASCII)
            )
    if str(items[0][0]) == "NEGATE":
        others = [each for each in _ALL if each not in found]
        return "".join([each for each in others if each in _PLAIN] or others) or "ж"
    return re.sub("[\ud800-\udfff]", "", found) or "?"
