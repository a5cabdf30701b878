"""yarn.lock, in Yarn 1's own syntax and in the YAML of later versions."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import unquote

from workcrib_core.errors import UserError
from workcrib_formats import documents
from workcrib_formats.lockfiles import npm
from workcrib_formats.lockfiles.files import File
from workcrib_formats.lockfiles.graph import classified
from workcrib_formats.lockfiles.origins import NpmRegistries
from workcrib_formats.lockfiles.records import NPM, Lockfile, Package

_FIELD = re.compile(r'( +)("[^"]*"|[^\s:"]+)(?::| +(.+))')


def read_lockfile(file: File) -> Lockfile:
    text, registries = file.text(), NpmRegistries(file)
    if not text.strip():
        raise UserError(f"{file.path.name} is empty. Run `yarn install` to fill it.")
    if berry := bool(re.search(r'(?m)^"?__metadata"?:', text)):
        entries = documents.load(text, file.path.name, typed=False).data
        del entries["__metadata"]
    else:
        entries = _classic_entries(file, text)
    descriptors = {key: [part.strip(' "') for part in key.split(",")] for key in entries}
    keys = {part.partition("::")[0]: key for key in entries for part in descriptors[key]}
    packages = {
        key: _package(descriptors[key], entry, registries)
        for key, entry in entries.items()
        if not entry.get("resolution", "").endswith("@workspace:.")
    }
    by_name: dict[str, list[str]] = {}
    for descriptor, key in keys.items():
        by_name.setdefault(npm.split(descriptor)[0], []).append(key)

    def keys_of(name: str, wanted: str) -> list[str]:
        # Under `resolutions` an entry is filed by another range than the one that was asked for.
        key = keys.get(f"{name}@{wanted}") or keys.get(f"{name}@npm:{wanted}")
        return [key] if key else by_name.get(name, [])

    needs = {
        key: [k for name, wanted, _ in npm.declared(entry) for k in keys_of(name, wanted)]
        for key, entry in entries.items()
        if "@workspace:" not in entry.get("resolution", "")
    }
    asked = _berry_roots(file, entries) if berry else _classic_roots(file)
    roots = [(key, dev) for name, wanted, dev in asked for key in keys_of(name, wanted)]
    # A patched package has a second entry, which nothing names.
    for key, package in packages.items():
        if "@patch:" in key:
            for other in by_name.get(package.name, []):
                if other in needs and entries[other]["version"] == package.version:
                    needs[other].append(key)
    return Lockfile("yarn-berry" if berry else "yarn-v1", classified(packages, needs, roots))


def _classic_entries(file: File, text: str) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    entry: dict[str, Any] | None = None
    section: dict[str, str] = {}
    for number, line in enumerate(map(str.rstrip, text.split("\n")), 1):
        if not line or line.lstrip().startswith("#"):
            continue
        if line[0] != " " and line.endswith(":"):
            entry = entries[line[:-1]] = {}
        elif entry is not None and (field := _FIELD.fullmatch(line)):
            name = field[2].strip('"')
            if field[3] is None:
                section = entry[name] = {}
            else:
                (section if len(field[1]) > 2 else entry)[name] = field[3].strip('"')
        else:
            raise file.unreadable(number, "part of a Yarn lockfile")
    return entries


def _package(descriptors: list[str], entry: dict[str, Any], registries: NpmRegistries) -> Package:
    if "resolution" in entry:
        name, reference = npm.split(entry["resolution"])
        while reference.startswith("patch:"):
            name, reference = npm.split(unquote(reference.removeprefix("patch:").partition("#")[0]))
        archive = unquote(reference.partition("__archiveUrl=")[2])
        address = archive if reference.startswith("npm:") else reference
    else:
        name, wanted = npm.real(*npm.split(descriptors[0]))
        address = (
            wanted if wanted.startswith(("file:", "link:", ".")) else entry.get("resolved", "")
        )
    aliases = {npm.split(descriptor)[0] for descriptor in descriptors} - {name}
    version = None if entry["version"] == "0.0.0-use.local" else entry["version"]
    return Package(NPM, name, version, registries.origin(name, address), tuple(sorted(aliases)))


def _berry_roots(file: File, entries: dict[str, Any]) -> Iterator[tuple[str, str, bool | None]]:
    for entry in entries.values():
        _, is_workspace, folder = entry["resolution"].partition("@workspace:")
        if is_workspace:
            # The lockfile lists a workspace's dependencies of every section together.
            manifest = file.beside(f"{folder}/package.json")
            sections = list(npm.declared(manifest.json())) if manifest else []
            shipped = {name for name, _, section in sections if section != "devDependencies"}
            for name, wanted in entry.get("dependencies", {}).items():
                yield name, wanted, name not in shipped if manifest else None


def _classic_roots(file: File) -> Iterator[tuple[str, str, bool | None]]:
    manifests = [top.json()] if (top := file.beside("package.json")) else []
    if manifests and (members := manifests[0].get("workspaces")):
        patterns = members.get("packages", []) if isinstance(members, dict) else members
        manifests += [
            member.json()
            for folder, member in file.below("package.json").items()
            if any(fnmatchcase(folder, p.removeprefix("./").rstrip("/")) for p in patterns)
        ]
    for manifest in manifests:
        for name, wanted, section in npm.declared(manifest):
            if section != "peerDependencies":  # Yarn does not install them
                yield name, wanted, section == "devDependencies"
