"""JSON with comments and trailing commas: read it, or change one member and keep the rest.

Comments and trailing commas are overwritten with spaces, so the standard parser does the parsing
and each of its offsets holds in the original text.
"""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from workcrib_core.errors import UserError
from workcrib_formats.textfiles import read_text

MAX_BYTES = 50_000_000

# An unclosed string or comment matches too, so that no stretch of text is scanned twice.
_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_COMMENTS = re.compile(rf"{_STRING}|(\A\ufeff|//[^\r\n]*|/\*[\s\S]*?\*/)|/\*[\s\S]*")
_TRAILING_COMMAS = re.compile(rf"{_STRING}|[\[{{]\s*+,|(,)(?=\s*+[\]}}])")
_SEPARATORS = re.compile(r"[\s,:]*")
_INDENT = re.compile(r"[ \t]*")
_DECODER = json.JSONDecoder()


class Member(NamedTuple):
    """Where an object's member or an array's item stands in a text."""

    key: str | int
    start: int
    value_start: int
    end: int


def read(path: Path) -> Any:
    """The value in a file of up to `MAX_BYTES`, as `loads` gives it."""
    return loads(read_text(path, MAX_BYTES), path.name)


def loads(text: str, name: str = "The text") -> Any:
    """The value in `text`. An error names `name` and the line.

    As in VS Code, a text with no value reads as `{}`, and the last of two equal keys counts.
    """
    try:
        try:
            return json.loads(text)
        except json.JSONDecodeError:
            return json.loads(_blank(_TRAILING_COMMAS, _blank(_COMMENTS, text)).rstrip() or "{}")
    except json.JSONDecodeError as error:
        raise UserError(
            f"{name} is not valid JSON at line {error.lineno}, column {error.colno}: "
            f"{error.msg.removesuffix(' at')}. Correct it there."
        ) from None
    except (RecursionError, ValueError):
        raise UserError(f"{name} is nested too deeply, or holds too long a number.") from None


def set_member(text: str, keys: Sequence[str], value: object, name: str = "The text") -> str:
    """`text` with `value` at the path `keys`, in the text's own indentation and line ends.

    Missing objects on the way are added. Every other byte stays, so read and write the file
    without translating line ends. A value that is already there changes nothing.
    """
    loads(text, name)
    if not _blank(_COMMENTS, text).strip():
        newline = _newline(text)
        text += ("" if text[-1:] in "\n\ufeff" else newline) + "{}" + newline
    bare = _blank(_COMMENTS, text)
    plain = _blank(_TRAILING_COMMAS, bare)
    start = skip(plain, 0)
    for depth, key in enumerate(keys):
        if plain[start] != "{":
            place = f"`{'.'.join(keys[:depth])}`" if depth else "the top level"
            raise UserError(f"{name} must have an object at {place}. Correct or remove that value.")
        siblings = members(plain, start)
        found = {member.key: member for member in siblings}.get(key)
        if found is None:
            for inner in reversed(keys[depth + 1 :]):
                value = {inner: value}
            return _append(text, bare, start, siblings, key, value)
        start = found.value_start
    old, end = _DECODER.raw_decode(plain, start)
    if json.dumps(old, sort_keys=True) == json.dumps(value, sort_keys=True):
        return text
    return text[:start] + _render(value, text, _indent_at(text, start)) + text[end:]


def remove_member(text: str, keys: Sequence[str], name: str = "The text") -> str:
    """`text` without the member at the path `keys`, or unchanged if there is none.

    The member's comma goes with it, and its lines where nothing else stands on them.
    """
    loads(text, name)
    while (shorter := _remove_once(text, keys)) != text:  # a key may be there twice
        text = shorter
    return text


def members(plain: str, start: int) -> list[Member]:
    """The members of the object or array that opens at `start` in valid JSON without comments."""
    found: list[Member] = []
    at = skip(plain, start + 1)
    while plain[at] not in "]}":
        key, value_start = len(found), at
        if plain[start] == "{":
            key, key_end = _DECODER.raw_decode(plain, at)
            value_start = skip(plain, key_end)
        end = _DECODER.raw_decode(plain, value_start)[1]
        found.append(Member(key, at, value_start, end))
        at = skip(plain, end)
    return found


def skip(plain: str, at: int) -> int:
    """The offset of the next key, value or closing bracket."""
    return _end_of(_SEPARATORS, plain, at)


def _end_of(pattern: re.Pattern[str], text: str, at: int) -> int:
    return match.end() if (match := pattern.match(text, at)) else at


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda m: re.sub(r"[^\r\n]", " ", m[1]) if m[1] else m[0], text)


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _indent_at(text: str, at: int) -> str:
    start = text.rfind("\n", 0, at) + 1
    return text[start : _end_of(_INDENT, text, start)]


def _indent_step(text: str) -> str:
    return match[1] if (match := re.search(r'\n([ \t]+)"', text)) else "  "


def _render(value: object, text: str, indent: str) -> str:
    rendered = json.dumps(value, indent=_indent_step(text), ensure_ascii=False)
    return rendered.replace("\n", _newline(text) + indent)


def _append(
    text: str, bare: str, start: int, siblings: list[Member], key: str, value: object
) -> str:
    after = siblings[-1].end if siblings else start + 1
    close = skip(bare, after)
    trailing_comma = "," if "," in bare[after:close] else ""
    comma = "," if siblings and not trailing_comma else ""
    # After any comments, which stay beside the members that they describe.
    at = after + len(text[after:close].rstrip())
    newline, outer = _newline(text), _indent_at(text, start)
    label = json.dumps(key, ensure_ascii=False)
    if siblings and "\n" not in text[start:close]:
        added = f" {label}: {json.dumps(value, ensure_ascii=False)}{trailing_comma}"
    else:
        indent = _indent_at(text, siblings[-1].start) if siblings else outer + _indent_step(text)
        added = f"{newline}{indent}{label}: {_render(value, text, indent)}{trailing_comma}"
        if not siblings and "\n" not in text[at:close]:
            added += newline + outer
    return text[:after] + comma + text[after:at] + added + text[at:]


def _remove_once(text: str, keys: Sequence[str]) -> str:
    bare = _blank(_COMMENTS, text)
    plain = _blank(_TRAILING_COMMAS, bare)
    start = skip(plain, 0)
    for key in keys:
        siblings = members(plain, start) if plain[start : start + 1] == "{" else []
        by_key = {member.key: member for member in siblings}
        if key not in by_key:
            return text
        _, begin, start, end = by_key[key]
    comma = bare.find(",", end, skip(bare, end))
    if comma >= 0:
        text = text[:comma] + text[comma + 1 :]
    elif len(siblings) > 1:
        comma = bare.index(",", siblings[-2].end)
        text, begin, end = text[:comma] + text[comma + 1 :], begin - 1, end - 1
    before, line_end = text[:begin].rstrip(" \t"), _end_of(_INDENT, text, end)
    if before.endswith("\n") and text.startswith(("\n", "\r\n"), line_end):
        return before + text[text.index("\n", line_end) + 1 :]
    if before.endswith("\n"):
        return text[:begin] + text[line_end:]
    return before + text[end:]
