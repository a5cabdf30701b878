"""Inputs worth testing, from how a function uses its parameters and from their types."""

import re
from collections.abc import Iterator
from decimal import Decimal

from ast_grep_py import SgNode

from workcrib_core import Paging
from workcrib_core.errors import shortened
from workcrib_core.secrets import redact
from workcrib_formats.source import Definition, Parameter, Source, definitions, line_of
from workcrib_formats.source.trees import children_of
from workcrib_testing.choosing import chosen
from workcrib_testing.models import EdgeCase, EdgeCases
from workcrib_testing.secrecy import Secrets

HAZARD, BOUNDARY, EXTREME = range(3)
Found = tuple[int, str, str, int]  # the rank, the input, why, and the line

_NUMBER = re.compile(r"(-?\d[\d_]{0,20}(?:\.\d{1,12})?)[lLfFdDn]?")
_STRING = re.compile(r"""(["'`]).*\1""")
_LENGTH = re.compile(r"len\((.+)\)|(.+)\.(?:length|size)(?:\(\))?")
_COMPARING = {"<", "<=", ">", ">=", "==", "!=", "===", "!=="}
_OPERATIONS = {"binary_operator", "comparison_operator", "binary_expression"}
_OPERATIONS |= {"augmented_assignment", "augmented_assignment_expression"}
_INDEXING = {"subscript", "subscript_expression", "index_expression", "array_access"}
_CALLS = {"call", "call_expression", "method_invocation", "new_expression"}
_CASES = {"switch_statement", "switch_expression", "expression_switch_statement", "match_statement"}
# The text of a call, in which group 1 is the value at risk; the input; and why.
_RISKY_CALLS = [
    (
        r"(?:int|float|Decimal|Number|parseInt|parseFloat|BigInt|\w+\.parse(?:Int|Long|Double)"
        r"|strconv\.(?:Atoi|Parse\w+))\(([^,]+?)(?:,.*)?\)",
        '"12abc"',
        "may be given text that is no number",
    ),
    (r"(?:json\.loads|JSON\.parse)\((.+)\)", '"{"', "fails on text that is no JSON"),
    (
        r"(?:new Date|[\w.]+\.(?:fromisoformat|strptime))\(([^,]+?)(?:,.*)?\)",
        '"2025-02-30"',
        "may be given a day that does not exist",
    ),
    (
        r"(?:new RegExp|re\.compile|Pattern\.compile|regexp\.\w*Compile)\(([^,]+?)(?:,.*)?\)",
        '"("',
        "reads it as a pattern",
    ),
    (r"(?:[mM]ath\.(?:sqrt|Sqrt|[lL]og\w*))\((.+)\)", "-1", "is not defined below zero"),
    (
        r"(?:max|min|Math\.m(?:ax|in)|statistics\.mean)\((?:\.\.\.)?([^,]+)\)",
        "empty",
        "has no answer for no items",
    ),
    (r"(.+)\.(?:pop|shift)\(\)", "empty", "has nothing to take"),
    (r"(.+)\.(?:index|indexOf|find|split)\(.+\)", "without what is looked for", "may find nothing"),
    (
        r"(?:open|os\.Open|[\w.]*readFile\w*)\(([^,]+?)(?:,.*)?\)",
        "a path that does not exist",
        "reads it",
    ),
]
# The first pattern that fits a parameter's type gives its extremes.
_EXTREMES = {
    r"^(dict|map|mapping|record|hashmap)\b": [("empty", "a mapping without keys")],
    r"\[\]|^(list|set|tuple|sequence|iterable|array|arraylist|collection|readonlyarray)\b": [
        ("empty", "loops do not run, and there is no first item"),
        ("one item", "the first item is the last too"),
        ("repeated items", "ties and duplicates"),
    ],
    r"^(str|string|charsequence)\b": [
        ('""', "empty text"),
        ('" "', "only white space"),
        ('"é😀"', "characters and bytes differ in number"),
    ],
    r"^(float\d*|double|number|decimal)\b": [
        ("0", "zero"),
        ("-1", "a negative number"),
        ("0.1 + 0.2", "a fraction that has no exact form"),
        ("NaN", "every ordering comparison with it is false"),
    ],
    r"^(u?int\d*|integer|long|short|bigint)\b": [
        ("0", "zero"),
        ("-1", "a negative number"),
        ("2147483647", "the largest 32-bit integer"),
    ],
    r"^(datetime|date|localdate\w*|instant|time\.time)\b": [("29 February 2024", "a leap day")],
}
_NULLS = {"python": "None", "go": "nil"}


def find(source: Source, only: list[str] | None, paging: Paging) -> EdgeCases:
    found = definitions(source)
    functions = chosen({d.qualified_name for d in found if d.kind in ("function", "method")}, only)
    secrets = Secrets(source.text)
    constants = {d.name: _constant(d, secrets) for d in found if d.kind == "constant"}
    cases: dict[tuple[str, str], tuple[int, EdgeCase]] = {}
    for each in found:
        if each.kind in ("function", "method") and each.qualified_name in functions:
            reader = _Function(each, constants, source.language)
            for rank, given, why, line in sorted(reader.cases(), key=lambda case: case[0]):
                case = EdgeCase(function=each.qualified_name, input=given, why=why, line=line)
                cases.setdefault((case.function, given), (rank, case))
    ranked = [case for _, case in sorted(cases.values(), key=lambda pair: pair[0])]
    return EdgeCases(items=paging.of(ranked), total=len(ranked), functions=len(functions))


def _constant(definition: Definition, secrets: Secrets) -> str:
    return secrets.masked(definition.node.text()).rpartition("=")[2].strip(" ;")


