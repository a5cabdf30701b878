"""Reads .env files as Compose does. No message quotes a line, which may hold a secret."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from workcrib_core.errors import UserError
from workcrib_core.secrets import MASK, redact
from workcrib_environments.disclosure import looks_random, names_a_secret
from workcrib_environments.interpolation import Expander, InterpolationError
from workcrib_formats.textfiles import read_text

MAX_BYTES = 2_000_000

_BLANK = re.compile(r"(?:\s++|#.*+)*+")
_KEY = re.compile(r"(?:export[^\S\n]++)?([\w.\[\]-]++)[^\S\n]*+(?:([=:])[^\S\n]*+|$)", re.MULTILINE)
_QUOTED = re.compile(r""""((?:[^"\\]++|\\.)*+)"|'((?:[^'\\]++|\\.)*+)'""", re.DOTALL)
_ESCAPE = re.compile(r"\\(0[0-3][0-7]{2}|.)", re.DOTALL)
_IN_DOUBLE_QUOTES = dict(zip('abfnrtv"\\', '\a\b\f\n\r\t\v"\\', strict=True)) | {"$": "$$"}
_REST_OF_LINE = re.compile(".*")


class Entry(NamedTuple):
    name: str
    written: str | None  # unquoted, but not expanded; None for a name alone
    quote: str
    line: int
    start: int
    value_start: int
    end: int


class Problem(NamedTuple):
    line: int
    message: str
    fix: str


class Defined(NamedTuple):
    value: str
    masked: str  # the same, with a mask for each secret that it refers to
    entry: Entry


@dataclass
class EnvFile:
    text: str
    entries: list[Entry] = field(default_factory=list)
    variables: dict[str, Defined] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)  # Compose refuses the file for these
    strays: list[Entry] = field(default_factory=list)  # pasted text that would pass for a name
    unset: list[tuple[Entry, str]] = field(default_factory=list)  # references that lead nowhere
    used: set[str] = field(default_factory=set)


def read(path: Path, outer: Mapping[str, Defined] | None = None, *, exact: bool = False) -> EnvFile:
    """A file that Compose accepts. In references, `outer` variables outrank the file's own."""
    found = parse(read_text(path, MAX_BYTES, exact=exact), outer)
    for line, message, fix in found.problems:
        raise UserError(f"{path.name}, line {line}: {message} {fix}")
    return found


def parse(text: str, outer: Mapping[str, Defined] | None = None) -> EnvFile:
    found = EnvFile(text.replace("\r\n", "\n").replace("\r", "\n"))

    def lookup(name: str) -> Defined | None:
        return (outer or {}).get(name) or found.variables.get(name)

    def masked(name: str) -> str | None:
        known = lookup(name)
        return known and (MASK if known.value and names_a_secret(name) else known.masked)

    real, safe = Expander(lambda name: (known := lookup(name)) and known.value), Expander(masked)
    for entry in _entries(found.text):
        if isinstance(entry, Problem):
            found.problems.append(entry)
            continue
        if _is_stray(entry):
            found.strays.append(entry)
            continue
        found.entries.append(entry)
        if (written := entry.written) is None:
            continue
        if entry.quote == "'" or "$" not in written:
            found.variables[entry.name] = Defined(written, written, entry)
            continue
        try:
            found.variables[entry.name] = Defined(real.expand(written), safe.expand(written), entry)
            found.unset += [(entry, name) for name in real.missing]
            if any(real.missing.values()):
                raise InterpolationError("a required variable is not set above it")
        except InterpolationError as error:
            fix = "Correct it, or put the value in single quotes to take it as it is."
            found.problems.append(Problem(entry.line, f"In {entry.name}, {error}.", fix))
    found.used = real.used
    return found


def _is_stray(entry: Entry) -> bool:
    if entry.written is None and not re.fullmatch(r"[A-Z]+(?:_[A-Z0-9]+)*", entry.name):
        return True
    if redact(entry.name) != entry.name:
        return True
    # Base64 ends in `=`, so a pasted key reads as a name with no value.
    return entry.written in (None, "", "=") and looks_random(entry.name) and "_" not in entry.name


def _entries(text: str) -> Iterator[Entry | Problem]:
    def after(pattern: re.Pattern[str], start: int) -> int:
        return found.end() if (found := pattern.match(text, start)) else start

    at, counted, line = 0, 0, 1
    while (start := after(_BLANK, at)) < len(text):
        line += text.count("\n", counted, start)
        counted = start
        if not (key := _KEY.match(text, start)):
            at = after(_REST_OF_LINE, start)
            fix = "A name has no spaces or signs, and a comment starts with #."
            yield Problem(line, "This is not NAME=value.", fix)
            continue
        at = key.end()
        written, quote = None, ""
        if quoted := _QUOTED.match(text, at):
            at, quote = quoted.end(), quoted[0][0]
            written = _unescaped(quoted[0][1:-1], quote)
        elif text.startswith(("'", '"'), at):
            yield Problem(line, f"The quote that opens {key[1]} is never closed.", "Close it.")
            return
        elif key[2]:
            rest = text[at : after(_REST_OF_LINE, at)]
            if "-----BEGIN" in rest and "-----END" not in rest:
                yield Problem(line, f"{key[1]} spans several lines.", "Put its value in quotes.")
                end = text.find("-----END", at)
                at = after(_REST_OF_LINE, end) if end > 0 else len(text)
                continue
            written = rest.partition(" #")[0].rstrip()
            at += len(written)
        yield Entry(key[1], written, quote, line, start, key.end(), at)


def _unescaped(text: str, quote: str) -> str:
    def meaning(escape: re.Match[str]) -> str:
        if quote == "'":
            return "'" if escape[1] == "'" else escape[0]
        return (
            chr(int(escape[1], 8)) if escape[1][1:] else _IN_DOUBLE_QUOTES.get(escape[1], escape[0])
        )

    return _ESCAPE.sub(meaning, text)
