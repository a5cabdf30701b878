"""YAML 1.2 and JSON documents as plain data, with the line of each key.

    document = documents.read(path)
    ports = document.data["services"]["db"]["ports"]
    line = document.line("services", "db", "ports", 0)

libyaml only splits the text into events. Their meaning is given here, because PyYAML's loader
follows YAML 1.1, which reads `22:22` as 1342 and `NO` as false, and has no limits.
"""

import json
import re
from bisect import bisect
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from yaml import events

from workcrib_core.errors import UserError, shortened
from workcrib_formats import jsonc
from workcrib_formats.textfiles import read_text

MAX_BYTES = 50_000_000
MAX_DEPTH = 150
# How many values a document's aliases may stand for, in all.
MAX_ALIASED_VALUES = 1_000_000

Key = str | int

_WORDS: dict[str, object] = {
    **dict.fromkeys(["", "~", "null", "Null", "NULL"]),
    **dict.fromkeys(["true", "True", "TRUE"], True),
    **dict.fromkeys(["false", "False", "FALSE"], False),
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]{1,1000})|(?P<based>0o[0-7]{1,1000}|0x[0-9a-fA-F]{1,1000})"
    r"|(?P<special>[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))"
    r"|[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?"
)
_TYPED_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("null", "bool", "int", "float")}
_JSON_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*:)?|[{}]')


@dataclass(frozen=True)
class Tagged:
    """A value under one of the tags that the caller asked for, such as `!reset`."""

    tag: str
    value: Any


@dataclass(frozen=True)
class Document:
    """`data` holds dicts, lists, strings, numbers, booleans and None, which an empty text gives.

    Keys are always strings as written (`200:` gives "200"), and dates stay strings. An alias is
    the same object as its anchor, so copy before you change anything.
    """

    data: Any
    _line: Callable[[tuple[Key, ...]], int]

    def line(self, *path: Key) -> int:
        """The line, from 1, of the key or item at `path`, or of its nearest parent that exists."""
        return self._line(path)


def read(path: Path, *, tags: Collection[str] = (), typed: bool = True) -> Document:
    """The document in a file of up to `MAX_BYTES`, as `load` gives it."""
    return load(read_text(path, MAX_BYTES), path.name, tags=tags, typed=typed)


def load(
    text: str, name: str = "The text", *, tags: Collection[str] = (), typed: bool = True
) -> Document:
    """The one document in `text`. An error names `name` and the line.

    A value under one of `tags` comes as a `Tagged`; other local tags are passed over. Without
    `typed`, YAML's scalars all stay strings, so that `1.10` keeps its zero.
    """
    found = load_all(text, name, tags=tags, typed=typed)
    if len(found) > 1:
        raise UserError(
            f"{name} holds {len(found)} YAML documents; the second starts at line "
            f"{found[1].line()}. Put each in a file of its own."
        )
    return found[0] if found else Document(None, lambda path: 1)


def load_all(
    text: str, name: str = "The text", *, tags: Collection[str] = (), typed: bool = True
) -> list[Document]:
    """As `load`, for a text in which `---` separates documents. Empty ones are left out."""
    text = text.removeprefix("\ufeff")
    is_json = name.lower().endswith(".json")
    if is_json or re.match(r"\s*[\[{]", text):
        try:
            return [_load_json(text, name)]
        except json.JSONDecodeError as error:
            if is_json:
                raise _broken(f"{name} is not valid JSON", error.lineno, error.msg) from None
    invalid = f"{name} is not valid YAML"
    try:
        stream = iter(yaml.CBaseLoader(text).get_event, None)
        found = [
            _Builder(stream, name, tags, typed).document()
            for event in stream
            if isinstance(event, events.DocumentStartEvent)
        ]
    except yaml.MarkedYAMLError as error:
        problem = str(error.problem)
        if error.context_mark:
            problem += f" {error.context} that starts at line {error.context_mark.line + 1}"
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise _broken(invalid, line, problem) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise _broken(invalid, line, error.reason) from None
    return [document for document in found if document.data not in (None, "")]


def _broken(verdict: str, line: int, problem: str) -> UserError:
    return UserError(f"{verdict} at line {line}: {problem.removesuffix(' at')}. Correct it there.")


def _too_deep(name: str) -> UserError:
    return UserError(f"{name} is nested more than {MAX_DEPTH} levels deep. Flatten it.")


def _repeated(name: str, key: str, line: int) -> UserError:
    return UserError(f"{name} repeats the key `{shortened(key)}` at line {line}. Keep only one.")


def _resolve(text: str) -> object:
    """A plain scalar's value in YAML 1.2's core schema."""
    if text[:1] not in "+-.0123456789" or not (number := _NUMBER.fullmatch(text)):
        return _WORDS.get(text, text)
    if number.lastgroup in ("decimal", "based"):
        return int(text, 10 if number.lastgroup == "decimal" else 0)
    return float(text.replace(".", "") if number.lastgroup else text)


