"""The engines: Python's `re`, RE2 for Go, and regress, which implements ECMAScript's patterns."""

import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import re2  # type: ignore[import-untyped]
import regress

from workcrib_core.errors import UserError, listed, shortened
from workcrib_snippets.regex.models import Flavor

Dialect = Literal["javascript", "python", "go"]

NAMES: dict[Dialect, str] = {"javascript": "JavaScript", "python": "Python", "go": "Go"}
_FLAGS: dict[Dialect, str] = {"javascript": "dgimsuvy", "python": "agimsux", "go": "gimsU"}
_ENGINE_ERRORS = (
    re.error,
    re2.error,
    regress.RegressError,
    OverflowError,
    RecursionError,
    ValueError,
)
_JS_GROUP = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|(\()(?:\?<(?![=!])([^>]*)>|(?!\?))", re.DOTALL)


@dataclass(frozen=True)
class Source:
    pattern: str
    dialect: Dialect
    flags: str = ""

    @property
    def counts_code_units(self) -> bool:
        """Without u or v, JavaScript sees a character beyond U+FFFF as two."""
        return self.dialect == "javascript" and not {"u", "v"} & set(self.flags)


@dataclass(frozen=True)
class Found:
    start: int  # in characters
    text: str
    groups: list[str | None]
    named: dict[str, str | None]


Finder = Callable[[str], Iterator[Found]]


class RejectedError(UserError):
    """The engine does not take the pattern. The message is the engine's reason."""


def dialect_of(flavor: Flavor) -> Dialect:
    return "go" if flavor == "re2" else flavor


def checked(pattern: str, flavor: Flavor | None, flags: str) -> Source:
    """A valid pattern. Without a flavour, in the first one that takes it."""
    order = list(NAMES)
    if re.search(r"\\[AZz]|\[\[:", pattern):  # JavaScript takes these, but as plain characters
        order.append(order.pop(0))
    if "[[:" in pattern:
        order.sort(key=lambda dialect: dialect != "go")
    faults = {dialect: _fault(Source(pattern, dialect, flags)) for dialect in order}
    taking = [dialect for dialect in order if not faults[dialect]]
    chosen = dialect_of(flavor) if flavor else (taking or order)[0]
    if fault := faults[chosen]:
        hint = f" It is valid in the flavor {listed(taking, 'or')}." if taking else " Correct it."
        raise UserError(f"{shortened(pattern)} is not a {NAMES[chosen]} pattern: {fault}.{hint}")
    return Source(pattern, chosen, flags)


def _fault(source: Source) -> str | None:
    known = _FLAGS[source.dialect]
    if unknown := sorted(set(source.flags) - set(known)):
        return f"it has no flag {listed(map(repr, unknown), 'or')}, only the letters {known}"
    if len(set(source.flags)) < len(source.flags) or {"u", "v"} <= set(source.flags):
        return f"the flags {source.flags} repeat or exclude each other"
    try:
        finder(source)
    except RejectedError as error:
        return str(error)
    return None


def finder(source: Source) -> Finder:
    """A function that gives each match in a text."""
    build = {"python": _python, "go": _go, "javascript": _javascript}[source.dialect]
    try:
        return build(source)
    except _ENGINE_ERRORS as error:
        reason = error.args[0] if isinstance(error, re2.error) else str(error)
        text = reason.decode(errors="replace") if isinstance(reason, bytes) else reason
        raise RejectedError(shortened(text, 200)) from None


def _found(match: Any) -> Found:
    return Found(match.start(), match.group(), list(match.groups()), match.groupdict())


def _python(source: Source) -> Finder:
    flags = sum(re.RegexFlag[letter.upper()] for letter in source.flags if letter != "g")
    with warnings.catch_warnings(action="ignore"):
        compiled = re.compile(source.pattern, flags)
    return lambda text: map(_found, compiled.finditer(text))


def _go(source: Source) -> Finder:
    if "\\C" in re.findall(r"(?s)\\Q.*?(?:\\E|\Z)|\\.", source.pattern):
        raise ValueError(r"\C matches a byte, and only RE2's C++ library has it")
    options = re2.Options()
    options.log_errors = False
    inline = source.flags.replace("g", "")
    compiled = re2.compile(f"(?{inline})" * bool(inline) + source.pattern, options)

    def find(text: str) -> Iterator[Found]:
        # In bytes, since RE2 finds an empty match inside a character, where Go does not look.
        data, end = text.encode(), -1
        place = _Places(data)
        for match in compiled.finditer(data):
            inside = match.start() < len(data) and data[match.start()] & 0xC0 == 0x80
            if not inside and match.end() != end:  # Go skips an empty match beside another
                end = match.end()
                groups = [each if each is None else each.decode() for each in match.groups()]
                named = {name: groups[n - 1] for name, n in compiled.groupindex.items()}
                yield Found(place(match.start()), match.group().decode(), groups, named)

    return find


class _Places:
    """Turns rising offsets in UTF-8 into offsets in characters."""

    def __init__(self, data: bytes) -> None:
        self.data, self.offset, self.characters = data, 0, 0

    def __call__(self, offset: int) -> int:
        self.characters += len(self.data[self.offset : offset].decode())
        self.offset = offset
        return self.characters


def javascript_groups(pattern: str) -> list[str | None]:
    """The name of each capturing group, in order."""
    return [match[2] for match in _JS_GROUP.finditer(pattern) if match[1]]


def _javascript(source: Source) -> Finder:
    compiled = regress.Regex(source.pattern, source.flags)
    names = javascript_groups(source.pattern)

    def find(text: str) -> Iterator[Found]:
        data = text.encode()
        place, end = _Places(data), 0

        def matches() -> Iterator[regress.Match]:
            if first := compiled.find(text):  # find_iter looks for all of them at once
                yield first
                yield from list(compiled.find_iter(text) or ())[1:]

        for match in matches():
            if "y" in source.flags and match.range().start != end:
                return
            spans = [match.group(number + 1) for number in range(len(names))]
            groups = [span and data[span].decode() for span in spans]
            named: dict[str, str | None] = {}
            for name, value in zip(names, groups, strict=True):
                if name and named.get(name) is None:
                    named[name] = value
            end = match.range().stop
            yield Found(place(match.range().start), data[match.range()].decode(), groups, named)

    return find


def pitfalls(source: Source) -> list[str]:
    """What is valid, but seldom means what its author thinks."""
    pattern, notes = source.pattern, []
    if re.fullmatch(r"/.+/[dgimsuvy]*", pattern):
        notes.append(
            "The slashes are matched as text. Give a /…/ literal without them, and its flags apart."
        )
    if source.dialect != "go" and re.search(r"\[:[a-z]+:\]", pattern):
        notes.append(
            f"{NAMES[source.dialect]} has no POSIX classes, and reads [:alpha:] as its characters."
        )
    if source.dialect == "javascript":
        escapes = set(re.findall(r"(?s)\\.", pattern))
        if source.counts_code_units and (plain := escapes & {r"\A", r"\Z", r"\z", r"\p", r"\P"}):
            notes.append(
                rf"JavaScript reads {listed(sorted(plain))} as letters. Use ^ and $, and for \p "
                rf"the flag u."
            )
        names = list(filter(None, javascript_groups(pattern)))
        if re.search(r"(?<!\\)\(\?[ims-]+:", pattern) or len(set(names)) < len(names):
            notes.append("Flags on a group, and two groups of one name, need Node 23 or later.")
    return notes
