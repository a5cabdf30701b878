"""What a call gives back. The text and the data come from one payload, and each is complete."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, islice, takewhile
from typing import Any

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, to_json, to_jsonable_python

from workcrib_core.errors import UserError

TEXT_LIMIT = 8_000  # bytes; hosts begin to cut at 8 KB
WHOLE_LIMIT = 64_000  # for a whole that was asked for, such as a generated file

_WORTH_CUTTING = 200
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Link:
    uri: str
    name: str


@dataclass(frozen=True)
class Reply:
    text: str
    data: dict[str, Any] | None = None
    images: list[bytes] = field(default_factory=list)  # PNG
    links: list[Link] = field(default_factory=list)
    is_error: bool = False
    passed: bool = True

    @classmethod
    def error(cls, message: str) -> "Reply":
        return cls(message.encode(errors="replace")[:4000].decode(errors="ignore"), is_error=True)


def as_data(result: BaseModel) -> dict[str, Any]:
    data: dict[str, Any] = json.loads(_encoded(result))
    return data


def _encoded(value: object) -> bytes:
    try:
        return to_json(value)
    except PydanticSerializationError:
        return well_formed(json.dumps(to_jsonable_python(value), ensure_ascii=False)).encode()


def well_formed(text: str) -> str:
    """With U+FFFD for half a surrogate pair, which comes from a file's name that is not UTF-8, or
    from a JSON escape, and which nothing can encode."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def size(value: object) -> int:
    return len(_encoded(value))


def check_whole(data: dict[str, Any], more: str) -> None:
    if size(data) > WHOLE_LIMIT:
        raise UserError(
            f"The result has {size(data):,} bytes, and a reply holds {WHOLE_LIMIT:,}. {more}"
        )


def fit(data: dict[str, Any], offset: int | None, more: str, limit: int = TEXT_LIMIT) -> None:
    """Cut `data` down to the limit in place, and say what went.

    A page, which starts at `offset`, ends early and gets its cursor. Anything else that is cut is
    named in `leftOut`, followed by the tool's advice in `more`.
    """
    lengths: dict[str, tuple[int, int, str]] = {}
    while True:
        if offset is not None and data["items"] and offset + len(data["items"]) < data["total"]:
            data["nextCursor"] = str(offset + len(data["items"]))
        if (excess := size(data) - limit) <= 0:
            return
        data.pop("leftOut", None)
        part = max(_parts(data, "", offset is not None), key=lambda each: each[0], default=None)
        if part is None:
            raise UserError(f"The result is too large for a reply. {more}")
        _, path, holder, key = part
        before = holder[key]
        holder[key] = _cut(before, min(max(size(before) - excess, size(before) // 2), limit))
        if offset is None or path != "items":
            unit = "characters" if isinstance(before, str) else "entries"
            lengths[path] = (len(holder[key]), lengths.get(path, (0, len(before)))[1], unit)
        if lengths:
            cuts = [f"{p} shows {n:,} of {all_:,} {u}" for p, (n, all_, u) in lengths.items()]
            data["leftOut"] = f"{'; '.join(cuts[:6])}{'; and more' if cuts[6:] else ''}. {more}"


def _parts(node: Any, path: str, paged: bool) -> Iterator[tuple[int, str, Any, Any]]:
    """Each part that can be cut: its weight, its path, and the container and key that hold it."""
    for key, value in node.items() if isinstance(node, dict) else islice(enumerate(node), 50):
        if not isinstance(value, str | list | dict) or (weight := size(value)) < _WORTH_CUTTING:
            continue
        where = f"{path}[{key}]" if isinstance(key, int) else f"{path}.{key}".lstrip(".")
        if isinstance(value, str):
            yield weight, where, node, key
        elif paged and where == "items" and len(value) > 1:
            yield weight, where, node, key  # the next page has whatever goes here
        else:
            inner = list(_parts(value, where, False))
            yield from inner
            if len(value) > (1 if isinstance(value, list) else 50):
                # Shorten the large parts of a few entries sooner than drop those entries.
                large = sum(each[0] for each in inner if each[0] > 1000)
                yield weight - large, where, node, key


def _cut(value: Any, room: int) -> Any:
    if isinstance(value, str):
        return value[: max(len(value) * room // size(value) - 4, 0)] + "…"
    entries = list(value.items()) if isinstance(value, dict) else value
    fitting = takewhile(room.__ge__, accumulate(size(entry) + 1 for entry in entries))
    kept = entries[: min(max(sum(1 for _ in fitting), 1), len(entries) - 1)]
    return dict(kept) if isinstance(value, dict) else kept
