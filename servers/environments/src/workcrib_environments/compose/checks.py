"""What is wrong or risky in a Compose project."""

import re
from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any

from workcrib_core import secrets
from workcrib_core.errors import did_you_mean
from workcrib_core.models import Finding
from workcrib_environments.compose import ports
from workcrib_environments.compose.environment import EnvFiles
from workcrib_environments.compose.rules import (
    DATABASE_PORTS,
    DATABASES,
    SERVICE_KEYS,
    TOP_LEVEL_KEYS,
)
from workcrib_environments.compose.services import Definition
from workcrib_environments.compose.values import Value, scalar
from workcrib_environments.disclosure import is_inline_secret
from workcrib_environments.images import is_pinned, short_name

Services = Mapping[str, Definition]


def check(
    env_files: EnvFiles, model: dict[Any, Any], services: Services
) -> Iterator[tuple[str, Finding]]:
    """Each finding for the enabled services, after its service's name, or "" for the project."""
    for key in model:
        if key == "version":
            yield "", key.finding("obsolete-version", "Compose ignores `version`.")
    yield from (("", each) for each in _unknown_keys(model, TOP_LEVEL_KEYS))
    for name, service in services.items():
        for finding in (
            *_unknown_keys(service.keys, SERVICE_KEYS),
            *_faults(service),
            *env_files.faults(service),
            *_references(service, model, services),
            *_risks(service),
            *_secrets(service),
        ):
            yield name, finding
    yield from _clashes(services)
    yield from _cycles(services)


def _unknown_keys(keys: dict[Value, Any], known: frozenset[str]) -> Iterator[Finding]:
    for key in keys:
        if key not in known and not key.startswith("x-"):
            yield key.finding(
                "unknown-key", f"Compose has no key `{key.shown}` here.{did_you_mean(key, known)}"
            )


def _faults(service: Definition) -> Iterator[Finding]:
    name, keys = service.name, service.keys
    if not (service.image or keys.get("build") is not None or keys.get("provider")):
        yield name.finding("no-image", f"{name} has neither an image nor a build.")
    if keys.get("network_mode") and keys.get("networks"):
        yield keys["network_mode"].finding(
            "network-conflict", f"{name} has both network_mode and networks."
        )
    for key, node in keys.items():
        if node is None and key in ("ports", "volumes", "environment", "depends_on", "networks"):
            yield key.finding("empty-key", f"{name} has `{key}` with nothing under it.")
    for port in service.invalid_ports:
        yield port.finding("invalid-port", f"{name} has an invalid port at `{port.shown}`.")


def _references(
    service: Definition, model: dict[Any, Any], services: Services
) -> Iterator[Finding]:
    name = service.name
    for other, required in service.dependencies.items():
        is_defined = other in model["services"]
        if other not in services and (required or not is_defined):
            why = "whose profile is off" if is_defined else "which is not defined"
            yield other.finding("missing-dependency", f"{name} depends on {other.shown}, {why}.")
    used = [("networks", each, each) for each in service.items("networks") if each != "default"]
    used += [("volumes", m.source, m.parts[0].cut(":")[0]) for m in service.mounts if m.is_named]
    for kind in ("secrets", "configs"):
        for node in service.items(kind):
            source = scalar(node.get("source") if isinstance(node, dict) else node, name)
            used.append((kind, source, source))
    for kind, source, where in used:
        if source not in (model.get(kind) or ()):
            yield where.finding(
                "undefined-resource", f"{name} uses `{where.shown}`, which is not among the {kind}."
            )


