"""Python's statements and expressions as nodes."""

import ast
import builtins
import re
from dataclasses import dataclass, field, replace

from workcrib_testing.static.operations import PYTHON, PYTHON_TYPES
from workcrib_testing.static.program import THIS, UNKNOWN, Node, Opaque, assign, block, const, op

_SIGNS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.USub: "neg",
    ast.Not: "not",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Is: "is",
    ast.In: "in",
}
_NEGATED: dict[type[ast.AST], str] = {ast.IsNot: "is", ast.NotIn: "in"}
_LOGGING = re.compile(r"print|_?(log|logger|logging)\.(debug|info|warning|error)", re.IGNORECASE)
# These always work, though what they give is not known.
_HARMLESS = re.compile(
    r"(\w+\.)*(R?Lock|getLogger|deque|defaultdict|OrderedDict|Counter|uuid4|monotonic)|time\.time"
)
_SUBJECT = Node("name", " subject")


@dataclass(frozen=True)
class Code:
    bound: set[str]  # the module's names
    modules: set[str]  # those of them that are imported modules
    local: set[str] = field(default_factory=set)
    receiver: str | None = None

    def inside(self, local: set[str], receiver: str | None) -> "Code":
        return replace(self, local=local, receiver=receiver)

    def block(self, nodes: list[ast.stmt]) -> Node:
        return block(*(replace(self.statement(each), line=each.lineno) for each in nodes))

    def statement(self, node: ast.stmt) -> Node:
        read = self.expression
        match node:
            case ast.If(test, then, otherwise):
                return Node("if", None, (read(test), self.block(then), self.block(otherwise)))
            case ast.Return(result):
                return Node("return", None, (read(result),) if result else ())
            case ast.Raise(ast.expr() as error):
                return self.raising(error)
            case ast.Assert(test, _):
                return Node("if", None, (read(test), block(), Node("raise", "AssertionError")))
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                return assign(read(target), read(value))
            case ast.AugAssign(target, sign, value):
                return assign(
                    read(target), op(_SIGNS.get(type(sign), ""), read(target), read(value))
                )
            case ast.For(target, items, body, []):
                return Node("for", None, (read(target), read(items), self.block(body)))
            case ast.While(test, body, []):
                return Node("while", None, (read(test), self.block(body), block()))
            case ast.Break() | ast.Continue():
                return Node("jump", type(node).__name__.lower())
            case ast.Try(body, _, otherwise, []):
                return block(Node("try", None, (self.block(body),)), self.block(otherwise))
            case ast.Match(subject, cases):
                chain = block()
                for case in reversed(cases):
                    fits = UNKNOWN if case.guard else self.fits(case.pattern)
                    chain = Node("if", None, (fits, self.block(case.body), chain))
                return block(assign(_SUBJECT, read(subject)), chain)
            case ast.Expr(ast.Call(function, said)) if _LOGGING.fullmatch(ast.unparse(function)):
                is_given = ast.unparse(function).partition(".")[0] in self.local
                return UNKNOWN if is_given else block(*map(read, said))
            case ast.Expr(value):
                return read(value)
            case ast.Pass() | ast.AnnAssign():
                return block()
        return UNKNOWN

    def fits(self, pattern: ast.pattern) -> Node:
        match pattern:
            case ast.MatchValue(value):
                return op("==", _SUBJECT, self.expression(value))
            case ast.MatchAs(None, None):
                return const(True)
            case ast.MatchOr([first, *rest]):
                others = self.fits(ast.MatchOr(rest)) if rest else const(False)
                return Node("or", None, (self.fits(first), others))
        return UNKNOWN

    def raising(self, error: ast.expr) -> Node:
        name = ast.unparse(error.func if isinstance(error, ast.Call) else error)
        root = name.partition(".")[0]
        if not re.fullmatch(r"(\w+\.)*_?[A-Z]\w*[a-z]\w*", name) or root in self.local:
            return UNKNOWN
        if root in self.bound:
            return Node("raise", name)
        if not hasattr(builtins, name) or name == "NotImplemented":
            return UNKNOWN
        # KeyError shows its message in quotes.
        said = error.args if isinstance(error, ast.Call) and name != "KeyError" else []
        return Node("raise", name, (self.expression(said[0]),) if len(said) == 1 else ())

    def expression(self, node: ast.expr) -> Node:
        read = self.expression
        match node:
            case ast.Constant(constant):
                return const(constant)
            case ast.Name(name):
                return THIS if name == self.receiver else Node("name", name)
            case ast.Attribute(holder, name):
                return Node("attr", name, (read(holder),))
            case ast.Subscript(whole, key):
                return op("item", read(whole), read(key))
            case ast.Slice(lower, upper, step):
                return op(
                    "slice", *(read(end) if end else const(None) for end in (lower, upper, step))
                )
            case ast.BinOp(left, sign, right):
                return op(_SIGNS.get(type(sign), ""), read(left), read(right))
            case ast.UnaryOp(prefix, operand):
                return op(_SIGNS.get(type(prefix), ""), read(operand))
            case ast.BoolOp(word, [first, *rest]):
                others = read(ast.BoolOp(word, rest) if rest[1:] else rest[0])
                return Node(type(word).__name__.lower(), None, (read(first), others))
            case ast.Compare(left, [test, *tests], [right, *rest]):
                pair = op((_SIGNS | _NEGATED)[type(test)], read(left), read(right))
                pair = op("not", pair) if type(test) in _NEGATED else pair
                return (
                    Node("and", None, (pair, read(ast.Compare(right, tests, rest))))
                    if tests
                    else pair
                )
            case ast.IfExp(condition, then, otherwise):
                return Node("choice", None, (read(condition), read(then), read(otherwise)))
            case ast.List(items) | ast.Tuple(items):
                return op("[]" if isinstance(node, ast.List) else "()", *map(read, items))
            case ast.Set(items):
                return op("set", op("[]", *map(read, items)))
            case ast.Dict(keys, values):
                pairs = zip(keys, values, strict=True)
                return op(
                    "{}", *(read(each) if each else UNKNOWN for pair in pairs for each in pair)
                )
            case ast.JoinedStr(parts):
                return op("text", *map(read, parts))
            case ast.FormattedValue(value, conversion, spec):
                shown = read(value)
                if conversion != -1:
                    shown = op({"r": "repr", "s": "str"}.get(chr(conversion), ""), shown)
                return op("format", shown, read(spec) if spec else const(""))
            case ast.Await(ast.Call() as call):
                return self.call(call, awaited=True)
            case ast.Call():
                return self.call(node, awaited=False)
        return UNKNOWN

    def call(self, node: ast.Call, *, awaited: bool) -> Node:
        name = ast.unparse(node.func)
        root = name.partition(".")[0]
        keywords = tuple(each.arg or "**" for each in node.keywords)
        parts = [self.expression(each) for each in [*node.args, *(k.value for k in node.keywords)]]
        if _HARMLESS.fullmatch(name) and root not in self.local and not node.args:
            return const(Opaque())
        is_given = root in self.modules or (root not in self.bound and "*" not in self.bound)
        if is_given and root not in self.local and not keywords:
            if name == "isinstance" and len(node.args) == 2:
                kinds = set(re.findall(r"[\w.]+", ast.unparse(node.args[1])))
                known = kinds <= PYTHON_TYPES - self.bound - self.local
                return op(name, parts[0], const(frozenset(kinds))) if known else UNKNOWN
            if name in ("re.match", "re.fullmatch", "re.search") and len(parts) == 2:
                return op(name[2:], op("re.compile", parts[0]), parts[1])
            if name in PYTHON.operations and ("." in name or hasattr(builtins, name)):
                return op(name, *parts)
        if isinstance(node.func, ast.Attribute):
            receiver = self.expression(node.func.value)
            return Node("call", (f".{node.func.attr}", keywords, awaited), (receiver, *parts))
        return (
            UNKNOWN if root in self.local else Node("call", (name, keywords, awaited), tuple(parts))
        )
