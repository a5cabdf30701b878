"""JavaScript's statements and expressions as nodes."""

import ast
import math
import re
from contextlib import suppress
from dataclasses import dataclass, replace

from ast_grep_py import SgNode

from workcrib_formats.source import line_of
from workcrib_formats.source.trees import children_of, field_text
from workcrib_testing.static.operations import JAVASCRIPT
from workcrib_testing.static.program import (
    UNDEFINED,
    UNKNOWN,
    Node,
    Opaque,
    assign,
    block,
    const,
    op,
)

_ERRORS = ("Error", "TypeError", "RangeError", "SyntaxError", "ReferenceError", "URIError")
_WORDS = {"true": True, "false": False, "null": None, "undefined": UNDEFINED}
_NUMBERS = {"NaN": math.nan, "Infinity": math.inf}
_WRAPPERS = {"parenthesized_expression", "as_expression", "satisfies_expression"}
_WRAPPERS |= {"non_null_expression", "expression_statement", "else_clause"}
_LOGIC = {"&&": "and", "||": "or", "??": "??"}
# What Python would read otherwise in a pattern.
_FOREIGN = re.compile(r"\\[^dwsbDWS\W]|\[\^?\]|\[[^]]*\[|\{,|--|&&|\|\||~~")


def _regex(node: SgNode) -> Node:
    pattern, flags = field_text(node, "pattern") or "", field_text(node, "flags") or ""
    # `g` and `y` make a pattern remember its place.
    if flags in ("", "i") and not _FOREIGN.search(pattern):
        with suppress(re.error):
            return const(re.compile(pattern, re.ASCII | (re.IGNORECASE if flags else 0)))
    return UNKNOWN


