"""pyproject.toml, uv.lock and poetry.lock."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from workcrib_core.errors import UserError
from workcrib_formats.lockfiles import requirements
from workcrib_formats.lockfiles.files import File
from workcrib_formats.lockfiles.graph import classified
from workcrib_formats.lockfiles.origins import origin_of
from workcrib_formats.lockfiles.records import PYPI, Dependency, Lockfile, Manifest, Origin, Package

# A package's place in the lockfile and one of its extras, or "" for the package itself.
_Node = tuple[int, str]


def read_manifest(file: File) -> Manifest:
    data = file.toml()
    project, tool = data.get("project", {}), data.get("tool", {})
    poetry, unread = tool.get("poetry", {}), []
    # A Hatch hook may hold the lists, with templates such as `{{ version }}` in them.
    for hook in tool.get("hatch", {}).get("metadata", {}).get("hooks", {}).values():
        project = {key: hook[key] for key in project.get("dynamic", []) if key in hook} | project
    extras = project.get("optional-dependencies", {})
    groups = [
        ("dependencies", False, project.get("dependencies", [])),
        *[(name, requirements.is_for_development(name), extras[name]) for name in extras],
        *[(name, True, lines) for name, lines in data.get("dependency-groups", {}).items()],
        *[
            (name, True, lines)
            for name, lines in tool.get("pdm", {}).get("dev-dependencies", {}).items()
        ],
        ("dev", True, tool.get("uv", {}).get("dev-dependencies", [])),
    ]
    found = []
    for group, dev, lines in groups:
        for line in lines:
            if isinstance(line, str) and not line.startswith(
                "-e "
            ):  # others include a group or a path
                try:
                    wanted = Requirement(re.sub(r"\{\{.*?\}\}", "0", line))
                except InvalidRequirement:
                    raise UserError(
                        f"Entry {lines.index(line) + 1} of `{group}` in {file.path.name} is not a "
                        "requirement such as `name>=1.2`. Correct it."
                    ) from None
                name = canonicalize_name(wanted.name)
                found.append(Dependency(PYPI, name, str(wanted.specifier), group, dev))
    standard = {(dependency.name, dependency.group) for dependency in found}
    found += [
        each for each in _poetry_dependencies(poetry) if (each.name, each.group) not in standard
    ]
    # setuptools takes them from requirements files, which are manifests of their own.
    holders = (project, poetry, tool.get("setuptools", {}).get("dynamic", {}))
    if "dependencies" in project.get("dynamic", []) and not any(
        "dependencies" in h for h in holders
    ):
        unread.append(f"{file.path.name} leaves its dependencies to the build backend.")
    own = project.get("name") or poetry.get("name")
    own = own and canonicalize_name(own)
    return Manifest(PYPI, own, [each for each in found if each.name != own], tuple(unread))


def _poetry_dependencies(poetry: dict[str, Any]) -> Iterator[Dependency]:
    tables = [
        ("dependencies", poetry.get("dependencies", {})),
        ("dev", poetry.get("dev-dependencies", {})),
        *[(name, group.get("dependencies", {})) for name, group in poetry.get("group", {}).items()],
    ]
    for group, table in tables:
        for name, wanted in table.items():
            choices = wanted if isinstance(wanted, list) else [wanted]
            ranges = [c if isinstance(c, str) else c.get("version", "") for c in choices]
            if name.lower() != "python":
                specifier, dev = (
                    " || ".join(filter(None, ranges)),
                    group not in ("dependencies", "main"),
                )
                yield Dependency(PYPI, canonicalize_name(name), specifier, group, dev)


def read_poetry(file: File) -> Lockfile:
    data = file.toml()
    entries = data["package"] if "metadata" not in data else data.get("package", [])
    places = _places_by_name(entries)
    packages, needs = {}, {}
    for place, entry in enumerate(entries):
        source = entry.get("source", {})
        kinds: dict[str, Origin] = {"git": "git", "directory": "local", "file": "local"}
        origin = kinds.get(source["type"]) or origin_of(source["url"], file) if source else "public"
        groups = entry.get("groups") or ([entry["category"]] if "category" in entry else None)
        dev = "main" not in groups if groups else None
        packages[place] = Package(
            PYPI, canonicalize_name(entry["name"]), entry["version"], origin, dev=dev
        )
        needs[place] = [
            p for name in entry.get("dependencies", {}) for p in places[canonicalize_name(name)]
        ]
    manifest = file.beside("pyproject.toml")
    declared = read_manifest(manifest).dependencies if manifest else []
    roots: list[tuple[int, bool | None]] = [
        (p, each.dev) for each in declared for p in places[each.name]
    ]
    return Lockfile("poetry", classified(packages, needs, roots))


def read_uv(file: File) -> Lockfile:
    data = file.toml()
    entries = data["package"] if "version" not in data else data.get("package", [])
    places, manifest = _places_by_name(entries), data.get("manifest", {})

    def nodes(references: list[dict[str, Any]]) -> list[_Node]:
        return [
            (place, extra)
            for wanted in references
            for place in places[wanted["name"]]
            if all(
                wanted[key] == entries[place].get(key)
                for key in ("version", "source")
                if key in wanted
            )
            for extra in ["", *wanted.get("extra", []), *wanted.get("extras", [])]
        ]

    packages: dict[_Node, Package] = {}
    needs: dict[_Node, list[_Node]] = {}
    # A workspace's root that is no project itself has its groups in the manifest.
    dev_lists = list(manifest.get("dependency-groups", {}).values())
    roots: list[tuple[_Node, bool | None]] = [
        (n, False) for n in nodes(manifest.get("requirements", []))
    ]
    for place, entry in enumerate(entries):
        source = entry["source"]
        lists = {"": entry.get("dependencies", []), **entry.get("optional-dependencies", {})}
        needs |= {(place, extra): nodes(references) for extra, references in lists.items()}
        is_root = "." in (source.get("editable"), source.get("virtual"))
        if is_root or entry["name"] in manifest.get("members", []):
            dev_lists += entry.get("dev-dependencies", {}).values()
            for extra in lists:
                roots += [
                    (node, requirements.is_for_development(extra)) for node in needs[place, extra]
                ]
        if not is_root:
            address = source.get("registry") or source.get("url")
            origin: Origin = (
                origin_of(address, file) if address else "git" if "git" in source else "local"
            )
            packages[place, ""] = Package(PYPI, entry["name"], entry.get("version"), origin)
    roots += [(node, True) for references in dev_lists for node in nodes(references)]
    return Lockfile("uv", classified(packages, needs, roots))


def _places_by_name(entries: list[dict[str, Any]]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = defaultdict(list)
    for place, entry in enumerate(entries):
        places[canonicalize_name(entry["name"])].append(place)
    return places
