"""pnpm-lock.yaml in versions 5, 6 and 9."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

from workcrib_core.errors import UserError
from workcrib_formats import documents
from workcrib_formats.lockfiles import npm
from workcrib_formats.lockfiles.files import File
from workcrib_formats.lockfiles.graph import classified
from workcrib_formats.lockfiles.origins import NpmRegistries
from workcrib_formats.lockfiles.records import NPM, Lockfile, Package

# A registry's host if it is not the default one, the name, and the version without its peers.
_KEYS = {
    5: re.compile(r"([^/]*)/((?:@[^/]+/)?[^/]+)/([^_/]+)"),
    6: re.compile(r"([^/]*)/(@?[^@]+)@([^(]+)"),
    9: re.compile(r"()(@?[^@]+)@([^(]+)"),
}


def read_lockfile(file: File) -> Lockfile:
    # A document for pnpm's own tools may come before the project's.
    data = documents.load_all(file.text(), file.path.name, typed=False)[-1].data
    if (major := int(float(data["lockfileVersion"]))) not in _KEYS:
        raise UserError(
            f"{file.path.name} has lockfile version {major}, and 5, 6 and 9 are supported. "
            "Write it again with a pnpm that uses one of those."
        )
    registries, described = NpmRegistries(file), data.get("packages") or {}
    installed = described if major < 9 else data.get("snapshots") or {}
    packages = {
        key: _package(
            key, described.get(key) or described.get(key.partition("(")[0]) or {}, major, registries
        )
        for key in [*described, *installed]
    }

    def key_of(alias: str, wanted: Any) -> str:
        reference = wanted["version"] if isinstance(wanted, dict) else wanted
        usual = {5: "/{}/{}", 6: "/{}@{}", 9: "{}@{}"}[major].format(alias, reference)
        key: str = reference if reference in packages and usual not in packages else usual
        if reference.startswith("link:"):
            packages[key] = Package(NPM, alias, None, "local")
        elif (package := packages.get(key)) and alias not in (package.name, *package.installed_as):
            packages[key] = replace(package, installed_as=(*package.installed_as, alias))
        return key

    needs: dict[str, list[str]] = defaultdict(list)
    for key, entry in installed.items():
        for section in ("dependencies", "optionalDependencies"):
            needs[key] += [key_of(*pair) for pair in (entry.get(section) or {}).items()]
    roots: list[tuple[str, bool | None]] = [
        (key_of(alias, wanted), section == "devDependencies")
        for importer in (data.get("importers") or {".": data}).values()
        for alias, wanted, section in npm.declared(importer)
    ]
    # Version 9 describes a package once, and installs it once for each set of peers.
    for key in {key.partition("(")[0] for key in installed} - installed.keys():
        packages.pop(key, None)
    return Lockfile(f"pnpm-v{major}", classified(packages, needs, roots))


def _package(key: str, entry: dict[str, Any], major: int, registries: NpmRegistries) -> Package:
    host, name, version = match.groups() if (match := _KEYS[major].match(key)) else ("", key, "")
    name, resolution = entry.get("name") or str(name), entry.get("resolution", {})
    address = resolution.get("tarball") or resolution.get("registry")
    if "repo" in resolution or "directory" in resolution:
        address = "git:" if "repo" in resolution else "file:"
    elif not address and (host or ":" in version):
        address = f"https://{host}" if host else version
    return Package(
        NPM,
        name,
        entry.get("version") or (version if version and ":" not in version else None),
        registries.origin(name, address),
        dev={"true": True, "false": False}.get(entry.get("dev", "")),
    )
