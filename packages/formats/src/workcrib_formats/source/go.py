"""Go's definitions and imports."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from workcrib_formats.source.records import Definition, Import, Kind, Parameter
from workcrib_formats.source.trees import children_of, define, end_line_of, field_text, line_of

_TYPE_KINDS: dict[str, Kind] = {"struct_type": "class", "interface_type": "interface"}
_DIRECTIVE = re.compile(r"//(?:[a-z0-9]+:[a-z0-9]|line |export |nolint)")


def imports(root: SgNode) -> Iterator[Import]:
    for spec in root.find_all(kind="import_spec"):
        path = field_text(spec, "path") or ""
        yield Import(path[1:-1], line_of(spec), alias=field_text(spec, "name"))


def definitions(root: SgNode) -> Iterator[Definition]:
    for node in children_of(root):
        if node.kind() in ("function_declaration", "method_declaration"):
            receiver = node.field("receiver")
            owner = receiver.find(kind="type_identifier") if receiver else None
            yield from _function(node, owner.text() if owner else "")
        for spec in children_of(node, "const_spec", "type_spec", "type_alias"):
            shape = spec.field("type")
            kind = _TYPE_KINDS.get(shape.kind(), "type") if shape else "type"
            kind = "constant" if spec.kind() == "const_spec" else kind
            doc = _doc(spec) or _doc(node)
            for name in spec.field_children("name"):
                if name.is_named() and name.text() != "_":
                    yield define(kind, name, "", spec, spec, public=_exported(name.text()), doc=doc)
                    for method in children_of(shape, "method_elem"):
                        yield from _function(method, name.text())


def _exported(name: str) -> bool:
    return name[:1].isupper()


def _function(node: SgNode, owner: str) -> Iterator[Definition]:
    if name := node.field("name"):
        yield define(
            "method" if owner else "function",
            name,
            owner,
            node,
            node,
            public=_exported(name.text()) and (not owner or _exported(owner)),
            doc=_doc(node),
            parameters=tuple(_parameters(node)),
            returns=field_text(node, "result"),
        )


def _parameters(function: SgNode) -> Iterator[Parameter]:
    for node in children_of(function.field("parameters")):
        rest = node.kind() == "variadic_parameter_declaration"
        for name in [child.text() for child in children_of(node, "identifier")] or [""]:
            yield Parameter(
                name, field_text(node, "type"), None, "rest" if rest else "ordinary", rest
            )


def _doc(node: SgNode) -> str | None:
    """The comments that stand directly above `node`, on lines of their own."""
    lines: list[str] = []
    while (above := node.prev()) and above.kind() == "comment":
        code = above.prev()
        if end_line_of(above) < line_of(node) - 1 or (code and end_line_of(code) == line_of(above)):
            break
        if not _DIRECTIVE.match(text := above.text()):
            lines.append(text[2:-2] if text.startswith("/*") else text[2:].removeprefix(" "))
        node = above
    return "\n".join(reversed(lines)).strip() or None
