"""Python's definitions."""

import ast
import inspect
import re
from collections.abc import Iterator
from dataclasses import replace

from ast_grep_py import SgNode

from workcrib_formats.source.records import Definition, Kind, Parameter, ParameterKind
from workcrib_formats.source.trees import children_of, define, field_text

# Statements whose bodies define names in the scope around them.
_TRANSPARENT = (
    {"block", "elif_clause", "else_clause", "except_clause", "finally_clause"}
    | {f"{word}_statement" for word in ("if", "try", "with", "for", "while", "match")}
    | {"case_clause", "ERROR"}
)
_ESCAPE = re.compile(r"""\\(?:[\n\\'"abfnrtv]|[0-3]?[0-7]{1,2}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4})""")


def definitions(root: SgNode) -> Iterator[Definition]:
    return _scope(root, None, _listed_in_all(root))


def _statements(block: SgNode | None) -> Iterator[SgNode]:
    for child in children_of(block):
        if child.kind() in _TRANSPARENT:
            yield from _statements(child)
        else:
            yield child


def _listed_in_all(root: SgNode) -> set[str] | None:
    """The names in `__all__`, or None where it is absent or computed."""
    names: set[str] | None = None
    for statement in _statements(root):
        if statement.kind() == "expression_statement" and statement.text().startswith("__all__"):
            if len(statement.find_all(kind="identifier")) > 1:
                return None
            names = (names or set()) | {s.text() for s in statement.find_all(kind="string_content")}
    return names


def _scope(
    block: SgNode | None, owner: Definition | None, listed: set[str] | None
) -> Iterator[Definition]:
    prefix = owner.qualified_name if owner else ""
    for whole in _statements(block):
        node = whole.field("definition") or whole
        if node.kind() == "expression_statement":
            node = node.child(0) or node
        name, kind = _named(node, owner is not None)
        if name is None or kind is None:
            continue
        text = name.text()
        public = text in listed if listed is not None else text[:1] != "_" or text.endswith("__")
        decorators = tuple(child.text()[1:].strip() for child in children_of(whole, "decorator"))
        has_body = node.kind().endswith("_definition")
        definition = define(
            kind,
            name,
            prefix,
            node,
            whole,
            public=public and (owner is None or owner.public),
            doc=_docstring(
                next(iter(children_of(node.field("body"))), None) if has_body else whole.next()
            ),
            parameters=_parameters(node.field("parameters")),
            returns=field_text(node, "return_type"),
            is_async=bool(children_of(node, "async")),
            is_static="staticmethod" in decorators or "classmethod" in decorators,
            decorators=decorators,
        )
        yield definition
        if node.kind() == "class_definition":
            yield from _scope(node.field("body"), definition, None)


def _named(node: SgNode, in_class: bool) -> tuple[SgNode | None, Kind | None]:
    match node.kind():
        case "function_definition":
            return node.field("name"), "method" if in_class else "function"
        case "class_definition":
            bases = [base.text() for base in children_of(node.field("superclasses"))]
            is_protocol = any(re.match(r"(\w+\.)?Protocol\b", base) for base in bases)
            return node.field("name"), "interface" if is_protocol else "class"
        case "type_alias_statement":
            return node.find(kind="identifier"), "type"
        case "assignment" if (name := node.field("left")) and name.kind() == "identifier":
            annotation, value = field_text(node, "type") or "", field_text(node, "right") or ""
            if annotation.endswith("TypeAlias") or re.match(r"(\w+\.)?(NewType|TypeVar)\(", value):
                return name, "type"
            if name.text().isupper() or re.match(r"(\w+\.)?Final\b", annotation):
                return name, "constant"
    return None, None


def _docstring(statement: SgNode | None) -> str | None:
    if statement is None or statement.kind() != "expression_statement":
        return None
    parts = children_of(statement, "string")
    parts += children_of(next(iter(children_of(statement, "concatenated_string")), None))
    text = ""
    for part in parts:
        prefix = part.children()[0].text().lower()
        if "f" in prefix or "b" in prefix:
            return None
        content = "".join(child.text() for child in children_of(part, "string_content"))
        # Escape by escape, because Python warns of a whole string that holds an unknown one.
        text += content if "r" in prefix else _ESCAPE.sub(_unescaped, content)
    return inspect.cleandoc(text) or None


def _unescaped(escape: re.Match[str]) -> str:
    return str(ast.literal_eval(f'"{escape[0]}"'))


def _parameters(listing: SgNode | None) -> tuple[Parameter, ...]:
    found: list[Parameter] = []
    following: ParameterKind = "ordinary"
    for node in children_of(listing):
        if node.kind() == "positional_separator":
            found = [replace(parameter, kind="positional_only") for parameter in found]
            continue
        written = (children_of(node)[0] if node.kind().endswith("parameter") else node).text()
        kind = following
        if written.startswith("*"):
            kind, following = "keyword_rest" if written.startswith("**") else "rest", "keyword_only"
        if name := written.lstrip("* "):
            default = field_text(node, "value")
            optional = default is not None or name != written
            found.append(Parameter(name, field_text(node, "type"), default, kind, optional))
    return tuple(found)
