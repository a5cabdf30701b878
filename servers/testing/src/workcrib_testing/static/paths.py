"""Follows one set of arguments through a function, as far as the source shows the way."""

from dataclasses import dataclass, field
from typing import Any, Literal

from workcrib_testing.static.operations import LONGEST, ORDERINGS, QUESTIONS
from workcrib_testing.static.program import (
    UNDEFINED,
    Function,
    Node,
    Opaque,
    Program,
    Thing,
    UnknownError,
    const,
)

_MOST_STEPS = 600
_DEEPEST = 8


@dataclass
class Outcome(Exception):
    """`shown` is a result that stands in the source, and `computed` one that is worked out.
    `fails` is a built-in operation that refuses its operands."""

    kind: Literal["shown", "computed", "nothing", "raises", "unknown", "fails"]
    line: int
    value: Any = None  # for `raises`, the error's class and its message, each if known


class _Jump(Exception):
    """`break` or `continue`."""


@dataclass
class _Frame:
    names: dict[str, Any]
    computed: dict[str, bool] = field(default_factory=dict)


class Path:
    def __init__(self, program: Program) -> None:
        self.program, self.dialect = program, program.dialect
        self.decisions: set[tuple[Node, object]] = set()
        self.operands: list[Any] = []  # what the code compared or looked up
        self.steps = self.depth = self.line = 0
        self.computed = False  # whether the expression at hand did more than pick a value
        self.frame = _Frame({})

    def follow(self, function: Function, given: dict[str, Any], receiver: Any = None) -> Outcome:
        try:
            return self.enter(function, given, receiver)
        except Outcome as outcome:
            return outcome
        except (UnknownError, _Jump, RecursionError):
            return Outcome("unknown", self.line)

    def enter(self, function: Function, given: dict[str, Any], receiver: Any) -> Outcome:
        if self.depth > _DEEPEST:
            raise UnknownError
        outer, self.frame = self.frame, _Frame({"this": receiver} if receiver is not None else {})
        self.depth += 1
        self.line = function.line
        try:
            for each in function.parameters:
                value = given.get(each.name, UNDEFINED)
                if each.kind in ("rest", "keyword_rest"):
                    value = Opaque()
                elif value is UNDEFINED and each.name in function.defaults:
                    value = self.attempt(function.defaults[each.name])
                elif value is UNDEFINED and self.dialect.is_python:
                    raise UnknownError
                self.frame.names[each.name] = value
            return self.run(function.body) or Outcome("nothing", self.line, self.dialect.nothing)
        finally:
            self.frame = outer
            self.depth -= 1

    def attempt(self, node: Node) -> Any:
        """The value of something that is taken to work, whatever it gives."""
        try:
            return self.value(node)
        except (UnknownError, Outcome):
            return Opaque()

    def run(self, node: Node) -> Outcome | None:
        """Gives the outcome of a `return`, and raises that of an error."""
        self.steps += 1
        self.line = node.line or self.line
        if self.steps > _MOST_STEPS:
            raise UnknownError
        self.computed = False
        match node.kind, node.parts:
            case "block", statements:
                return next(filter(None, map(self.run, statements)), None)
            case "if", (test, then, otherwise):
                return self.run(then if self.decide(test) else otherwise)
            case "return", (result,):
                value = self.value(result)
                return Outcome("computed" if self.computed else "shown", node.line, value)
            case "return", ():
                return Outcome("nothing", node.line, self.dialect.nothing)
            case "raise", parts:
                raise Outcome("raises", self.line, (node.value, self.message(parts)))
            case "assign", (target, source):
                self.assign(target, self.value(source))
            case "for", (target, items, body):
                for item in self.apply("each", self.value(items)):
                    self.computed = True
                    self.assign(target, item)
                    if (end := self.turn(body)) is not None:
                        return end or None
            case "while", (test, body, advance):
                while self.decide(test):
                    if (end := self.turn(body)) is not None:
                        return end or None
                    self.run(advance)
            case "jump", ():
                raise _Jump(node.value)
            case "try", (body,):
                try:
                    return self.run(body)
                except Outcome:
                    raise UnknownError from None
            case _:
                self.value(node)
        return None

    def message(self, parts: tuple[Node, ...]) -> Any:
        try:
            return self.value(parts[0]) if parts else None
        except UnknownError:
            return None

    def turn(self, body: Node) -> Outcome | Literal[False] | None:
        """One turn of a loop. False stands for `break`."""
        try:
            return self.run(body)
        except _Jump as jump:
            return False if jump.args[0] == "break" else None

    def assign(self, target: Node, value: Any) -> None:
        if target.kind == "name":
            self.frame.names[target.value] = value
            self.frame.computed[target.value] = self.computed
            return
        holder = self.value(target.parts[0]) if target.kind == "attr" else None
        if not isinstance(holder, Thing) or f"{holder.of}.{target.value}" in self.program.functions:
            raise UnknownError
        holder.fields[target.value] = value

    def decide(self, test: Node) -> bool:
        before = self.computed
        answer = self.dialect.truthy(self.value(test))
        self.decisions.add((test, answer))
        self.computed = before
        return answer

    def value(self, node: Node) -> Any:
        match node.kind, node.parts:
            case "const", _:
                return node.value
            case "name", _:
                return self.named(node.value)
            case "choice", (test, then, otherwise):
                return self.value(then if self.decide(test) else otherwise)
            case ((("and" | "or" | "??") as kind), (first, second)):
                left = self.value(first)
                if kind == "??":
                    goes_on = self.apply("==", left, None)
                else:
                    goes_on = self.dialect.truthy(left) == (kind == "and")
                self.decisions.add((node, goes_on))
                return self.value(second) if goes_on else left
            case "attr", (holder,):
                return self.member(self.value(holder), node.value)
            case "op", parts:
                return self.operate(node, node.value, parts)
            case "call", parts:
                return self.call(node, parts)
        raise UnknownError

    def named(self, name: str) -> Any:
        if name in self.frame.names:
            self.computed |= self.frame.computed.get(name, False)
            return self.frame.names[name]
        if name not in self.program.constants:
            raise UnknownError
        outer, before, self.frame = self.frame, self.computed, _Frame({})
        try:
            return self.value(self.program.constants[name])
        finally:
            self.frame, self.computed = outer, before

    def member(self, holder: Any, name: str) -> Any:
        if not isinstance(holder, Thing):
            if self.dialect.is_python:
                raise UnknownError
            self.computed |= name == "length"
            return self.apply("item", holder, name)
        getter = self.program.functions.get(f"{holder.of}.{name}")
        if getter and getter.role == "getter":
            return self.result(getter, {}, holder)
        if name in holder.fields:
            self.computed |= holder.of is not None
            return holder.fields[name]
        return self.named(f"{holder.of}.{name}")

    def operate(self, node: Node, name: str, parts: tuple[Node, ...]) -> Any:
        before = self.computed
        operands = [self.value(part) for part in parts]
        if name in QUESTIONS or name in ("item", ".get", ".match", ".fullmatch", ".search"):
            self.operands += operands
        result = self.apply(name, *operands)
        if name in ORDERINGS and all(type(each) in (int, float) for each in operands):
            # The value at a boundary and the nearest on its other side pin it down.
            gap = abs(operands[0] - operands[1])
            if not gap or (gap <= 1 and result != ORDERINGS[name](0, 0)):
                self.decisions.add((node, "beside" if gap else "at"))
        if name in ("in", ".includes", ".has", "item", ".get"):
            key, table = operands[:2] if name == "in" else operands[1::-1]
            if type(key) is str and type(table) in (dict, list, tuple, set) and len(table) <= 6:
                self.decisions.add((node, key if key in table else None))
        if name in QUESTIONS:
            self.computed = before
        elif name not in ("[]", "()", "{}", "item", ".get"):
            self.computed |= node.kind == "call" or any(part.kind != "const" for part in parts)
        return result

    def apply(self, name: str, *operands: Any) -> Any:
        if name not in self.dialect.operations:
            raise UnknownError
        try:
            result = self.dialect.operations[name](*operands)
        except UnknownError:
            raise
        except Exception:
            if any(isinstance(each, Opaque) for each in operands):
                raise UnknownError from None
            raise Outcome("fails", self.line) from None
        for each in (result, *operands[:1]):
            if (isinstance(each, int) and each.bit_length() > 200) or (
                isinstance(each, str | list | tuple | bytes) and len(each) > LONGEST
            ):
                raise UnknownError
        return result

    def call(self, node: Node, parts: tuple[Node, ...]) -> Any:
        name, keywords, awaited = node.value
        receiver = None
        if name.startswith("."):
            before = self.computed
            receiver = self.value(parts[0])
            if not isinstance(receiver, Thing):
                if keywords or awaited:
                    raise UnknownError
                result = self.operate(node, name, (const(receiver), *parts[1:]))
                self.computed = before if name in QUESTIONS else self.computed
                return result
            if name[1:] in receiver.fields:
                raise UnknownError
            name, parts = f"{receiver.of}{name}", parts[1:]
        function = self.program.functions.get(name)
        if not function or name in self.frame.names or function.is_async != awaited:
            raise UnknownError
        ordered = [p.name for p in function.parameters if p.kind in ("ordinary", "positional_only")]
        names = [*ordered[: len(parts) - len(keywords)], *keywords]
        known = {each.name for each in function.parameters}
        if function.role in ("constructor", "getter") or len(known & set(names)) != len(parts):
            raise UnknownError
        return self.result(
            function, dict(zip(names, map(self.value, parts), strict=True)), receiver
        )

    def result(self, function: Function, given: dict[str, Any], receiver: Any) -> Any:
        computed, line = self.computed, self.line
        outcome = self.enter(function, given, receiver)
        self.computed, self.line = computed or outcome.kind == "computed", line
        return outcome.value
