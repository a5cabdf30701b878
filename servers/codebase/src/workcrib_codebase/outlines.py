"""What a module defines and who uses it, and which definitions lack documentation."""

import re
from collections.abc import Iterator
from pathlib import Path

from workcrib_codebase.importing import Project, Use
from workcrib_codebase.models import (
    Defined,
    Documentation,
    Imported,
    Importer,
    Module,
    Undocumented,
)
from workcrib_codebase.quoting import abridged, quoted, share, within
from workcrib_codebase.remembered import PerFile
from workcrib_codebase.sources import Listing, is_test, shown_prefix
from workcrib_core import Call, Paging
from workcrib_core.replies import TEXT_LIMIT, size
from workcrib_formats.source import Definition, Source, definitions, language_of

_MODULE_DOC = re.compile(r'''(?:\s|#.*)*+[ru]?("""|\'\'\')((?s:.*?))\1''')
# These take their documentation from their class, their property or what they override.
_SPEAKS_FOR_ITSELF = re.compile(r"__\w+__|constructor")
_INHERITS_DOC = re.compile(r"(?:\w+\.)*(?:[Oo]verride|setter|deleter)")
_GENERATED = re.compile(r"@generated|generated\b.*\bdo not edit", re.IGNORECASE)


def explain(call: Call, path: Path, offset: int) -> Module:
    source = Source.from_file(path)
    project = Project(call, path)
    prefix, own = shown_prefix(call, project.root), project.prefix
    family = _family(own)
    imports: list[Imported] = []
    importers = []
    for file, uses in project.uses(f for f in project.listing.files if _family(f) == family):
        if file == own:
            imports = [_imported(use, prefix) for use in uses]
        elif use := next((use for use in uses if own in use.target.files), None):
            importers.append(Importer(file=prefix + file, line=use.found.line))
    importers.sort(key=lambda importer: is_test(importer.file.removeprefix(prefix)))
    defined = [_defined(each) for each in definitions(source)]
    doc = _MODULE_DOC.match(source.text) if source.language == "python" else None
    errors = [f"Syntax error at line {line}: {what}." for line, what in source.syntax_errors]
    module = Module(
        file=call.files.shown(path),
        language=source.language,
        lines=source.text.removesuffix("\n").count("\n") + bool(source.text),
        doc=quoted(doc[2], 300) if doc else None,
        definition_count=len(defined),
        import_count=len(imports),
        importer_count=len(importers),
        definitions=[],
        imports=[],
        importers=[],
        not_analyzed=abridged(errors + project.listing.problems, 400) or None,
    )
    # The three lists are paged as one, dealt in turns so that the first page has some of each.
    lists: dict[str, list[Defined] | list[Imported] | list[Importer]]
    lists = {"definitions": defined, "imports": imports, "importers": importers}
    dealt = sorted(
        ((place, name, item) for name in lists for place, item in enumerate(lists[name])),
        key=lambda entry: entry[0],
    )[offset:]
    fitting = len(within([item for _, _, item in dealt], TEXT_LIMIT - size(module) - 50))
    for _, name, item in dealt[:fitting]:
        getattr(module, name).append(item)
    module.next_cursor = str(offset + fitting) if dealt[fitting:] else None
    return module


def _family(file: str) -> str | None:
    """Files of one family can import each other."""
    language = language_of(file)
    return "javascript" if language in ("typescript", "tsx") else language


def _imported(use: Use, prefix: str) -> Imported:
    files = [prefix + file for file in use.target.files]
    is_java = bool(use.found.names) and any(file.endswith(".java") for file in files)
    return Imported(
        module=quoted(f"{use.module}.{use.found.names[0].name}" if is_java else use.module),
        line=use.found.line,
        origin=use.target.origin,
        files=abridged(files, 300) or None,
        timing=None if use.timing == "load" else use.timing,
    )


def _defined(definition: Definition) -> Defined:
    signature = None
    if definition.kind in ("function", "method") and (given := definition.node.field("parameters")):
        returns = f" -> {definition.returns}" if definition.returns else ""
        signature = quoted("async " * definition.is_async + given.text() + returns, 140)
    return Defined(
        name=definition.qualified_name,
        kind=definition.kind,
        line=definition.line,
        end_line=definition.end_line,
        public=definition.public,
        signature=signature,
        doc=quoted(definition.doc, 100) if definition.doc else None,
    )


def undocumented(call: Call, path: Path, paging: Paging) -> Documentation:
    listing = Listing.of(call, path)
    if path.is_file():
        Source.from_file(path).require_valid()
    code = listing.code()
    files = [file for file in code if not is_test(file)] or code
    prefix = shown_prefix(call, listing.folder)
    public, lacking = 0, []
    for file, (found, error_line) in listing.read(_documentable_of, files):
        if error_line:
            listing.problems.append(f"{file}: a syntax error at line {error_line} may hide some.")
        public += len(found)
        lacking += [(prefix + file, *place) for *place, has_doc in found if not has_doc]
    return Documentation(
        items=[
            Undocumented(file=file, line=line, name=name, kind=kind)
            for file, line, name, kind in paging.of(lacking)
        ],
        total=len(lacking),
        public_definitions=public,
        share=share(len(lacking), public) if public else None,
        documented_share=share(public - len(lacking), public) if public else None,
        not_analyzed=abridged(listing.problems) or None,
    )


def _documentable(path: str) -> tuple[list[tuple[int, str, str, bool]], int | None]:
    """Each public definition and whether it has a doc, and the line of the first syntax error."""
    source = Source.from_file(Path(path))
    if _GENERATED.search(source.text, 0, 1000):
        return [], None
    found = [(d.line, d.qualified_name, str(d.kind), bool(d.doc)) for d in _needing_doc(source)]
    return found, source.syntax_errors[0].line if source.syntax_errors else None


def _needing_doc(source: Source) -> Iterator[Definition]:
    for each in definitions(source):
        inherits = any(map(_INHERITS_DOC.fullmatch, each.decorators))
        is_value = each.kind == "constant" or each.node.kind() == "assignment"
        if each.public and not (is_value or inherits or _SPEAKS_FOR_ITSELF.fullmatch(each.name)):
            yield each


_documentable_of = PerFile(_documentable)