def _quoted(node: SgNode) -> str:
    return f"`{shortened(' '.join(redact(node.text()).split()))}`"


class _Function:
    def __init__(self, definition: Definition, constants: dict[str, str], language: str) -> None:
        self.definition, self.constants, self.language = definition, constants, language
        self.parameters = [p for p in definition.parameters if p.name not in ("self", "cls", "")]
        self.names = {name for p in self.parameters for name in re.findall(r"[\w$]+", p.name)}
        self.null = _NULLS.get(language, "null")

    def cases(self) -> Iterator[Found]:
        pending = [body] if (body := self.definition.node.field("body")) else []
        while pending:
            node = pending.pop()
            pending += reversed(node.named_children())
            for rank, given, why in self.of_node(node):
                yield rank, given, why, line_of(node)
        for parameter in self.parameters:
            for rank, given, why in self.of_type(parameter):
                yield rank, given, why, self.definition.line

    def subject(self, text: str) -> str | None:
        """How to name an expression, if it is a parameter, a field of one, or its length."""
        if length := _LENGTH.fullmatch(text):
            inner = self.subject(length[1] or length[2])
            return inner and f"the length of {inner}"
        path = re.fullmatch(r"""([\w$]+)(\??\.\w+|\[["']\w+["']\])*""", text)
        return text if path and path[1] in self.names else None

    def of_node(self, node: SgNode) -> Iterator[tuple[int, str, str]]:
        kind = node.kind()
        if kind in _OPERATIONS:
            parts = [each.text() for each in node.children()]
            for left, operator, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
                yield from self.of_operation(node, left, operator, right)
        elif kind in _INDEXING and len(parts := [c.text() for c in children_of(node)]) == 2:
            whole, index = map(self.subject, parts)
            if whole and _NUMBER.fullmatch(parts[1]):
                yield HAZARD, f"{whole} = empty", f"{_quoted(node)} needs that item"
            elif whole and _STRING.fullmatch(parts[1]):
                yield (
                    HAZARD,
                    redact(f"{whole} without {parts[1]}"),
                    f"{_quoted(node)} needs that key",
                )
            elif index:
                yield HAZARD, f"{index} = an absent key or index", f"{_quoted(node)} looks it up"
        elif kind in _CALLS and len(text := node.text()) < 300:
            for pattern, given, why in _RISKY_CALLS:
                if (call := re.fullmatch(pattern, text)) and (name := self.subject(call[1])):
                    yield HAZARD, f"{name} = {given}", f"{_quoted(node)} {why}"
            if re.match(rf"{re.escape(self.definition.name)}\(", text) and self.parameters:
                given = f"{self.parameters[0].name} = very large, or beyond the base case"
                yield HAZARD, given, f"{_quoted(node)} recurses, and the stack has a limit"
        elif kind in _CASES and (name := self.subject(children_of(node)[0].text().strip("()"))):
            yield BOUNDARY, f"{name} = a value that no case names", "it falls to the default"

    def of_operation(
        self, node: SgNode, left: str, operator: str, right: str
    ) -> Iterator[tuple[int, str, str]]:
        if operator.rstrip("=") in ("/", "//", "%") and not _STRING.fullmatch(left):
            if name := self.subject(right):
                yield HAZARD, f"{name} = 0", f"{_quoted(node)} divides by it"
        elif operator in ("in", "not in") and (name := self.subject(left)):
            yield BOUNDARY, f"{name} = a value that is not listed", f"{_quoted(node)} tests for it"
        elif operator in _COMPARING or operator in ("is", "is not"):
            first, second = self.subject(left), self.subject(right)
            name, other = (first, right) if first else (second, left)
            other = self.constants.get(other, other)
            if first and second:
                yield BOUNDARY, f"{first} = {second}", f"the boundary of {_quoted(node)}"
            elif name and (number := _NUMBER.fullmatch(other)):
                at = Decimal(number[1])
                step = Decimal(1).scaleb(int(at.as_tuple().exponent))
                for value, where in (
                    (at, "at"),
                    (at - step, "just below"),
                    (at + step, "just above"),
                ):
                    if value >= 0 or not name.startswith("the length"):
                        why = f"{where} the boundary of {_quoted(node)}"
                        yield BOUNDARY, f"{name} = {value:f}", why
            elif name and (_STRING.fullmatch(other) or other in (self.null, "undefined")):
                given = shortened(redact(f"{name} = {other}"))
                yield BOUNDARY, given, f"{_quoted(node)} singles it out"

    def of_type(self, parameter: Parameter) -> Iterator[tuple[int, str, str]]:
        name, kind = parameter.name, (parameter.annotation or "").lower().strip("\"'")
        if self.language == "python" and parameter.default in ("[]", "{}", "set()"):
            yield HAZARD, f"{name} left out, twice", "every call shares the one default object"
        elif parameter.optional:
            yield EXTREME, f"{name} left out", "it is optional"
        if not kind and parameter.default:
            text, number = (
                _STRING.fullmatch(parameter.default),
                _NUMBER.fullmatch(parameter.default),
            )
            kind = "str" if text else "int" if number else ""
        nullable = re.search(r"\b(none|null|undefined|optional)\b|^\*", kind)
        is_object = self.language == "java" and (parameter.annotation or "")[:1].isupper()
        if nullable or is_object or not (kind or parameter.optional):
            why = "its type allows it" if kind else "no type rules it out"
            yield EXTREME, f"{name} = {self.null}", why
        kind = re.sub(r"^(typing\.)?(optional\[)?", "", kind)
        extremes = next((each for words, each in _EXTREMES.items() if re.search(words, kind)), [])
        for value, why in extremes:
            if not (kind.startswith("uint") and value == "-1"):
                yield EXTREME, f"{name} = {value}", why
