"""A folder at a glance: its tree, where its programs start, and what most of it relies on."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from workcrib_codebase.importing import Project, module_of
from workcrib_codebase.models import Architecture, EntryPoint, Used
from workcrib_codebase.quoting import abridged, quoted, within
from workcrib_codebase.sources import is_test, links_of, other_languages
from workcrib_core import Call, UserError
from workcrib_core.errors import counted
from workcrib_formats.source import MAX_BYTES, Import, language_of
from workcrib_formats.source.layout import folder_of, joined, upwards
from workcrib_formats.textfiles import read_text

_TREE_BYTES = 3500
_MOST_USED = 10
_SIDE_SHOW = re.compile(
    r"(?:^|/)(?:examples?|samples?|docs?\w*|scripts?|bench\w*|playground|\.\w+)/"
)


def describe(call: Call, folder: Path, max_depth: int) -> Architecture:
    project = Project(call, folder)
    cut = len(project.prefix)
    files = [file for file in project.listing.files if file.startswith(project.prefix)]
    code = list(filter(language_of, files))
    product = [file for file in code if not is_test(file[cut:])] or code
    modules: Counter[str] = Counter()
    packages: Counter[str] = Counter()
    mains = []
    for file, uses in project.uses(product):
        inside = (f for use in uses for f in use.target.files if f.startswith(project.prefix))
        modules.update(sorted({module_of(f[cut:]) for f in inside if f != file}))
        packages.update(sorted({u.target.package for u in uses if u.target.origin == "package"}))
        if file.endswith("__main__.py") or links_of(f"{project.root}/{file}").has_main:
            mains.append((file, "has a main"))
    declared = [
        entry for file in files if not is_test(file[cut:]) for entry in _declared(project, file)
    ]
    starts: dict[str, str] = {}
    for file, why in declared + mains:
        if file.startswith(project.prefix):
            starts.setdefault(file[cut:], why)
    ranked = sorted(starts, key=lambda file: bool(_SIDE_SHOW.search(file)))
    entries = within([EntryPoint(file=file, why=quoted(starts[file])) for file in ranked], 1200)
    drawing, depth = _fitting_tree([file[cut:] for file in files], max_depth)
    notes = [f"The tree stops at depth {depth}, to fit."] * (depth < max_depth)
    notes += [f"These are {len(entries)} of {len(starts):,} entry points."] * (
        entries != [] and len(entries) < len(starts)
    )
    return Architecture(
        directory=call.files.shown(folder),
        files=len(files),
        languages=dict(Counter(str(language_of(file)) for file in code).most_common()),
        tree=drawing,
        entry_points=entries,
        most_used=[Used(module=m, importers=n) for m, n in modules.most_common(_MOST_USED)],
        most_used_packages=[
            Used(module=m, importers=n) for m, n in packages.most_common(_MOST_USED)
        ],
        not_analyzed=abridged(other_languages(files) + project.listing.problems, 400) or None,
        note=" ".join([*notes, "Give a subfolder to see more."]) if notes else None,
    )


def _declared(project: Project, manifest: str) -> Iterator[tuple[str, str]]:
    """The files that a manifest names as commands or as the package's entry, and as which."""
    folder, _, name = manifest.rpartition("/")
    if name == "package.json":
        paths = project.resolver.javascript
        data = paths.json(manifest)
        commands, scripts = data.get("bin"), data.get("scripts")
        named = commands if isinstance(commands, dict) else {str(data.get("name")): commands}
        for command, path in named.items():
            if isinstance(path, str) and (file := paths.source(folder, [path])):
                yield file, f"the command {command}"
        if isinstance(scripts, dict):
            words = re.findall(
                r"\S+\.[cm]?[jt]sx?\b", f"{scripts.get('start')} {scripts.get('dev')}"
            )
            if file := paths.source(folder, words):
                yield file, "started by a script of package.json"
        if file := paths.entry(folder):
            yield file, f"the entry of package {data.get('name', folder)}"
    elif name == "pyproject.toml":
        with suppress(UserError, ValueError, AttributeError):  # a template, or broken
            data = tomllib.loads(read_text(project.root / manifest, MAX_BYTES))
            for table in (data.get("project", {}), data.get("tool", {}).get("poetry", {})):
                for command, target in table.get("scripts", {}).items():
                    found = Import(str(target).partition(":")[0], 1)
                    for file in project.resolver.resolve(joined(folder, "_.py"), found).files:
                        yield file, f"the command {command}"


def _fitting_tree(files: list[str], max_depth: int) -> tuple[str, int]:
    """The fullest drawing that fits, and its depth. Files go first, then depth."""
    counts = Counter(folder for file in files for folder in upwards(folder_of(file)))
    folders: dict[str, list[str]] = defaultdict(list)
    names: dict[str, list[str]] = defaultdict(list)
    for folder in sorted(counts.keys() - {""}):
        folders[folder_of(folder)].append(folder)
    for file in files:
        names[folder_of(file)].append(file.rpartition("/")[2])

    def lines(folder: str, level: int, depth: int, most: int) -> Iterator[str]:
        indent = "  " * level
        for child in folders[folder][: most * 4 or 12]:
            while len(folders[child]) == 1 and not names[child]:
                child = folders[child][0]
            label = child.removeprefix(folder).lstrip("/")
            yield f"{indent}{label}/ ({counted(counts[child], 'file')})"
            if level + 1 < depth:
                yield from lines(child, level + 1, depth, most)
        if (more := len(folders[folder]) - (most * 4 or 12)) > 0:
            yield f"{indent}… {counted(more, 'more folder')}"
        if most or not level:
            shown = sorted(names[folder], key=lambda name: name.startswith("."))[: most or 15]
            yield from (indent + name for name in shown)
            if more := len(names[folder]) - len(shown):
                yield f"{indent}… {counted(more, 'more file')}"

    for depth in range(max_depth, 0, -1):
        for most in (100, 8, 0):
            if len(drawing := "\n".join(lines("", 0, depth, most))) <= _TREE_BYTES:
                return drawing, depth
    return drawing, 1
