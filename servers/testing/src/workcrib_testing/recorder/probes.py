"""Probes in the module under test, which tell the search where a call went and what it compared."""

import ast
from collections.abc import Callable
from typing import Any

_MOST_STEPS = 30_000


class Probes(ast.NodeTransformer):
    def __init__(self, stop: Callable[[str], None]) -> None:
        self.stop = stop
        self.count = 0
        self.steps = -(10**9)  # an import may take as many as it likes
        self.last = self.scope = 0
        self.left: Any = None
        self.marks: set[tuple[int, int]] = set()
        self.compared: dict[int, tuple[Any, Any]] = {}

    def reset(self) -> None:
        self.steps = self.last = 0
        self.marks, self.compared = set(), {}

    # What the module calls

    def step(self, probe: int, scope: int) -> None:
        """Only steps within one function count, or every order of calls would seem new."""
        self.marks.add((self.last if scope == self.scope else 0, probe))
        self.last, self.scope = probe, scope
        self.steps += 1
        if self.steps > _MOST_STEPS:
            self.stop("takes too long")

    def test(self, probe: int, value: Any) -> bool:
        answer = bool(value)
        self.marks.add((-probe, answer))
        return answer

    def first(self, value: Any) -> Any:
        self.left = value
        return value

    def second(self, probe: int, value: Any) -> Any:
        self.compared[probe] = (self.left, value)
        if type(value) is int and type(self.left) is int and abs(self.left - value) <= 1:
            self.marks.add((-probe, self.left - value))
        return value

    # Putting them in

    def call(self, method: str, *given: ast.expr, numbered: bool = True) -> ast.expr:
        self.count += 1
        probe = ast.Attribute(ast.Name("__probes__", ast.Load()), method, ast.Load())
        return ast.Call(probe, [*[ast.Constant(self.count)] * numbered, *given], [])

    def condition(self, node: ast.expr) -> ast.expr:
        if isinstance(node, ast.BoolOp):
            return ast.BoolOp(node.op, [self.condition(each) for each in node.values])
        return self.call("test", node)

    def generic_visit(self, node: ast.AST) -> ast.AST:
        outer = self.scope
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            self.scope = node.lineno
        super().generic_visit(node)
        scope, self.scope = ast.Constant(self.scope), outer
        if isinstance(node, ast.If | ast.While | ast.IfExp | ast.Assert):
            node.test = self.condition(node.test)
        elif isinstance(node, ast.Compare):
            node.left = self.call("first", node.left, numbered=False)
            node.comparators = [self.call("second", each) for each in node.comparators]
        for field in ("body", "orelse", "finalbody"):
            statements = getattr(node, field, None)
            if isinstance(statements, list) and not isinstance(node, ast.Module | ast.ClassDef):
                start = int(isinstance(node, ast.FunctionDef) and bool(ast.get_docstring(node)))
                statements[start:] = [
                    each
                    for old in statements[start:]
                    for each in (ast.Expr(self.call("step", scope)), old)
                ]
        return node