class _Builder:
    """Makes one document from libyaml's events."""

    def __init__(self, stream: Iterator[Any], name: str, tags: Collection[str], typed: bool):
        self.stream, self.name, self.tags, self.typed = stream, name, tags, typed
        # Each anchor's value, and its size and height once the aliases in it are expanded.
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        # By a container's id: its members' lines from 0, and itself, which keeps the id taken.
        self.lines: dict[int, tuple[Any, Any]] = {}
        self.count = self.aliased = self.deepest = 0

    def document(self) -> Document:
        first = next(self.stream)
        data, lines = self.value(first, 0), self.lines

        def line_of(path: tuple[Key, ...]) -> int:
            node, line = data, first.start_mark.line
            for key in path:
                node = node.value if isinstance(node, Tagged) else node
                try:
                    line, node = lines[id(node)][0][key], node[key]
                except (LookupError, TypeError):
                    break
            return int(line) + 1

        return Document(data, line_of)

    def value(self, event: Any, depth: int) -> Any:
        kind, anchor = type(event), event.anchor
        if kind is events.AliasEvent:
            return self.alias(event, depth)
        if anchor:
            self.anchors.pop(anchor, None)
            count, deepest, self.deepest = self.count, self.deepest, depth
        self.count += 1
        tag = event.tag
        if kind is events.ScalarEvent:
            value = event.value
            if self.typed and (tag in _TYPED_TAGS or not (event.style or _is_text_tag(tag))):
                value = _resolve(value)
        else:
            self.reach(depth + 1)
            build = self.mapping if kind is events.MappingStartEvent else self.sequence
            value = build(depth + 1)
        if tag and tag in self.tags:
            value = Tagged(tag, value)
        if anchor:
            self.anchors[anchor] = value, self.count - count, self.deepest - depth
            self.reach(deepest)
        return value

    def reach(self, depth: int) -> None:
        if depth > self.deepest:
            self.deepest = depth
            if depth > MAX_DEPTH:
                raise _too_deep(self.name)

    def alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self.anchors:
            raise self.broken(event, f"no finished anchor `&{event.anchor}` comes before its alias")
        value, size, height = self.anchors[event.anchor]
        self.count += size
        self.aliased += size
        if self.aliased > MAX_ALIASED_VALUES:
            raise UserError(
                f"The aliases in {self.name} expand to more than {MAX_ALIASED_VALUES:,} values by "
                f"line {event.start_mark.line + 1}. Nest fewer of them."
            )
        self.reach(depth + height)
        return value

    def sequence(self, depth: int) -> list[Any]:
        items, lines = [], []
        for event in self.stream:
            if type(event) is events.SequenceEndEvent:
                break
            lines.append(event.start_mark.line)
            items.append(self.value(event, depth))
        self.lines[id(items)] = lines, items
        return items

    def mapping(self, depth: int) -> dict[str, Any]:
        items: dict[str, Any] = {}
        lines: dict[str, int] = {}
        merged: set[str] = set()
        stream = self.stream
        for event in stream:
            if type(event) is events.MappingEndEvent:
                break
            is_scalar = type(event) is events.ScalarEvent
            key = event.value if is_scalar and not event.anchor else self.unusual_key(event, depth)
            if key == "<<" and is_scalar and not event.style:
                for source in self.merge_sources(event, depth):
                    for key in [key for key in source if key not in items]:
                        items[key], lines[key] = source[key], self.lines[id(source)][0][key]
                        merged.add(key)
                continue
            if key in items:
                if key not in merged:
                    raise _repeated(self.name, key, event.start_mark.line + 1)
                merged.remove(key)
            lines[key] = event.start_mark.line
            items[key] = self.value(next(stream), depth)
        self.lines[id(items)] = lines, items
        return items

    def unusual_key(self, event: Any, depth: int) -> str:
        key = self.value(event, depth)
        if isinstance(key, dict | list | Tagged):
            raise self.broken(event, "a key must be text, and a value such as {{ x }} needs quotes")
        return key if isinstance(key, str) else json.dumps(key)

    def merge_sources(self, event: Any, depth: int) -> list[dict[str, Any]]:
        value = self.value(next(self.stream), depth)
        sources = value if isinstance(value, list) else [value]
        sources = [source.value if isinstance(source, Tagged) else source for source in sources]
        if not all(isinstance(source, dict) for source in sources):
            raise self.broken(event, "`<<` takes a mapping or a list of mappings")
        return sources

    def broken(self, event: Any, problem: str) -> UserError:
        return _broken(f"{self.name} is not valid YAML", event.start_mark.line + 1, problem)


def _is_text_tag(tag: str | None) -> bool:
    return tag is not None and (tag == "!" or tag.startswith("tag:yaml.org"))


def _load_json(text: str, name: str) -> Document:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(items := dict(pairs)) < len(pairs):
            raise _repeated(name, *next(_repeated_json_keys(text)))
        return items

    try:
        data = json.loads(text, object_pairs_hook=unique)
    except RecursionError:
        raise _too_deep(name) from None
    except json.JSONDecodeError:
        raise
    except ValueError:
        raise UserError(f"{name} holds a number of thousands of digits. Quote it.") from None
    level = [data] if isinstance(data, dict | list) else []
    for _ in range(MAX_DEPTH):
        level = [
            child
            for node in level
            for child in (node.values() if type(node) is dict else node)
            if type(child) in (dict, list)
        ]
    if level:
        raise _too_deep(name)

    @cache
    def members_at(start: int) -> dict[Key, jsonc.Member]:
        return {m.key: m for m in jsonc.members(text, start)} if text[start] in "[{" else {}

    @cache
    def line_ends() -> list[int]:
        return [end.start() for end in re.finditer("\n", text)]

    def line_of(path: tuple[Key, ...]) -> int:
        at = start = jsonc.skip(text, 0)
        for key in path:
            if key not in members_at(start):
                break
            _, at, start, _ = members_at(start)[key]
        return bisect(line_ends(), at) + 1

    return Document(data, line_of)


def _repeated_json_keys(text: str) -> Iterator[tuple[str, int]]:
    open_objects: list[set[str]] = []
    for token in _JSON_TOKEN.finditer(text):
        if token[0] == "{":
            open_objects.append(set())
        elif token[0] == "}":
            open_objects.pop()
        elif token[2]:
            if (key := json.loads(token[1])) in open_objects[-1]:
                yield key, text.count("\n", 0, token.start()) + 1
            open_objects[-1].add(key)
