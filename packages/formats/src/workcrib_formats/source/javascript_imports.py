"""JavaScript's and TypeScript's imports, requires and re-exports."""

from collections.abc import Iterator

from ast_grep_py import SgNode

from workcrib_formats.source.javascript import FUNCTIONS
from workcrib_formats.source.records import Import, ImportedName
from workcrib_formats.source.trees import children_of, field_text, line_of

_TYPE_CONTEXTS = {"type_annotation", "type_alias_declaration", "type_query", "type_arguments"}


def imports(root: SgNode) -> Iterator[Import]:
    for node in root.find_all(
        any=[
            {"kind": "import_statement"},
            {"kind": "export_statement", "has": {"field": "source", "kind": "string"}},
            {"kind": "call_expression", "regex": r"\A(?:require|import)\s*\("},
        ]
    ):
        if found := _call(node) if node.kind() == "call_expression" else _statement(node):
            yield found


def _literal(node: SgNode | None) -> str | None:
    if node is None or node.kind() not in ("string", "template_string"):
        return None
    return None if children_of(node, "template_substitution") else node.text()[1:-1]


def _statement(node: SgNode) -> Import | None:
    required = children_of(node, "import_require_clause")
    if not (module := _literal((required[0] if required else node).field("source"))):
        return None
    names = [ImportedName("*") for _ in children_of(node, "*")]
    types, alias = 0, None
    for part in children_of(next(iter(children_of(node, "import_clause")), node)):
        if part.kind() == "identifier":
            names.append(ImportedName("default", part.text()))
        elif part.kind() in ("namespace_import", "namespace_export", "import_require_clause"):
            alias = next((name.text() for name in children_of(part)), "default")
        for specifier in children_of(part, "import_specifier", "export_specifier"):
            name = field_text(specifier, "name") or ""
            names.append(ImportedName(name, field_text(specifier, "alias")))
            types += bool(children_of(specifier, "type"))
    # The grammar takes the `type` of `export type *` for an error.
    marked = any(child.text() == "type" for child in children_of(node, "type", "ERROR"))
    return Import(
        module,
        line_of(node),
        tuple(names),
        alias,
        type_only=marked or (0 < types == len(names) and alias is None),
        kind="reexport"
        if node.kind() == "export_statement"
        else "require"
        if required
        else "import",
    )


def _call(node: SgNode) -> Import | None:
    function, arguments = field_text(node, "function"), children_of(node.field("arguments"))
    if function not in ("require", "import") or not arguments:
        return None
    if not (module := _literal(arguments[0])):
        return None
    ancestors = node.ancestors()
    holder = ancestors[1] if ancestors[0].kind() == "await_expression" else ancestors[0]
    target = holder.field("name") if holder.kind() == "variable_declarator" else None
    names = [
        ImportedName(field_text(part, "key") or part.text(), field_text(part, "value"))
        for part in children_of(target, "shorthand_property_identifier_pattern", "pair_pattern")
    ]
    around = {ancestor.kind() for ancestor in ancestors}
    return Import(
        module,
        line_of(node),
        tuple(names),
        target.text() if target and target.kind() == "identifier" else None,
        type_only=not around.isdisjoint(_TYPE_CONTEXTS),
        kind="require" if function == "require" else "dynamic",
        nested=not around.isdisjoint(FUNCTIONS),
    )
