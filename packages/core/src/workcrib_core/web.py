"""Requests to other services, with a limit on the size and the time of each answer.

No redirect is followed and no cookie is kept, so a request goes only where its caller sends it.
Proxies and CA files come from the call's own environment. This imports the HTTP client, so keep it
out of the modules that listing tools loads.
"""

import json
import ssl
import threading
import time
from collections.abc import Mapping
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import lru_cache
from ipaddress import ip_address
from typing import Any
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import httpx2

from workcrib_core import __version__
from workcrib_core.errors import TimeLimitError, UserError

MAX_ANSWER_BYTES = 32 << 20

_USUAL_HEADERS = {
    "User-Agent": f"workcrib/{__version__}",
    "Accept": "*/*",
    "Accept-Encoding": "gzip, deflate",
}


class UnreachableError(UserError):
    """No connection came about, so nothing was sent."""


@dataclass(frozen=True)
class Answer:
    url: httpx2.URL
    status: int
    headers: httpx2.Headers
    body: bytes
    cut: bool = False  # the body went on past `max_bytes`

    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            raise UserError(
                f"{origin(self.url)} answered {self.status} with something other than JSON. "
                "Check its address, and whether a proxy or a sign-in page is in the way."
            ) from None

    @property
    def location(self) -> httpx2.URL | None:
        """Where a redirect leads. Check it, and which headers may go there, before you follow."""
        if self.status in (301, 302, 303, 307, 308) and "location" in self.headers:
            return address(self.headers["location"], self.url)
        return None


def address(url: str | httpx2.URL, base: httpx2.URL | None = None) -> httpx2.URL:
    """The URL as the client reads it. Check hosts on this, since parsers disagree on odd text."""
    with suppress(httpx2.InvalidURL, ValueError):
        parsed = base.join(url) if base else httpx2.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host and 0 <= (parsed.port or 0) < 2**16:
            return parsed
    raise UserError("The address is not a valid URL. It must start with http:// or https://.")


def origin(url: httpx2.URL) -> str:
    """The scheme, host and port. It holds no password or query, so a message may show it."""
    return f"{url.scheme}://{url.netloc.decode()}"


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


class Web(ExitStack):
    """Keeps its connections until it is left, as in `call.enter_context(Web(call.context.env))`.

    Threads may share one.
    """

    def __init__(self, env: Mapping[str, str]) -> None:
        super().__init__()
        self.env = env
        self._transports: dict[tuple[str, bool], httpx2.HTTPTransport] = {}
        self._lock = threading.Lock()

    def request(
        self,
        method: str,
        url: str | httpx2.URL,
        *,
        headers: Mapping[str, str] | None = None,
        content: bytes | None = None,
        json: Any = None,
        seconds: float = 30,
        max_bytes: int = MAX_ANSWER_BYTES,
        cut: bool = False,
        to: str | None = None,
    ) -> Answer:
        """The answer, whatever its status. A longer body is an error, or with `cut` is cut.

        With `to`, an IP address, it connects there and nowhere else: no lookup and no proxy.
        """
        url = address(url)
        where, deadline, body = origin(url), time.monotonic() + seconds, bytearray()
        try:
            all_headers = httpx2.Headers(_USUAL_HEADERS)
            all_headers.update(headers)
            limits = {"timeout": httpx2.Timeout(seconds).as_dict()}
            request = httpx2.Request(
                method, url, headers=all_headers, content=content, json=json, extensions=limits
            )
            if to:  # the Host header is made by now
                request.url = url.copy_with(host=to)
                request.extensions["sni_hostname"] = url.raw_host.decode()
            with closing(self._transport(url, bool(to)).handle_request(request)) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > max_bytes:
                        break
                    if time.monotonic() > deadline:
                        raise httpx2.ReadTimeout("")
        except httpx2.TimeoutException:
            raise TimeLimitError(f"{where} did not answer in {seconds:g} seconds.") from None
        except (httpx2.LocalProtocolError, UnicodeError):
            # The library's message would quote the header, which may be a token.
            raise UserError(
                f"The request to {where} cannot be sent: its method, host or a header holds a "
                "line break or a character that HTTP does not allow."
            ) from None
        except httpx2.HTTPError as error:
            cure = (
                "If a private authority signed its certificate, set SSL_CERT_FILE to its file."
                if "CERTIFICATE" in str(error).upper()
                else "Check the address, the network and any proxy."
            )
            reason = str(error).rstrip(".") or type(error).__name__
            kind = UnreachableError if isinstance(error, httpx2.ConnectError) else UserError
            raise kind(f"Cannot reach {where}: {reason:.200}. {cure}") from None
        if (longer := len(body) > max_bytes) and not cut:
            raise UserError(f"The answer of {where} passes the limit of {max_bytes:,} bytes.")
        del body[max_bytes:]
        return Answer(url, response.status_code, response.headers, bytes(body), longer)

    def prepare(self, url: httpx2.URL) -> None:
        """Load the client and its certificates, so that a request's time is the request's alone."""
        self._transport(url, direct=True)

    def _transport(self, url: httpx2.URL, direct: bool) -> httpx2.HTTPTransport:
        with self._lock:
            if (key := (origin(url), direct)) not in self._transports:
                proxy = None if direct else proxy_for(url, self.env)
                trust = _trust(self.env.get("SSL_CERT_FILE"), self.env.get("SSL_CERT_DIR"))
                try:
                    via = httpx2.Proxy(proxy) if proxy else None
                    if via and via.url.scheme == "https":
                        via.ssl_context = trust
                    transport = httpx2.HTTPTransport(trust, trust_env=False, proxy=via)
                except (httpx2.InvalidURL, ValueError, ImportError):
                    raise UserError(
                        f"The proxy that the environment names for {key[0]} is not an http:// or "
                        "https:// address. Mend it, or list the host in NO_PROXY."
                    ) from None
                self._transports[key] = self.enter_context(transport)
            return self._transports[key]


def proxy_for(url: httpx2.URL, env: Mapping[str, str]) -> str | None:
    def variable(name: str) -> str:
        return env.get(name) or env.get(name.upper()) or ""

    direct = {"no": variable("no_proxy")}
    if is_loopback(url.host) or proxy_bypass_environment(url.netloc.decode(), direct):
        return None
    proxy = variable(f"{url.scheme}_proxy") or variable("all_proxy")
    return (proxy if "://" in proxy else f"http://{proxy}") if proxy else None


@lru_cache(maxsize=8)
def _trust(file: str | None, folder: str | None) -> ssl.SSLContext:
    if not (file or folder):
        return httpx2.create_ssl_context(trust_env=False)
    try:
        return ssl.create_default_context(cafile=file or None, capath=folder or None)
    except OSError as error:
        raise UserError(f"SSL_CERT_FILE ({file}) holds no usable certificate: {error}.") from None