@dataclass(frozen=True)
class Code:
    defined: set[str]
    exported: set[str]

    def binding(self, pattern: SgNode, value: Node) -> Node:
        if pattern.kind() == "identifier":
            return assign(Node("name", pattern.text()), value)
        steps = []
        for each in children_of(pattern) if pattern.kind() == "object_pattern" else [pattern]:
            name = field_text(each, "left") or each.text()
            if not re.fullmatch(r"[\w$]+", name):
                return UNKNOWN
            member = Node("attr", name, (value,))
            if default := each.field("right"):
                absent = op("===", member, const(UNDEFINED))
                member = Node("choice", None, (absent, self.expression(default), member))
            steps.append(assign(Node("name", name), member))
        return block(*steps)

    def statement(self, node: SgNode | None) -> Node:
        return replace(self._statement(node), line=line_of(node)) if node else block()

    def _statement(self, node: SgNode) -> Node:
        read, field, inner = self.expression, node.field, children_of(node)
        match node.kind():
            case kind if kind in _WRAPPERS:
                return self._statement(inner[0])
            case "statement_block":
                return block(*map(self.statement, inner))
            case "if_statement":
                arms = map(self.statement, (field("consequence"), field("alternative")))
                return Node("if", None, (read(field("condition")), *arms))
            case "return_statement":
                return Node("return", None, tuple(map(read, inner)))
            case "throw_statement" if inner[0].kind() == "new_expression":
                name = field_text(inner[0], "constructor") or ""
                if name in _ERRORS and name not in self.defined:
                    said = children_of(inner[0].field("arguments"))[:1]
                    return Node("raise", name, tuple(map(read, said)))
                return Node("raise", name if name in self.exported else None)
            case "lexical_declaration" | "variable_declaration":
                return block(*map(self.declaration, inner))
            case "assignment_expression":
                return assign(read(field("left")), read(field("right")))
            case "augmented_assignment_expression":
                sign, target = (field_text(node, "operator") or "")[:-1], read(field("left"))
                return assign(target, op(sign, target, read(field("right"))))
            case "update_expression":
                target, step = read(inner[0]), 1.0 if "--" in node.text() else -1.0
                return assign(target, op("-", target, const(step)))
            case "for_in_statement" if field_text(node, "operator") == "of":
                parts = read(field("left")), read(field("right")), self.statement(field("body"))
                return Node("for", None, parts)
            case "for_statement" | "while_statement":
                turn = self.statement(field("body")), self.statement(field("increment"))
                loop = Node("while", None, (read(field("condition")), *turn))
                return block(self.statement(field("initializer")), loop)
            case "break_statement" | "continue_statement" if not inner:
                return Node("jump", node.kind().partition("_")[0])
            case "try_statement" if not field("finalizer"):
                return Node("try", None, (self.statement(field("body")),))
            case "switch_statement" if not node.find(kind="continue_statement"):
                return self.switch(node)
            case "empty_statement":
                return block()
            case "call_expression" if (field_text(node, "function") or "").startswith("console."):
                return block(*map(read, children_of(field("arguments"))))
        return read(node)

    def declaration(self, node: SgNode) -> Node:
        name, value = node.field("name"), node.field("value")
        # All of a function's names share one scope here, so one that hides another is not followed.
        blocks = [each for each in node.ancestors() if each.kind() == "statement_block"]
        outer = [
            d
            for b in blocks[1:]
            for x in children_of(b, "lexical_declaration")
            for d in children_of(x)
        ]
        if not name or name.text() in (field_text(each, "name") for each in outer):
            return UNKNOWN
        return self.binding(name, self.expression(value) if value else const(UNDEFINED))

    def switch(self, node: SgNode) -> Node:
        cases = children_of(node.field("body"))
        bodies = [
            block(*map(self.statement, children_of(c)[bool(c.field("value")) :])) for c in cases
        ]
        starts = [at for at, case in enumerate(cases) if not case.field("value")]
        chain = block(*bodies[starts[0] :]) if starts else block()
        subject = Node("name", " subject")
        for at in reversed(range(len(cases))):
            if value := cases[at].field("value"):
                test = op("===", subject, self.expression(value))
                chain = Node("if", None, (test, block(*bodies[at:]), chain))
        # A loop of one turn gives `break` its meaning.
        return Node("for", None, (subject, op("[]", self.expression(node.field("value"))), chain))

    def expression(self, node: SgNode | None) -> Node:
        if node is None:
            return UNKNOWN
        read, field, inner, text = self.expression, node.field, children_of(node), node.text()
        sign = field_text(node, "operator") or ""
        match node.kind():
            case kind if kind in _WRAPPERS:
                return read(inner[0])
            case _ if text in _WORDS or text in _NUMBERS:
                return const(_NUMBERS.get(text) or _WORDS[text])
            case "number" if re.fullmatch(r"(0|[1-9][\d_]*)?(\.\d+)?([eE][-+]?\d+)?", text):
                return const(float(text))
            case "string_fragment":
                return const(text)
            case "escape_sequence" if re.fullmatch(
                r"""\\([ntr\\'"]|x\w\w|u[0-9a-cA-C]\w{3})""", text
            ):
                return const(ast.literal_eval(f'"{text}"'))
            case "string" | "template_substitution" if len(inner) == 1:
                return read(inner[0])
            case "string" | "template_string":
                return op("text", *map(read, inner))
            case "regex":
                return _regex(node)
            case "identifier" | "this":
                return Node("name", text)
            case "member_expression":
                member = Node("attr", field_text(node, "property"), (read(field("object")),))
                if not children_of(node, "optional_chain"):
                    return member
                absent = op("==", member.parts[0], const(None))
                return Node("choice", None, (absent, const(UNDEFINED), member))
            case "subscript_expression":
                return op("item", read(field("object")), read(field("index")))
            case "binary_expression":
                sides = read(field("left")), read(field("right"))
                return Node(_LOGIC[sign], None, sides) if sign in _LOGIC else op(sign, *sides)
            case "unary_expression" if sign != "+":
                return op({"!": "not", "-": "neg"}.get(sign, sign), read(field("argument")))
            case "ternary_expression":
                return Node("choice", None, tuple(map(read, inner)))
            case "array" if not re.search(r"[\[,]\s*,", text):
                return op("[]", *map(read, inner))
            case "object":
                return op("{}", *(part for each in inner for part in self.entry(each)))
            case "new_expression" if field_text(node, "constructor") not in self.defined:
                given = children_of(field("arguments"))
                if field_text(node, "constructor") == "Set":
                    return op("Set", *map(read, given))
                if field_text(node, "constructor") in ("Map", "WeakMap", "Date") and not given:
                    return const(Opaque())
            case "await_expression" if inner[0].kind() == "call_expression":
                return self.call(inner[0], awaited=True)
            case "call_expression":
                return self.call(node, awaited=False)
        return UNKNOWN

    def entry(self, node: SgNode) -> tuple[Node, Node]:
        if node.kind() == "shorthand_property_identifier":
            return const(node.text()), Node("name", node.text())
        if (key := node.field("key")) and key.kind() in ("property_identifier", "string"):
            name = self.expression(key) if key.kind() == "string" else const(key.text())
            return name, self.expression(node.field("value"))
        return UNKNOWN, UNKNOWN

    def call(self, node: SgNode, *, awaited: bool) -> Node:
        function, arguments = node.field("function"), node.field("arguments")
        if not function or not arguments or arguments.kind() != "arguments":
            return UNKNOWN
        name, parts = function.text(), tuple(map(self.expression, children_of(arguments)))
        is_global = re.match(r"[A-Z]|isNaN", name) and name.partition(".")[0] not in self.defined
        if name in JAVASCRIPT.operations and is_global:
            return op(name, *parts)
        if function.kind() == "member_expression":
            name = f".{field_text(function, 'property')}"
            parts = (self.expression(function.field("object")), *parts)
        return Node("call", (name, (), awaited), parts)
