"""A project's imports, resolved to its files."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from workcrib_codebase.models import Timing
from workcrib_codebase.remembered import stamp
from workcrib_codebase.sources import Links, Listing, links_of
from workcrib_core import Call
from workcrib_formats.source import Import, ImportedName
from workcrib_formats.source.layout import folder_of
from workcrib_formats.source.resolving import Resolver, Target, project_root


class Use(NamedTuple):
    found: Import
    target: Target
    timing: Timing

    @property
    def module(self) -> str:
        """As the import writes it."""
        return "." * self.found.level + self.found.module


class Project:
    """The project around a file or a folder. Paths are relative to its root."""

    def __init__(self, call: Call, path: Path):
        self.root = project_root(path, call.files.allows)
        self.listing = listing = Listing.of(call, self.root)
        inner = path.relative_to(self.root).as_posix()
        self.prefix = "" if inner == "." else inner + "/" * path.is_dir()  # of what was asked for
        if not any(file.startswith(self.prefix) for file in listing.files):
            # The project ignores it, but it was asked for.
            asked = Listing.of(call, path).files if path.is_dir() else [""]
            listing.files += [self.prefix + file for file in asked]
        settings = []
        for file in listing.files:
            if file.endswith((".json", "go.mod")):
                with suppress(OSError):
                    settings.append(stamp(f"{self.root}/{file}"))
        self.resolver, self._resolved = _resolving(self.root, tuple(listing.files), *settings)

    def uses(self, files: Iterable[str]) -> Iterator[tuple[str, list[Use]]]:
        for file, links in self.listing.read(links_of, files):
            held = self._resolved.get(file)
            if not held or held[0] is not links:
                held = self._resolved[file] = links, list(self._resolve(file, links))
            yield file, held[1]

    def _resolve(self, file: str, links: Links) -> Iterator[Use]:
        for found in links.imports:
            target = self.resolver.resolve(file, found)
            if file.endswith(".java") and len(target.files) > 1:
                used = (f for f in target.files if Path(f).stem in links.java_names)
                target = target._replace(files=tuple(used))
            deferred = found.nested or found.kind == "dynamic"
            is_type = found.type_only or file.endswith((".pyi", ".d.ts"))
            yield Use(found, target, "type" if is_type else "deferred" if deferred else "load")
        # Java needs no import for a class of the same package.
        imported = {name for found in links.imports for name, _ in found.names}
        for name, line in links.java_names.items():
            if name not in imported and f"{name}.java" in self.resolver.layout.by_name:
                found = Import(links.java_package, line, (ImportedName(name),))
                target = self.resolver.resolve(file, found)
                if not links.java_package:
                    beside = self.resolver.layout.first(
                        [f"{folder_of(file)}/{name}.java".lstrip("/")]
                    )
                    target = Target("project", (beside,) if beside else ())
                if target.files and file not in target.files:
                    yield Use(replace(found, module=name, names=()), target, "load")


@lru_cache(maxsize=4)
def _resolving(
    root: Path, files: tuple[str, ...], *_settings: object
) -> tuple[Resolver, dict[str, tuple[Links, list[Use]]]]:
    """A resolver, and a place for its answers, which hold while no file comes or goes."""
    return Resolver(root, files), {}


def module_of(file: str) -> str:
    """The unit that is imported: a file, or in Go a package's folder."""
    return (folder_of(file) or ".") + "/" if file.endswith(".go") else file
