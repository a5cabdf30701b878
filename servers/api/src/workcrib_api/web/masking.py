"""Keeps credentials out of what is shown of a response."""

import re
from base64 import b64decode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from workcrib_api.web.requests import Request
from workcrib_core.secrets import MASK, is_secret_name, redact

_SHORTEST = 6  # a shorter credential would be found in innocent text
_ALSO_SECRET = re.compile(r"(?i)(?:^|[-_.])(?:auth|jwt|session(?:[-_]?id)?|sid|sig|signature)$")
_PARAMETER = re.compile(r"(?<=[?&#])([\w.-]+)=([^&#\s\"'<>]+)")


def is_secret(name: str) -> bool:
    return is_secret_name(name) or bool(_ALSO_SECRET.search(name))


def hides(name: str, value: Any) -> bool:
    """All under `credentials` is secret, but an object named `session` has harmless members."""
    return is_secret_name(name) if isinstance(value, dict) else is_secret(name)


class Mask:
    """Masks by name and by form, and the requests' own credentials wherever they come back."""

    def __init__(self, requests: Iterable[Request]) -> None:
        sent = {each for request in requests for each in _credentials(request)}
        sent = {form for each in sent for form in (each, quote(each)) if len(each) >= _SHORTEST}
        self.sent = sorted(sent, key=len, reverse=True)

    def text(self, text: str) -> str:
        for credential in self.sent:
            text = text.replace(credential, MASK)
        text = _PARAMETER.sub(lambda m: f"{m[1]}={MASK}" if _in_query(m[1]) else m[0], text)
        # JSON can spell half of a surrogate pair, which no reply can hold.
        return redact(text.encode(errors="replace").decode())

    def value(self, value: Any, secret: bool = False) -> Any:
        if isinstance(value, dict):
            return {self.text(k): self.value(v, secret or hides(k, v)) for k, v in value.items()}
        if isinstance(value, list):
            return [self.value(each, secret) for each in value]
        if secret and value not in (None, "") and not isinstance(value, bool):
            return MASK
        return self.text(value) if isinstance(value, str) else value


def _in_query(name: str) -> bool:
    return name == "key" or is_secret(name)


def _credentials(request: Request) -> Iterator[str]:
    yield from (value for name, value in request.url.params.multi_items() if _in_query(name))
    for name, value in request.headers.items():
        if name == "cookie":
            yield from (pair.partition("=")[2] for pair in value.split(";"))
        elif is_secret(name):
            scheme, _, credential = value.rpartition(" ")
            yield credential
            if scheme.lower() == "basic":
                with suppress(ValueError):
                    yield b64decode(credential).decode().partition(":")[2]
