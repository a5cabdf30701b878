"""What a JavaScript bundle is made of."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from workcrib_codebase import source_maps
from workcrib_codebase.package_models import Bundle, Grouping, Part
from workcrib_codebase.quoting import quoted, share, within
from workcrib_core import Call, Paging, UserError
from workcrib_formats import jsonc
from workcrib_formats.textfiles import read_bytes, read_text

MAX_BYTES = 300_000_000

_PACKAGE = re.compile(r".*node_modules/((?:@[^/]+/)?[^/]+)")
_HOW = (
    "Give an esbuild metafile (--metafile), webpack's stats (--json) or a source map (.map), "
    "as the bundler wrote it."
)


class Contents(NamedTuple):
    format: str
    modules: Counter[str]
    outputs: dict[str, int]
    note: str | None = None


def analyze(call: Call, path: Path, grouping: Grouping, paging: Paging) -> Bundle:
    try:
        # A source map may start with a line that keeps it from running as a script.
        data = jsonc.loads(read_text(path, MAX_BYTES).removeprefix(")]}'"), path.name)
    except UserError as error:
        raise UserError(f"{error} {_HOW}") from None
    try:
        contents = _read(call, path, data)
        total = contents.modules.total()
        outputs = sorted(contents.outputs.items(), key=lambda output: -output[1])
        sizes: Counter[str] = Counter()
        counts: Counter[str] = Counter()
        copies: dict[str, set[str]] = {}
        for module, size in contents.modules.items():
            name = re.sub(r"^(?:webpack://[^/]*/)?(?:\./)?", "", module.replace("\\", "/"))
            if package := _PACKAGE.match(name):
                copies.setdefault(package[1], set()).add(package[0].rpartition(":")[2])
                name = package[1] if grouping == "package" else name
            sizes[name] += size
            counts[name] += 1
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
        raise UserError(f"{path.name} does not describe a bundle. {_HOW}") from None
    if total <= 0:
        raise UserError(f"{path.name} gives no module a size. {_HOW}")
    twice = [(name, sorted(places)) for name, places in copies.items() if len(places) > 1]
    return Bundle(
        items=[
            Part(name=quoted(name, 300), bytes=size, share=share(size, total), modules=counts[name])
            for name, size in paging.of(sizes.most_common())
        ],
        total=len(sizes),
        format=contents.format,
        total_bytes=total,
        output_count=len(outputs),
        outputs=dict(within(outputs, 800)),
        duplicates=dict(twice),
        note=contents.note,
    )


def _read(call: Call, path: Path, data: Any) -> Contents:
    if "mappings" in data or "sections" in data:
        return _source_map(call, path, data)
    modules: Counter[str] = Counter()
    if "outputs" in data:
        outputs = {
            name: each for name, each in data["outputs"].items() if not name.endswith(".map")
        }
        for output in outputs.values():
            modules.update({name: int(e["bytesInOutput"]) for name, e in output["inputs"].items()})
        sizes = {name: int(output["bytes"]) for name, output in outputs.items()}
        modules["(bundler's code)"] = sum(sizes.values()) - modules.total()
        return Contents("esbuild", +modules, sizes)
    builds = [data] if "modules" in data or "chunks" in data else data["children"]
    sizes, hidden = {}, 0
    for build in builds:
        in_chunks = [
            module for chunk in build.get("chunks", ()) for module in chunk.get("modules", ())
        ]
        modules.update(dict(_webpack_modules(build.get("modules") or in_chunks)))
        sizes |= {a["name"]: int(a["size"]) for a in build.get("assets", ()) if "name" in a}
        hidden += build.get("filteredModules") or 0
    note = "webpack gives the modules' sizes before minification; outputs has the final sizes."
    note += " The build had errors, so parts may be missing." * any(b.get("errors") for b in builds)
    note += f" The stats leave out {hidden:,} modules." * bool(hidden)
    return Contents("webpack", modules, {n: s for n, s in sizes.items() if n[-4:] != ".map"}, note)


def _webpack_modules(modules: list[Any], joined: bool = False) -> Iterator[tuple[str, int]]:
    """A module that webpack joined into another is listed in both places, and one that it dropped
    belongs to no chunk."""
    for module in modules:
        if module.get("children"):
            yield from _webpack_modules(module["children"], joined)
        elif joined or module.get("chunks") != []:
            if module.get("modules"):
                yield from _webpack_modules(module["modules"], joined=True)
            elif "name" in module:
                yield module["name"].rpartition("!")[2], int(module["size"])


def _source_map(call: Call, path: Path, data: Any) -> Contents:
    beside = [path.with_suffix(""), path.parent / Path(data.get("file") or path.name).name]
    found = next((f for f in beside if f != path and f.is_file() and call.files.allows(f)), None)
    if found is None:
        note = f"{beside[0].name} is not beside its map, so the sizes are a little too low."
        return Contents("source-map", source_maps.sizes(data, None), {}, note)
    generated = read_bytes(found, MAX_BYTES)
    return Contents("source-map", source_maps.sizes(data, generated), {found.name: len(generated)})
