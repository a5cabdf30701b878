"""JavaScript's and TypeScript's definitions, in ES modules and in CommonJS."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ast_grep_py import SgNode

from workcrib_formats.source.records import Definition, Kind, Parameter
from workcrib_formats.source.trees import children_of, define, doc_block, field_text, line_of

FUNCTIONS = frozenset(
    {"function_declaration", "generator_function_declaration", "function_signature"}
    | {"arrow_function", "function_expression", "generator_function"}
    | {"method_definition", "method_signature", "abstract_method_signature"}
)
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(FUNCTIONS, "function"),
    **dict.fromkeys(["class", "class_declaration", "abstract_class_declaration"], "class"),
    "enum_declaration": "class",
    "interface_declaration": "interface",
    "type_alias_declaration": "type",
}
_WRAPPERS = ("parenthesized_expression", "as_expression", "satisfies_expression")
_EXPORT_TARGET = re.compile(r"module\.exports|(?:module\.)?exports\.([\w$]+)")
_MEMBER_TARGET = re.compile(r"(?!module\.|exports\.)([\w$]+)(\.prototype)?\.([\w$]+)")
_LOADS_MODULE = re.compile(r"require\(|await import\(")


def definitions(root: SgNode) -> Iterator[Definition]:
    return _block(root, "", public=True, ambient=False)


def _block(block: SgNode | None, owner: str, public: bool, ambient: bool) -> Iterator[Definition]:
    """The definitions of a file or a namespace. In an ambient one, all are exported."""
    statements = children_of(block)
    exports = dict(pair for statement in statements for pair in _exported_names(statement))
    for whole in statements:
        is_export = whole.kind() == "export_statement"
        is_default = is_export and bool(children_of(whole, "default", "="))
        node, declared = whole, ambient
        while node.kind() in ("export_statement", "ambient_declaration", "expression_statement"):
            declared = declared or node.kind() == "ambient_declaration"
            if not (inner := [c for c in children_of(node) if c.kind() != "decorator"]):
                break
            node = inner[0]
        if node.kind() in ("internal_module", "module", "statement_block"):
            name = field_text(node, "name") or ""
            path = ".".join(filter(None, [owner, name.strip("\"'")]))
            visible = public and (is_export or declared or name in exports)
            yield from _block(node.field("body") or node, path, visible, declared)
        elif node.kind() == "assignment_expression":
            yield from _assigned(node, whole, exports)
        elif is_default and node.kind() == "object":
            yield from _members(node, "default", public)
        else:
            for named, value in _declared(node, is_default):
                name = named if isinstance(named, str) else named.text()
                exported = "default" if is_default else name if is_export else exports.get(name)
                visible = public and (ambient or exported is not None)
                yield from _define(named, value, whole, owner, visible, None if owner else exported)


def _unwrapped(node: SgNode) -> SgNode:
    while node.kind() in _WRAPPERS and (inner := children_of(node)):
        node = inner[0]
    return node


def _assignment(node: SgNode) -> tuple[list[str], SgNode]:
    """The targets and the value of `a = b = value`."""
    targets = []
    while node.kind() == "assignment_expression" and (right := node.field("right")):
        targets.append(field_text(node, "left") or "")
        node = right
    return targets, _unwrapped(node)


def _commonjs_name(targets: list[str]) -> str | None:
    found = (match for target in targets if (match := _EXPORT_TARGET.fullmatch(target)))
    return next((match[1] or "default" for match in found), None)


def _exported_names(statement: SgNode) -> Iterator[tuple[str, str]]:
    """Each name that `statement` exports from elsewhere in the file, and what it is exported as."""
    if statement.kind() == "export_statement" and not statement.field("source"):
        for value in children_of(statement):
            for specifier in children_of(value, "export_specifier"):
                name = field_text(specifier, "name") or ""
                yield name, field_text(specifier, "alias") or name
            # `export default connect(options)(Page)` offers Page.
            while value.kind() == "call_expression" and (
                a := children_of(value.field("arguments"))
            ):
                value = a[0]
            if value.kind() == "identifier":
                yield value.text(), "default"
    for node in children_of(statement, "assignment_expression"):
        targets, value = _assignment(node)
        if (exported := _commonjs_name(targets)) and value.kind() == "identifier":
            yield value.text(), exported
        elif exported == "default":
            for part in children_of(value, "pair", "shorthand_property_identifier"):
                yield (
                    field_text(part, "value") or part.text(),
                    field_text(part, "key") or part.text(),
                )
    for node in children_of(statement, "variable_declarator"):
        if exported := _commonjs_name(_assignment(node.field("value") or node)[0]):
            yield field_text(node, "name") or "", exported


def _declared(node: SgNode, is_default: bool) -> Iterator[tuple[SgNode | str, SgNode]]:
    if node.kind() in _KINDS and (node.field("name") or is_default):
        yield node.field("name") or "default", node
    for declarator in children_of(node, "variable_declarator"):
        name, value = (
            declarator.field("name"),
            _assignment(declarator.field("value") or declarator)[1],
        )
        if name is None or name.kind() != "identifier":
            continue
        if value.kind() in _KINDS or (
            children_of(node, "const") and not _LOADS_MODULE.match(value.text())
        ):
            yield name, value


def _assigned(node: SgNode, whole: SgNode, exports: dict[str, str]) -> Iterator[Definition]:
    targets, value = _assignment(node)
    exported = _commonjs_name(targets)
    if exported == "default" and value.kind() == "object":
        for member in _members(value, "", public=True):
            top = member.name == member.qualified_name
            yield replace(member, kind="function", exported_as=member.name) if top else member
    elif exported == "default" and value.kind() in _KINDS:
        yield from _define(value.field("name") or "default", value, whole, "", True, exported)
    elif exported and exported != "default":
        # Compilers announce each export with `exports.a = void 0`.
        if value.kind() != "identifier" and not re.match(r"void 0|require\(", value.text()):
            yield from _define(exported, value, whole, "", True, exported)
    elif targets and value.kind() in FUNCTIONS and (target := _MEMBER_TARGET.fullmatch(targets[0])):
        owner, prototype, name = target.groups()
        for method in _define(name, value, whole, owner, owner in exports and name[0] != "_"):
            yield replace(method, kind="method", is_static=not prototype)


def _define(
    name: SgNode | str,
    node: SgNode,
    whole: SgNode,
    owner: str,
    public: bool,
    exported_as: str | None = None,
) -> Iterator[Definition]:
    """The definition of `name` as `node`, and then its members."""
    # TypeScript's grammar puts a method's decorators before it, and all others inside.
    above: list[SgNode] = []
    before = whole.prev()
    while before and before.kind() == "decorator":
        above.insert(0, before)
        before = before.prev()
    inside = children_of(whole, "decorator")
    inside += children_of(node, "decorator") if whole.kind() == "export_statement" else []
    definition = define(
        _KINDS.get(node.kind(), "constant"),
        name,
        owner,
        node,
        whole,
        start_line=line_of(above[0] if above else whole),
        public=public,
        doc=doc_block(before),
        parameters=tuple(_parameters(node)),
        returns=_annotation(node, "return_type"),
        is_async=bool(children_of(node, "async")),
        is_static=bool(children_of(whole, "static", "static get")),
        decorators=tuple(decorator.text()[1:] for decorator in above + inside),
        exported_as=exported_as,
    )
    yield definition
    if definition.kind in ("class", "interface") or node.kind() == "object":
        yield from _members(node.field("body") or node, definition.qualified_name, public)


def _members(body: SgNode, owner: str, public: bool) -> Iterator[Definition]:
    for member in children_of(body):
        name = member.field("name") or member.field("property") or member.field("key")
        node = _unwrapped(member.field("value") or member)
        if name and node.kind() in FUNCTIONS:
            access = [word.text() for word in children_of(member, "accessibility_modifier")]
            visible = public and "private" not in access and not name.text().startswith(("#", "_"))
            label = name.text()[1:-1] if name.kind() == "string" else name
            for method in _define(label, node, member, owner, visible):
                yield replace(method, kind="method")


def _annotation(node: SgNode, field: str) -> str | None:
    return text.lstrip(":").strip() if (text := field_text(node, field)) else None


def _parameters(function: SgNode) -> Iterator[Parameter]:
    lone = function.field("parameter")
    for node in [lone] if lone else children_of(function.field("parameters")):
        name = field_text(node, "pattern") or field_text(node, "left") or node.text()
        default = field_text(node, "value") or field_text(node, "right")
        rest = name.startswith("...")
        if name != "this":
            yield Parameter(
                name.removeprefix("..."),
                _annotation(node, "type"),
                default,
                "rest" if rest else "ordinary",
                rest or default is not None or node.kind() == "optional_parameter",
            )
