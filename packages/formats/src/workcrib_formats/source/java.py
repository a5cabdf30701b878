"""Java's definitions and imports."""

from collections.abc import Iterator

from ast_grep_py import SgNode

from workcrib_formats.source.records import Definition, Import, ImportedName, Kind, Parameter
from workcrib_formats.source.trees import children_of, define, doc_block, field_text, line_of

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["class_declaration", "enum_declaration", "record_declaration"], "class"),
    **dict.fromkeys(["interface_declaration", "annotation_type_declaration"], "interface"),
    **dict.fromkeys(["method_declaration", "annotation_type_element_declaration"], "method"),
    **dict.fromkeys(["constructor_declaration", "compact_constructor_declaration"], "method"),
    **dict.fromkeys(["field_declaration", "constant_declaration", "enum_constant"], "constant"),
}


def imports(root: SgNode) -> Iterator[Import]:
    for node in root.find_all(kind="import_declaration"):
        parts = [part.text() for part in node.find_all(kind="identifier")]
        if parts := parts + ["*"] * len(children_of(node, "asterisk")):
            yield Import(".".join(parts[:-1]), line_of(node), (ImportedName(parts[-1]),))


def definitions(body: SgNode | None, owner: Definition | None = None) -> Iterator[Definition]:
    for node in children_of(body):
        if node.kind() == "enum_body_declarations":
            yield from definitions(node, owner)
        if (kind := _KINDS.get(node.kind())) is None:
            continue
        modifiers = [
            child for group in children_of(node, "modifiers") for child in group.children()
        ]
        words = {modifier.kind() for modifier in modifiers}
        if node.kind() == "field_declaration" and not {"static", "final"} <= words:
            continue
        implied = node.kind() == "enum_constant" or (owner and owner.kind == "interface")
        public = "private" not in words if implied else bool({"public", "protected"} & words)
        for declared in children_of(node, "variable_declarator") or [node]:
            definition = define(
                kind,
                declared.field("name") or "",
                owner.qualified_name if owner else "",
                node,
                node,
                public=public and (owner is None or owner.public),
                doc=doc_block(node.prev()),
                parameters=tuple(_parameters(node)),
                returns=field_text(node, "type") if kind == "method" else None,
                is_static="static" in words,
                decorators=tuple(m.text()[1:] for m in modifiers if "annotation" in m.kind()),
            )
            yield definition
            if kind in ("class", "interface"):
                yield from definitions(node.field("body"), definition)


def _parameters(method: SgNode) -> Iterator[Parameter]:
    for node in children_of(method.field("parameters"), "formal_parameter", "spread_parameter"):
        if node.kind() == "formal_parameter":
            annotation = (field_text(node, "type") or "") + (field_text(node, "dimensions") or "")
            yield Parameter(field_text(node, "name") or "", annotation)
        else:
            parts = [part.text() for part in children_of(node) if part.kind() != "modifiers"]
            yield Parameter(parts[-1], parts[0], None, "rest", optional=True)
