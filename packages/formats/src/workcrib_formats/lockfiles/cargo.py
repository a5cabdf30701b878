"""Cargo.toml and Cargo.lock."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

from workcrib_core.errors import UserError
from workcrib_formats.lockfiles.files import File
from workcrib_formats.lockfiles.graph import classified
from workcrib_formats.lockfiles.origins import origin_of
from workcrib_formats.lockfiles.records import (
    CARGO,
    Dependency,
    Lockfile,
    Manifest,
    Origin,
    Package,
)

_SECTIONS = ("dependencies", "build-dependencies", "dev-dependencies")


def read_manifest(file: File) -> Manifest:
    data, found = file.toml(), []
    shared = _workspace_dependencies(file)
    for table in (data, *data.get("target", {}).values()):
        for section in _SECTIONS:
            for alias, wanted in table.get(section, {}).items():
                if isinstance(wanted, dict) and wanted.get("workspace"):
                    wanted = shared.get(alias, {})
                details = {"version": wanted} if isinstance(wanted, str) else wanted
                name, specifier = details.get("package", alias), details.get("version", "")
                dev, renamed = section == "dev-dependencies", alias if alias != name else None
                found.append(Dependency(CARGO, name, specifier, section, dev, renamed))
    return Manifest(CARGO, data.get("package", {}).get("name"), found)


def _workspace_dependencies(file: File) -> dict[str, Any]:
    for up in range(len(file.path.resolve().parents)):
        if (top := file.beside("../" * up + "Cargo.toml")) and "workspace" in (data := top.toml()):
            return dict(data["workspace"].get("dependencies", {}))
    return {}


def read_lockfile(file: File) -> Lockfile:
    entries = file.toml()["package"]
    # A dependency is written as `name`, `name version` or `name version (source)`.
    places: dict[str, list[int]] = defaultdict(list)
    for place, entry in enumerate(entries):
        words = [entry["name"], entry["version"], f"({entry.get('source', '').partition('#')[0]})"]
        for count in (1, 2, 3):
            places[" ".join(words[:count])].append(place)
    members = {}
    for member in file.below("Cargo.toml").values() if file.beside("Cargo.toml") else []:
        with suppress(UserError):  # a template or a test's fixture; `dev` then stays unknown
            manifest = read_manifest(member)
            members[manifest.name] = manifest.dependencies
    packages, needs = {}, {}
    roots: list[tuple[int, bool | None]] = []
    for place, entry in enumerate(entries):
        packages[place] = Package(
            CARGO, entry["name"], entry["version"], _origin(entry.get("source"), file)
        )
        needed = [p for wanted in entry.get("dependencies", []) for p in places[wanted]]
        if "source" in entry:
            needs[place] = needed
        else:
            declared = members.get(entry["name"])
            shipped = {dependency.name for dependency in declared or [] if not dependency.dev}
            roots += [(p, entries[p]["name"] not in shipped if declared else None) for p in needed]
    return Lockfile("cargo", classified(packages, needs, roots))


def _origin(source: str | None, file: File) -> Origin:
    if source is None:
        return "local"
    kind, _, address = source.partition("+")
    if kind == "git":
        return "git"
    return "public" if origin_of(address, file) == "public" else "private"
