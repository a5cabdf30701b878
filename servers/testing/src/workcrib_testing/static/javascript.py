"""A JavaScript or TypeScript module's functions, classes and constants as a `Program`."""

import re
from dataclasses import replace

from workcrib_formats.source import Definition, Source, definitions, line_of
from workcrib_formats.source.trees import children_of, field_text
from workcrib_testing.static.javascript_code import Code
from workcrib_testing.static.operations import JAVASCRIPT, MUTATORS
from workcrib_testing.static.program import (
    THIS,
    UNDEFINED,
    UNKNOWN,
    Function,
    Member,
    Node,
    Program,
    Thing,
    assign,
    block,
    const,
)


def read(source: Source) -> Program:
    return _Reader(source).program


class _Reader:
    def __init__(self, source: Source) -> None:
        self.text = source.text
        found = definitions(source)
        defined = {each.qualified_name for each in found}
        exports = {each.name: each.exported_as for each in found if each.exported_as}
        if source.path is None and not exports:
            exports = {name: name for name in defined if "." not in name}
        self.program = Program(JAVASCRIPT, exports=exports)
        self.code = Code(defined, set(exports))
        for each in found:
            if each.kind == "class":
                self.class_(each)
            elif each.kind == "constant" and not self.is_changed(each.name):
                self.program.constants[each.name] = self.code.expression(each.node)
            elif each.kind in ("function", "method") and each.node.field("body"):
                self.function(each)
        if source.language != "javascript":
            for kind in ("property_signature", "public_field_definition"):
                for node in source.root.find_all(kind=kind):
                    if declared := field_text(node, "type"):
                        name = field_text(node, "name") or ""
                        absent = " | undefined" * bool(children_of(node, "?"))
                        types = self.program.field_types.setdefault(name, set())
                        types.add(declared.lstrip(": ") + absent)

    def is_changed(self, name: str) -> bool:
        steps = r"(\.[\w$]+|\[[^]\n]*\])"
        changes = rf"{steps}+\s*([-+*/|&?]*=(?!=)|\+\+|--)|{steps}*\.({'|'.join(MUTATORS)})\("
        name = re.escape(name)
        return bool(re.search(rf"(?<![\w$.]){name}({changes})|(assign\(|delete ){name}", self.text))

    def class_(self, found: Definition) -> None:
        members = children_of(found.node.field("body"))
        if found.node.kind() == "enum_declaration":
            names = [field_text(each, "name") or each.text() for each in members]
            values = [text for each in members if (text := field_text(each, "value"))]
            if found.name in self.program.exports and len(values) == len(set(values)):
                named = {n: Member(f"{found.name}.{n}") for n in names if n.isidentifier()}
                self.program.constants[found.name] = const(Thing(named))
            return
        steps = []
        for each in members:
            if each.kind().endswith("field_definition") and not children_of(each, "static"):
                name = field_text(each, "name") or field_text(each, "property")
                value = each.field("value")
                if not (value and value.kind() == "arrow_function"):
                    start = self.code.expression(value) if value else const(UNDEFINED)
                    steps.append(assign(Node("attr", name, (THIS,)), start))
        heritage = "".join(each.text() for each in children_of(found.node, "class_heritage"))
        plain = not (found.decorators or "extends" in heritage or "abstract" in found.node.kind())
        body = block(*steps) if plain else UNKNOWN
        public = found.name in self.program.exports
        self.program.functions[found.name] = Function(
            found.name, found.line, (), {}, body, "constructor", public=public, doc=found.doc
        )

    def function(self, found: Definition) -> None:
        node, name = found.node, found.qualified_name
        owner = self.program.functions.get(name.partition(".")[0]) if "." in name else None
        lone = node.field("parameter")
        written = [lone] if lone else children_of(node.field("parameters"))
        written = [each for each in written if field_text(each, "pattern") != "this"]
        parameters, defaults, steps = [], {}, []
        for number, (each, place) in enumerate(zip(found.parameters, written, strict=True)):
            if not re.fullmatch(r"[\w$]+", each.name):
                each = replace(each, name=f" options{number}")
                pattern = place.field("pattern") or place.field("left") or place
                steps.append(self.code.binding(pattern, Node("name", each.name)))
            if default := place.field("value") or place.field("right"):
                defaults[each.name] = self.code.expression(default)
            if children_of(place, "accessibility_modifier", "readonly"):
                steps.append(assign(Node("attr", each.name, (THIS,)), Node("name", each.name)))
            parameters.append(each)
        body = node.field("body")
        assert body
        if body.kind() == "statement_block":
            steps.append(self.code.statement(body))
        else:
            steps.append(Node("return", None, (self.code.expression(body),), line_of(body)))
        if found.decorators or children_of(node, "*"):
            steps = [UNKNOWN]
        hidden = any(
            each.text() != "public" for each in children_of(node, "accessibility_modifier")
        )
        exported = name.partition(".")[0] in self.program.exports
        function = Function(
            name,
            found.line,
            tuple(parameters),
            defaults,
            block(*steps),
            returns=found.returns,
            is_async=found.is_async,
            public=exported and not hidden and bool(re.fullmatch(r"[a-zA-Z$][\w$]*", found.name)),
            doc=found.doc,
        )
        if children_of(node, "set"):
            self.program.functions.setdefault(name, replace(function, body=UNKNOWN, public=False))
            return
        if "." in name and (found.is_static or not owner):
            function.role = "static"
            function.public &= not children_of(node, "get", "static get")
        elif owner and found.name == "constructor":
            function.name, function.role = owner.name, "constructor"
            function.body = UNKNOWN if hidden else block(owner.body, function.body)
            function.doc = "\n".join(filter(None, [owner.doc, found.doc]))
        elif owner:
            function.role = "getter" if children_of(node, "get") else "method"
            owner.role = "constructor"  # a function with a prototype is one
        self.program.functions[function.name] = function
