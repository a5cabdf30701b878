"""What the workspace says of itself, in its README and its manifests."""

from collections import Counter

from workcrib_codebase.package_models import ManifestSummary, ProjectConfig
from workcrib_codebase.quoting import abridged, quoted
from workcrib_core import UserError
from workcrib_core.files import Files
from workcrib_core.replies import WHOLE_LIMIT
from workcrib_core.secrets import redact
from workcrib_formats import jsonc
from workcrib_formats.folders import list_files
from workcrib_formats.lockfiles import NPM, find_lockfiles, find_manifests, read_manifest
from workcrib_formats.source import MAX_BYTES, language_of
from workcrib_formats.textfiles import read_text

_READMES = ("readme.md", "readme.markdown", "readme.rst", "readme.txt", "readme")


def readme(files: Files) -> str:
    folder = files.folder(".")
    for place in (folder, folder / ".github", folder / "docs"):
        found = {path.name.lower(): path for path in place.glob("[Rr]*") if path.is_file()}
        if path := next((found[name] for name in _READMES if name in found), None):
            data = redact(read_text(files.file(path), MAX_BYTES)).encode()
            room = WHOLE_LIMIT - 500
            rest = f"\n\n[Cut here. The rest is in {files.shown(path)}.]" * (len(data) > room)
            return data[:room].decode(errors="ignore") + rest
    return f"{folder.name} has no README."


def configuration(files: Files) -> ProjectConfig:
    folder = files.folder(".")
    manifests, problems = [], []
    for path in filter(files.allows, find_manifests(folder)):
        try:
            manifest = read_manifest(path, within=folder)
        except UserError as error:
            problems.append(f"{files.shown(path)}: {error}")
            continue
        groups: dict[str, list[str]] = {}
        for each in manifest.dependencies:
            groups.setdefault(each.group, []).append(quoted(f"{each.name} {each.specifier}"))
        scripts = jsonc.read(path).get("scripts") if manifest.ecosystem == NPM else None
        manifests.append(
            ManifestSummary(
                file=files.shown(path),
                ecosystem=manifest.ecosystem,
                name=str(manifest.name) if manifest.name else None,
                scripts={name: quoted(str(line)) for name, line in scripts.items()}
                if isinstance(scripts, dict)
                else None,
                dependencies=groups,
            )
        )
    languages = Counter(filter(None, map(language_of, list_files(folder))))
    return ProjectConfig(
        folder=str(folder),
        languages=dict(languages.most_common()),
        manifests=manifests,
        lockfiles=[files.shown(path) for path in find_lockfiles(folder)],
        not_analyzed=abridged(problems) or None,
    )