def _risks(service: Definition) -> Iterator[Finding]:
    name, keys, image = service.name, service.keys, service.image
    if (privileged := keys.get("privileged")) and privileged.is_true:
        yield privileged.finding("privileged", f"{name} is privileged, so it controls the host.")
    for capability in service.items("cap_add"):
        if capability.upper().removeprefix("CAP_") in ("ALL", "SYS_ADMIN"):
            yield capability.finding(
                "privileged", f"{name} has {capability.shown}, which is nearly all of root's power."
            )
    for key in ("network_mode", "pid", "ipc"):
        if keys.get(key) == "host":
            yield keys[key].finding(
                "host-namespace", f"{name} is not isolated: it has `{key}: host`."
            )
    for mount in service.mounts:
        if mount.source.endswith("/docker.sock"):
            yield mount.parts[0].finding(
                "docker-socket", f"{name} mounts Docker's socket, so it controls the host."
            )
    if image and "build" not in keys and not is_pinned(image):
        yield image.finding(
            "unpinned-image", f"{name} runs {image.shown}, which may change at any pull."
        )
    if public := [each for each in service.bindings if each.is_everywhere]:
        kind = short_name(image or "")
        own = [
            port
            for pattern, served in DATABASES.items()
            if re.fullmatch(pattern, kind)
            for port in served
        ]
        for binding in public:
            if (port := binding.targets[0]) in own or (
                port in DATABASE_PORTS and not binding.targets[1:]
            ):
                yield binding.where.finding(
                    "exposed-database", f"{name} opens its database port {port} on all interfaces."
                )


def _secrets(service: Definition) -> Iterator[Finding]:
    keys = service.keys
    for pairs in (
        keys.get("environment"),
        keys.get("labels"),
        (keys.get("build") or {}).get("args"),
    ):
        for key, value in (pairs or {}).items():
            if value is None:
                continue
            # A default is in the file too.
            literal = re.sub(r"\$\{\w+:?-([^${}]*)\}", r"\1", value.written)
            is_literal = not re.search(r"\$(?:\{|[A-Z_]{2}|\w+\Z)", literal.replace("$$", ""))
            if (is_literal and is_inline_secret(key, literal)) or (
                len(literal) > 15 and secrets.find(literal)
            ):
                yield value.finding(
                    "inline-secret", f"{service.name} has a secret in the file, in {key.shown}."
                )
    for key in ("command", "entrypoint"):
        node = keys.get(key)
        words = [
            each for each in (node if isinstance(node, list) else [node]) if isinstance(each, Value)
        ]
        if words and secrets.find(" ".join(word.written for word in words)):
            yield words[0].finding("inline-secret", f"{service.name} has a secret in its {key}.")


def _clashes(services: Services) -> Iterator[tuple[str, Finding]]:
    bindings = [(each.name, binding) for each in services.values() for binding in each.bindings]
    for (name, own), (other, _) in ports.clashes(bindings):
        mine, theirs = set(services[name].profiles), set(services[other].profiles)
        rule = (
            "port-clash-across-profiles" if mine and theirs and not mine & theirs else "port-clash"
        )
        port = "the same port" if own.is_secret else f"{own.published[0]}/{own.protocol}"
        who = f"{name} twice publishes" if name == other else f"{other} and {name} both publish"
        yield name, own.where.finding(rule, f"{who} {port}.")
    owners: dict[str, str] = {}
    for key, service in services.items():
        if (label := service.keys.get("container_name")) and owners.setdefault(label, key) != key:
            yield (
                key,
                label.finding(
                    "duplicate-container-name",
                    f"{owners[label]} and {key} have the same container_name.",
                ),
            )


def _cycles(services: Services) -> Iterator[tuple[str, Finding]]:
    graph: dict[str, list[str]] = {name: list(each.dependencies) for name, each in services.items()}
    for _ in range(20):  # enough to act on, and each search walks the whole graph
        try:
            TopologicalSorter(graph).prepare()
            return
        except CycleError as error:
            cycle = error.args[1][::-1]
        edge = next(each for each in services[cycle[0]].dependencies if each == cycle[1])
        graph[cycle[0]].remove(edge)
        route = " → ".join(services[name].name for name in cycle)
        yield cycle[0], edge.finding("circular-dependency", f"These wait for each other: {route}.")
