"""Where a request may go: first by the host's name, then by the address behind it."""

import re
import shlex
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import NamedTuple, Self

import httpx2

from workcrib_api.settings import ALLOWED_HOSTS
from workcrib_core import Call
from workcrib_core.errors import RefusedError, UserError, shortened
from workcrib_core.web import address

_NAT64 = ip_network("64:ff9b::/96")
# The clouds' metadata services that lie outside the link-local ranges.
_METADATA = {
    ip_address(each)
    for each in ("100.100.100.200", "168.63.129.16", "192.0.0.192", "fd00:ec2::254", "fd20:ce::254")
}
_ENTRY = re.compile(r"(?i)(?:(https?)://)?(\*\.)?([\w.-]+|\[[0-9a-f:.]+\])(?::(\d{1,5}))?/?")


class Entry(NamedTuple):
    scheme: str | None
    subdomains: bool
    host: str
    port: int | None

    def covers(self, url: httpx2.URL) -> bool:
        host = _host(url)
        named = host.endswith(f".{self.host}") if self.subdomains else host == self.host
        return named and self.opens(url)

    def opens(self, url: httpx2.URL) -> bool:
        port = url.port if url.port is not None else {"http": 80, "https": 443}[url.scheme]
        return self.port in (None, port) and self.scheme in (None, url.scheme)


@dataclass(frozen=True)
class Reach:
    entries: list[Entry]
    is_owner: bool
    setting: str

    @classmethod
    def of(cls, call: Call) -> Self:
        name = call.settings.in_force(ALLOWED_HOSTS).name
        entries = [_entry(text, name) for text in call.settings[ALLOWED_HOSTS]]
        return cls(entries, not call.context.caller, name)

    def check_name(self, url: httpx2.URL) -> None:
        """Comes before the lookup, since a lookup alone can carry data to a stranger."""
        if is_local(_host(url)):
            self._check_loopback(url)
        elif not any(entry.covers(url) for entry in self.entries):
            host = url.netloc.decode()
            raise self._refusal(f"{shortened(host)} is not an allowed host", host, "host")

    def check_address(self, url: httpx2.URL, found: str) -> None:
        host, ip = _host(url), _ip(found)
        if ip and ip.is_loopback:
            self._check_loopback(url)
        elif ip is None or is_local(host):
            raise RefusedError(f"{host} leads to {found}, not to loopback.", "address not allowed")
        elif _is_special(ip) and not any(
            _ip(entry.host) == ip and entry.opens(url) for entry in self.entries
        ):
            problem = f"{host} leads to {ip}, a link-local, metadata or reserved address"
            raise self._refusal(problem, str(ip), "address")

    def _check_loopback(self, url: httpx2.URL) -> None:
        if not self.is_owner and not any(is_local(e.host) and e.opens(url) for e in self.entries):
            problem = (
                f"{_host(url)} is the server's own machine, which is closed to personal tokens"
            )
            raise self._refusal(
                problem, f"localhost:{url.port}" if url.port else "localhost", "loopback"
            )

    def _refusal(self, problem: str, entry: str, what: str) -> RefusedError:
        who = "The user" if self.is_owner else "The administrator"
        cure = f"workcrib config add {self.setting} {shlex.quote(entry)}"
        return RefusedError(f"{problem}. {who} can allow it with: {cure}", f"{what} not allowed")


def is_local(host: str) -> bool:
    return ip.is_loopback if (ip := _ip(host)) else f".{host}".endswith(".localhost")


def _is_special(ip: IPv4Address | IPv6Address) -> bool:
    if ip in _NAT64:
        ip = IPv4Address(int(ip) & 0xFFFFFFFF)
    unusual = ip.is_link_local or ip.is_multicast or ip.is_reserved or ip.is_loopback
    return unusual or int(ip) < 1 << 24 or ip in _METADATA  # 0.0.0.0 means this machine


def _ip(text: str) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        ip = ip_address(text)
        return getattr(ip, "ipv4_mapped", None) or ip
    return None


def _host(url: httpx2.URL) -> str:
    host = url.raw_host.decode().lower().removesuffix(".")
    return str(_ip(host) or host)


def _entry(text: str, setting: str) -> Entry:
    if parts := _ENTRY.fullmatch(f"[{text}]" if ":" in text and _ip(text) else text.strip()):
        scheme, star, host, port = parts.groups()
        with suppress(UserError):
            host = _host(address(f"http://{host}"))
            return Entry(scheme and scheme.lower(), bool(star), host, int(port) if port else None)
    raise UserError(
        f"An entry of {setting} is not a host. Write each as api.example.com, *.example.com or "
        f"host:port, with no path or password; `workcrib config get {setting}` shows them."
    )
