"""A body's bytes as JSON or text."""

import json
import math
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, Self

import httpx2

from workcrib_core.web import Answer
from workcrib_formats.folders import is_binary


@dataclass(frozen=True)
class Content:
    text: str
    value: Any  # the JSON, or else the text
    is_json: bool

    @classmethod
    def of_text(cls, text: str) -> Self:
        try:
            bare = text.removeprefix("\ufeff")
            value = json.loads(bare, parse_float=_finite, parse_constant=_finite)
        except (ValueError, RecursionError):
            return cls(text, text, False)
        return cls(text, value, True)

    @classmethod
    def of_bytes(cls, data: bytes, encoding: str | None = None) -> Self:
        text = data.decode(encoding or json.detect_encoding(data), "replace")
        if is_binary(text[:8000].encode()) or (not encoding and "\ufffd" in text[:8]):
            text = f"({len(data):,} binary bytes, SHA-256 {sha256(data).hexdigest()[:16]})"
        return cls.of_text(text)

    @classmethod
    def of_answer(cls, answer: Answer) -> Self:
        kind = {"content-type": answer.headers.get("content-type", "").encode()}
        declared = httpx2.Response(200, headers=list(kind.items()))  # type: ignore[arg-type]
        return cls.of_bytes(answer.body, declared.charset_encoding and declared.encoding)


def _finite(word: str) -> float:
    if not math.isfinite(number := float(word)):
        raise ValueError(word)
    return number
