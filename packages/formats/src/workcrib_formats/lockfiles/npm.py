"""package.json, and package-lock.json in versions 1 to 3."""

import re
from collections.abc import Iterator
from typing import Any

from workcrib_formats.lockfiles.files import File
from workcrib_formats.lockfiles.origins import NpmRegistries
from workcrib_formats.lockfiles.records import NPM, Dependency, Lockfile, Manifest, Origin, Package

_SECTIONS = ("dependencies", "optionalDependencies", "peerDependencies", "devDependencies")


def split(descriptor: str) -> tuple[str, str]:
    """`@scope/name@range` as its name and its range."""
    name, _, wanted = descriptor[1:].partition("@")
    return descriptor[:1] + name, wanted


def real(name: str, wanted: str) -> tuple[str, str]:
    """The name and range behind `npm:other@range`; any other pair as it is."""
    if re.match(r"npm:(?:[^@\s]+@|@|(?![vx]\b|v\d|latest$|next$)[a-z])", wanted):
        return split(wanted.removeprefix("npm:"))
    return name, wanted.removeprefix("npm:")


def declared(manifest: dict[str, Any]) -> Iterator[tuple[str, Any, str]]:
    """Each dependency's name, what is wanted of it, and its section."""
    for section in _SECTIONS:
        for name, wanted in (manifest.get(section) or {}).items():
            yield name, wanted, section


def read_manifest(file: File) -> Manifest:
    data, found = file.json(), []
    for alias, wanted, section in declared(data):
        name, wanted = real(alias, wanted)
        specifier, dev = "" if "/" in wanted else wanted, section == "devDependencies"
        found.append(
            Dependency(NPM, name, specifier, section, dev, alias if alias != name else None)
        )
    return Manifest(NPM, data.get("name"), found)


def read_lockfile(file: File) -> Lockfile:
    data = file.json()
    version = int(
        data["lockfileVersion"] if "dependencies" not in data else data.get("lockfileVersion", 1)
    )
    if (entries := data.get("packages")) is None:
        entries = dict(_flattened(data, ""))
        if manifest := file.beside("package.json"):
            entries[""] = manifest.json()
    return Lockfile(f"package-lock-v{version}", list(_packages(entries, NpmRegistries(file))))


def _flattened(parent: dict[str, Any], prefix: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Version 1's tree, in the form of the later versions."""
    for alias, entry in parent.get("dependencies", {}).items():
        name, version = real(alias, entry.get("version", ""))
        place = f"{prefix}node_modules/{alias}"
        flat = entry | {"name": name, "version": version, "inBundle": entry.get("bundled")}
        yield place, flat | {"version": None, "resolved": version} if ":" in version else flat
        yield from _flattened(entry, place + "/")


def _packages(entries: dict[str, Any], registries: NpmRegistries) -> Iterator[Package]:
    own = [place for place in entries if "node_modules/" not in place]
    direct = {
        _installed_at(entries, place, name)
        for place in own
        for name, _, _ in declared(entries[place])
    }
    origins: dict[str, Origin] = {}
    for place, entry in sorted(entries.items()):
        parent, installed, alias = place.rpartition("node_modules/")
        if not installed:
            continue
        address = entry.get("resolved")
        if entry.get("link"):
            entry, address = entries.get(address, {}), "link:"
        name = entry.get("name") or alias
        origins[place] = registries.origin(name, address)
        if entry.get("inBundle") and not address and origins.get(parent[:-1], "public") != "public":
            origins[place] = "private"
        yield Package(
            NPM,
            name,
            entry.get("version") or None,
            origins[place],
            installed_as=(alias,) if alias != name else (),
            direct=place in direct if own else False if parent else None,
            dev=bool(entry.get("dev")),
            licence=_licence(entry.get("license")),
        )


def _installed_at(entries: dict[str, Any], folder: str, name: str) -> str:
    """Where Node finds `name` from `folder`."""
    while folder and f"{folder}/node_modules/{name}" not in entries:
        folder = folder.rpartition("/")[0]
    return f"{folder}/node_modules/{name}".removeprefix("/")


def _licence(value: Any) -> str | None:
    if isinstance(value, list):
        return " OR ".join(filter(None, map(_licence, value))) or None
    return _licence(value.get("type")) if isinstance(value, dict) else value or None
