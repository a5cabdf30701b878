"""The services that a project's dependencies call for."""

import os
import re
from pathlib import Path

from workcrib_core.errors import UserError, listed
from workcrib_core.files import Files
from workcrib_environments.compose import recipes
from workcrib_environments.dockerfile import stages
from workcrib_environments.models import WantedService
from workcrib_formats.folders import list_files
from workcrib_formats.lockfiles import find_manifests, read_manifest
from workcrib_formats.textfiles import read_text

_NOT_READ = ("pom.xml", "build.gradle", "build.gradle.kts", "Gemfile", "composer.json", "Pipfile")


def needed(files: Files, folder: Path) -> tuple[list[WantedService], list[str]]:
    """The services, and notes on why each is there and on what was not read."""
    by_package = {package: each.name for each in recipes.catalog() for package in each.packages}
    reasons: dict[str, str] = {}
    notes = [f"{name} was not read." for name in _NOT_READ if (folder / name).exists()]
    for path in filter(files.allows, find_manifests(folder)):
        try:
            manifest = read_manifest(path, within=folder)
        except UserError as error:
            notes.append(str(error))
            continue
        notes += manifest.unread
        for each in manifest.dependencies:
            name = by_package.get(re.sub(r"/v\d+$", "", each.name.lower()))
            if name and not each.dev:
                reasons.setdefault(name, f"{name}: {files.shown(path)} depends on {each.name}.")
    for name in list_files(folder):
        path = folder / name
        if name.endswith(".prisma") and files.allows(path):
            for provider in re.findall(
                r'(?m)^\s*provider\s*=\s*"(\w+)"', read_text(path, 5_000_000)
            ):
                if recipe := recipes.named(provider):
                    reasons.setdefault(recipe.name, f"{recipe.name}: {files.shown(path)} names it.")
        elif name.endswith("/Dockerfile"):
            notes.append(f"{files.shown(path)} was not added. Give it in `services`, with `build`.")
    return [WantedService(name=name) for name in reasons], [*reasons.values(), *notes[:20]]


def application(files: Files, folder: Path, home: Path) -> WantedService | None:
    """The project itself, if it has a Dockerfile. `home` is the Compose file's folder."""
    if not (folder / "Dockerfile").is_file():
        return None
    lineage = stages.read(files.file(folder / "Dockerfile"))[-1].lineage
    exposed = dict.fromkeys(port for stage in lineage for port in stage.exposed)
    return WantedService(
        name="app",
        build=Path(os.path.relpath(folder, home)).as_posix(),
        ports=[
            f"127.0.0.1:{port.partition('/')[0]}:{port}"
            for port in exposed
            if re.fullmatch(r"\d+(?:/\w+)?", port)
        ],
    )


def nothing_found(folder: str, notes: list[str]) -> UserError:
    known = listed((each.name for each in recipes.catalog()), "or")
    return UserError(
        f"{folder} has no Dockerfile, and no npm, Python, Go or Cargo dependency there calls for "
        f"{known}. Give `services`. {' '.join(notes)}".strip()
    )
