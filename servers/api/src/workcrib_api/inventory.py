"""An API's endpoints, from its source or its OpenAPI document."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from workcrib_api.models import Endpoint, Endpoints
from workcrib_api.openapi import reading
from workcrib_api.routes import finding
from workcrib_api.routes.routers import Found
from workcrib_core import Paging
from workcrib_core.errors import UserError, shortened
from workcrib_core.files import Files
from workcrib_core.secrets import redact
from workcrib_formats.folders import list_files
from workcrib_formats.source import language_of

_DOCUMENT = re.compile(r"(?:^|/)[^/]*(?:openapi|swagger)[^/]*\.(?:json|ya?ml)$", re.IGNORECASE)
_MOST_MARKDOWN = 50_000  # bytes


class Inventory(NamedTuple):
    # Each endpoint's `METHOD /path`, and its details, which only a page's are worth working out.
    entries: list[tuple[str, Callable[[], Endpoint]]]
    formats: list[str]
    notes: list[str]
    webhooks: list[str]


def page(files: Files, path: Path, wanted: str, paging: Paging) -> Endpoints:
    found = _inventory(files, path)
    entries = [make for name, make in found.entries if wanted.casefold() in name.casefold()]
    return Endpoints(
        items=[make() for make in paging.of(entries)],
        total=len(entries),
        formats=found.formats,
        webhooks=list(map(redact, found.webhooks)) or None,
        notes=list(map(redact, found.notes)) or None,
    )


def markdown(files: Files, folder: Path) -> str:
    found = _inventory(files, folder)
    lines = ["# API", "", *(f"- {redact(note)}" for note in found.notes), ""]
    lines += ["| Method | Path | Summary | Where |", "|---|---|---|---|"] * bool(found.entries)
    size = 0
    for number, (_, make) in enumerate(found.entries):
        each = make()
        cells = each.method, each.path, each.summary or each.handler, f"{each.file}:{each.line}"
        escaped = (
            re.sub(r"([\\|<\[`])", r"\\\1", " ".join((cell or "").split())) for cell in cells
        )
        lines.append(f"| {' | '.join(escaped)} |")
        if (size := size + len(lines[-1].encode())) > _MOST_MARKDOWN:
            lines[-1] = f"\nextract-endpoints gives the other {len(found.entries) - number:,}."
            break
    return "\n".join(lines)


def _inventory(files: Files, path: Path) -> Inventory:
    if path.is_file() and not finding.is_source(path):
        if language_of(path) or path.suffix.lower() not in (".json", ".yaml", ".yml", ".txt", ""):
            raise UserError(
                f"{path.name} is not supported. Give source for {finding.FRAMEWORKS}, or an "
                "OpenAPI document."
            )
        return _of_documents(files, [path])
    root, found, notes = finding.find(files, path)
    if not found and path.is_dir():
        named = [files.file(path / name) for name in list_files(path) if _DOCUMENT.search(name)]
        if specs := [each for each in named if reading.is_document(each)]:
            return _of_documents(files, specs)
    if not found:
        notes = [f"No routes of {finding.FRAMEWORKS} were found; others are not analysed.", *notes]
    entries = [(f"{e.route.method} {e.path}", partial(_of_route, files, root, e)) for e in found]
    return Inventory(list(entries), sorted({e.routers[-1].framework for e in found}), notes, [])


def _of_documents(files: Files, paths: list[Path]) -> Inventory:
    specs = [reading.read(files, path) for path in paths]
    return Inventory(
        [(str(op), partial(_of_operation, files, s, op)) for s in specs for op in s.operations],
        sorted({f"OpenAPI {spec.version}" for spec in specs}),
        [note for spec in specs for note in spec.notes],
        [str(each) for spec in specs for each in spec.webhooks],
    )


def _of_route(files: Files, root: Path, found: Found) -> Endpoint:
    route = found.route
    return Endpoint(
        method=route.method,
        path=redact(found.path),
        file=files.shown(root / route.file),
        line=route.line,
        handler=_line(route.handler),
        summary=_line(route.options.get("summary")) or _line(route.doc),
        deprecated=True in found.option("deprecated") or None,
    )


def _of_operation(files: Files, spec: reading.Spec, operation: reading.Operation) -> Endpoint:
    return Endpoint(
        method=operation.method,
        path=redact(operation.path),
        file=files.shown(spec.path),
        line=spec.document.line("paths", operation.path, operation.method.lower()),
        handler=_line(operation.data.get("operationId")),
        summary=_line(operation.data.get("summary")) or _line(operation.data.get("description")),
        deprecated=operation.data.get("deprecated") is True or None,
    )


def _line(text: Any) -> str | None:
    if not isinstance(text, str):
        return None
    return shortened(redact(text).strip().partition("\n")[0].strip(), 120) or None
