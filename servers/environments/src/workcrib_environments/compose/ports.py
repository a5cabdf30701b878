"""Every form of a Compose port, and the ports that cannot be published together."""

import re
from collections.abc import Iterable, Iterator
from ipaddress import ip_address
from typing import Any, NamedTuple

from workcrib_environments.compose.values import Value

# A longer range stays one entry.
MAX_LISTED = 100

_RANGE = re.compile(r"0*([0-9]{1,5})(?:-0*([0-9]{1,5}))?")
_EVERYWHERE = ("", "0.0.0.0", "::")


class Binding(NamedTuple):
    host: str
    published: range  # empty where the engine picks one
    targets: range
    protocol: str
    where: Value
    is_secret: bool  # a variable that may be a secret gave the address or the published port

    @property
    def is_everywhere(self) -> bool:
        return self.host in _EVERYWHERE


def parse(node: Any) -> list[Binding]:
    """Raises ValueError for what is no port."""
    where: Any
    if isinstance(node, dict):
        fields: list[Any] = [
            node.get(key) or "" for key in ("host_ip", "published", "target", "protocol")
        ]
        if not all(isinstance(each, str) for each in fields):
            raise ValueError
        host, published, target, protocol = fields
        where = published or target
    else:
        fields, where = [node], node
        before, _, last = node.rpartition(":")
        host, _, published = before.rpartition(":")
        target, _, protocol = last.partition("/")
    host, protocol = host.strip("[]"), protocol.lower() or "tcp"
    if host:
        ip_address(host)
    outer, inner = _range(published) if published else range(0), _range(target)
    if protocol not in ("tcp", "udp", "sctp") or (outer and len(inner) not in (1, len(outer))):
        raise ValueError
    is_secret = any(each and each.masked != each for each in fields)
    if not 1 < len(inner) <= MAX_LISTED:
        return [Binding(host, outer, inner, protocol, where, is_secret)]
    return [
        Binding(host, outer[n : n + 1], inner[n : n + 1], protocol, where, is_secret)
        for n in range(len(inner))
    ]


def _range(text: str) -> range:
    if not (found := _RANGE.fullmatch(text)):
        raise ValueError
    first, last = int(found[1]), int(found[2] or found[1])
    if not first <= last <= 65535:
        raise ValueError
    return range(first, last + 1)


def written(ports: range) -> str:
    return f"{ports[0]}-{ports[-1]}" if ports[1:] else str(ports[0])


Owned = tuple[Value, Binding]


def clashes(bindings: Iterable[Owned]) -> Iterator[tuple[Owned, Owned]]:
    """Each service's binding that overlaps an earlier one, with that one."""
    # Port 0, or a range for one target, lets the engine pick a free port.
    fixed = [o for o in bindings if len(o[1].published) == len(o[1].targets) and o[1].published[0]]
    furthest: dict[str, dict[str, Owned]] = {}
    for own in sorted(fixed, key=lambda each: each[1].published[0]):
        binding = own[1]
        by_host = furthest.setdefault(binding.protocol, {})
        hosts = list(by_host) if binding.is_everywhere else [binding.host, *_EVERYWHERE]
        for host in filter(by_host.__contains__, hosts):
            if by_host[host][1].published.stop <= binding.published[0]:
                del by_host[host]
            elif not (host and binding.host) or (":" in host) == (":" in binding.host):
                yield own, by_host[host]
                break
        held = by_host.get(binding.host)
        if not held or held[1].published.stop < binding.published.stop:
            by_host[binding.host] = own
