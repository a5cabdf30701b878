"""Sends a request and follows its redirects, each to an address that was checked."""

import socket
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import httpx2

from workcrib_api.web.reach import Reach, is_local
from workcrib_api.web.requests import Request
from workcrib_core.errors import RefusedError, TimeLimitError, UserError
from workcrib_core.web import Answer, UnreachableError, origin

MAX_BYTES = 10_000_000
MAX_REDIRECTS = 10

# Any other header may be a credential, so it stays with the origin that it was given for.
_TRAVELLING = ("accept", "accept-language", "content-type", "user-agent")


class Exchange(NamedTuple):
    request: Request  # the last one
    answer: Answer
    redirects: list[Answer]
    seconds: float


def look_up(host: str) -> list[str]:
    if f".{host}".rstrip(".").endswith(".localhost"):  # RFC 6761: never ask a name server
        return ["127.0.0.1", "::1"]
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise UserError(f"Cannot find the host {host}. Check its name and the network.") from None
    return list(dict.fromkeys(str(each[4][0]) for each in found))


@dataclass(frozen=True)
class Sender:
    reach: Reach
    resolve: Callable[[str], list[str]]
    connect: Callable[..., Answer]  # as `Web.request`

    def send(self, request: Request, seconds: float, follow: bool = True) -> Exchange:
        # A lookup has no timeout of its own, and headers that trickle in never reach one.
        pool = ThreadPoolExecutor(1)
        try:
            return pool.submit(self._follow, request, seconds, follow).result(seconds)
        except (TimeoutError, TimeLimitError):
            raise TimeLimitError(
                f"{origin(request.url)} did not finish its answer in {seconds * 1000:,.0f} ms. "
                "It may still have acted on the request."
            ) from None
        finally:
            pool.shutdown(wait=False)

    def _follow(self, request: Request, seconds: float, follow: bool) -> Exchange:
        start = time.monotonic()
        redirects: list[Answer] = []
        while len(redirects) <= MAX_REDIRECTS:
            try:
                answer = self._once(request, start + seconds)
            except RefusedError as error:
                if not redirects:
                    raise
                sent = f"The request was sent, and its redirect ({redirects[-1].status}) refused"
                raise RefusedError(f"{sent}: {error}", f"redirect: {error.rule}") from None
            if not (follow and (target := _location(answer))):
                return Exchange(request, answer, redirects, time.monotonic() - start)
            redirects.append(answer)
            request = _redirected(request, answer.status, target)
        raise UserError(
            f"{origin(request.url)} redirects more than {MAX_REDIRECTS} times. "
            "Give followRedirects: false to see the first."
        )

    def _once(self, request: Request, deadline: float) -> Answer:
        url = request.url
        self.reach.check_name(url)
        if "host" in request.headers and not (self.reach.is_owner and is_local(url.host)):
            # One address may serve many sites, of which only the named one is allowed.
            message = "A Host header is only for your own loopback. Put the host in the url."
            raise RefusedError(message, "Host header not allowed")
        addresses = self.resolve(url.raw_host.decode())
        for each in addresses:
            self.reach.check_address(url, each)
        failures = []
        for each in addresses:
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            try:
                return self.connect(
                    request.method,
                    url,
                    headers=request.headers,
                    content=request.content,
                    seconds=left,
                    max_bytes=MAX_BYTES,
                    cut=True,
                    to=each,
                )
            except UnreachableError as error:
                failures.append(error)
        raise failures[0]


def _location(answer: Answer) -> httpx2.URL | None:
    try:
        return answer.location
    except UserError:  # such as an app's own scheme, so the redirect itself is the response
        return None


def _redirected(request: Request, status: int, target: httpx2.URL) -> Request:
    headers = request.headers.copy()
    if origin(target) != origin(request.url):
        for name in set(headers).difference(_TRAVELLING):
            del headers[name]
    target = target.copy_with(userinfo=b"", fragment=None)
    if (status == 303 and request.method != "HEAD") or (status < 303 and request.method == "POST"):
        headers.pop("content-type", None)
        return Request("GET", target, headers, None)
    return Request(request.method, target, headers, request.content)
