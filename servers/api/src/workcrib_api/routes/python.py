"""Follows Python source. What the frameworks' own calls mean is in `decorated` and `django`."""

import ast
import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from workcrib_api.routes import decorated, django, python_builtins, python_syntax
from workcrib_api.routes.generics import Generics
from workcrib_api.routes.project import Follower, Project
from workcrib_api.routes.routers import Router
from workcrib_api.routes.values import (
    MAX_LENGTH,
    Class,
    Function,
    Instance,
    Lazy,
    Opaque,
    Scope,
    added,
    forced,
    listing,
    text_of,
)
from workcrib_core.errors import UserError
from workcrib_formats.source import Import, ImportedName


class Python(Follower):
    ROUTING = re.compile(
        r"(?:Router|FastAPI|Flask|Blueprint|Api|Namespace|\.route|\.mount|_router)\("
        r"|register_blueprint|add_(?:url_rule|api_route|resource|namespace)|urlpatterns|\.as_view\("
        r"|\.(?:get|post|put|patch|delete|head|options|api_route|websocket)\(\s*(?:path=)?f?['\"]/"
        r"|@[\w.]+\.(?:get|post|put|patch|delete|head|options|api_route)\(|router\.register\("
    )
    STARTING = re.compile(r"\b(?:FastAPI|Flask)\(")

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.generics = Generics(self.value)
        self._lines: dict[str, list[str]] = {}
        self.django = django.Django(self)

    def follow(self, files: list[str]) -> None:
        super().follow(files)
        self.django.finish()

    # Modules and names

    def module(self, file: str) -> Scope:
        if file not in self.modules:
            self.modules[file] = scope = Scope(file)
            if source := self.project.source(file):
                self._lines[file] = source.text.split("\n")
                try:
                    scope.pending = iter(python_syntax.parse(source).body)
                except UserError as error:
                    self.project.unread[file] = str(error)
            self.run(scope.pending, scope)
        return self.modules[file]

    def imported(self, file: str, module: str, level: int = 0, name: str | None = None) -> Any:
        """A module, or with `name` what `from module import name` gives."""
        resolve = partial(self.project.resolver.resolve, file)
        own = resolve(Import(module, 0, level=level)).files
        if name and own and own[0] != file:
            value = self.attribute(self.module(own[0]), name)
            if not isinstance(value, Opaque) or name in self.modules[own[0]].names:
                return value
        found = (
            resolve(Import(module, 0, (ImportedName(name),), level=level)).files if name else own
        )
        if found and (not name or found != own):
            return self.module(found[0])
        return Opaque(f"{module}.{name}" if name else module)

    def _global(self, scope: Scope, name: str) -> Any:
        if (scope, name) in self.searching:
            return self._submodule(scope, name)
        self.searching.add((scope, name))
        try:
            if name in scope.names:
                return forced(scope.names[name])
            for star in reversed(scope.stars):
                if isinstance(other := star.get(), Scope):
                    value = self._global(other, name)
                    if not isinstance(value, Opaque) or value.name != name:
                        return value
            return Opaque(name)
        finally:
            self.searching.remove((scope, name))

    def _submodule(self, package: Scope, name: str) -> Any:
        if package.file.endswith("__init__.py"):
            found = self.project.resolver.resolve(package.file, Import(name, 0, level=1))
            if found.files:
                return self.module(found.files[0])
        return Opaque(name)

    def attribute(self, value: Any, name: str) -> Any:
        match value:
            case Scope():
                if name not in value.names and isinstance(
                    sub := self._submodule(value, name), Scope
                ):
                    return sub
                # Imports are followed late, so a circle may be entered at an unusual place.
                while name not in value.names and (statement := next(value.pending, None)):
                    self._statement(statement, value)
                return self._global(value, name)
            case Instance() | Router() if name in value.fields:
                return value.fields[name]
            case Instance():
                found = self.attribute(value.of, name)
                if isinstance(found, Function):
                    found = replace(found, owner=value)
                    is_property = any("property" in text_of(each) for each in found.decorators)
                    return self.call(found, [], {}) if is_property else found
                if isinstance(found, Opaque) and found.last == "Field":
                    return found.kwargs.get("default", next(iter(found.args), found))
                return found
            case Class():
                for each in value.own:
                    self.run(each.scope.pending, each.scope)
                    if name in each.scope.names:
                        return forced(each.scope.names[name])
            case Router() if name == "urls":
                return value
            case Opaque():
                return value.member(name)
            case str() | int() if name == "value":  # of an enum
                return value
        return Opaque(f"{getattr(value, 'name', '?')}.{name}")

    # Statements

    def run(self, statements: Any, scope: Scope) -> None:
        for statement in statements:
            self._statement(statement, scope)

    def _statement(self, node: ast.AST, scope: Scope) -> None:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                function = Function(node.name, node, scope)
                scope.names[node.name] = self.defined(function)
                function.decorators = self._decorate(function, scope)
            case ast.ClassDef():
                made = Class(
                    node.name, node, scope.inner(), partial(self._values, node.bases, scope)
                )
                scope.names[node.name], made.scope.pending = made, iter(node.body)
                if self.ROUTING.search(self.body_text(Function("", node, scope))):
                    self.run(made.scope.pending, made.scope)
                self._decorate(made, scope)
            case ast.Import():
                for each in node.names:
                    name = each.name if each.asname else each.name.partition(".")[0]
                    scope.names[each.asname or name] = Lazy(
                        partial(self.imported, scope.file, name)
                    )
            case ast.ImportFrom():
                source = partial(self.imported, scope.file, node.module or "", node.level)
                for each in node.names:
                    if each.name == "*":
                        scope.stars.append(Lazy(source))
                    else:
                        scope.names[each.asname or each.name] = Lazy(partial(source, each.name))
            case ast.Assign():
                value = self.value(node.value, scope)
                for target in node.targets:
                    self._assign(target, value, scope)
            case ast.AnnAssign() if node.value:
                self._assign(node.target, self.value(node.value, scope), scope)
            case ast.AugAssign(op=ast.Add()):
                value = added(self.value(node.target, scope), self.value(node.value, scope))
                self._assign(node.target, value, scope)
            case ast.Expr():
                self.value(node.value, scope)
            case ast.Return():
                scope.returned.append(self.value(node.value, scope))
            case ast.For():
                for _ in self._turns(node.target, node.iter, scope):
                    self.run(node.body, scope)
            case ast.Try():
                self.run(node.body + node.orelse + node.finalbody, scope)
            case ast.If():
                self._branch(node, scope)
            case ast.With() | ast.AsyncWith():
                self.run(node.body, scope)

    def _branch(self, node: ast.If, scope: Scope) -> None:
        """The routes of both arms count, but a name can keep only one text."""
        test, before = self.value(node.test, scope), _texts(scope)
        self.run(node.body, scope)
        taken = _texts(scope)
        scope.names |= before
        self.run(node.orelse, scope)
        if isinstance(test, Opaque):
            # An earlier text stands, like a variable's default. Without one, neither arm wins.
            rivals = [name for name, text in _texts(scope).items() if taken.get(name, text) != text]
            scope.names |= {name: before.get(name, Opaque(name)) for name in rivals}
        elif test:
            scope.names |= taken

    def _decorate(self, target: Function | Class, scope: Scope) -> list[Any]:
        decorators = self._values(target.node.decorator_list, scope)
        for each in decorators:
            if callable(each):
                each(target)
        return decorators

    def _turns(self, target: ast.expr, source: ast.expr, scope: Scope) -> Any:
        values = self.value(source, scope)
        for value in list(values) if isinstance(values, list | dict) else [Opaque()]:
            self.count()
            self._assign(target, value, scope)
            yield

    def _assign(self, target: ast.expr, value: Any, scope: Scope) -> None:
        match target:
            case ast.Name():
                scope.names[target.id] = value
            case ast.Attribute():
                if isinstance(owner := self.value(target.value, scope), Instance | Router):
                    owner.fields[target.attr] = value
            case ast.Tuple() | ast.List():
                fits = isinstance(value, list) and len(value) == len(target.elts)
                for number, each in enumerate(target.elts):
                    self._assign(each, value[number] if fits else Opaque(), scope)

    # Expressions

    def _values(self, nodes: list[ast.expr], scope: Scope) -> list[Any]:
        found = []
        for node in nodes:
            starred = isinstance(node, ast.Starred) and node.value
            found += listing(self.value(starred, scope)) if starred else [self.value(node, scope)]
        return found[:MAX_LENGTH]

    def value(self, node: ast.expr | None, scope: Scope) -> Any:
        match node:
            case None:
                return None
            case ast.Constant():
                return node.value
            case ast.Name():
                holder = scope.holder(node.id)
                return (
                    forced(holder.names[node.id]) if holder.outer else self._global(holder, node.id)
                )
            case ast.Attribute():
                return self.attribute(self.value(node.value, scope), node.attr)
            case ast.Call():
                return self._called(node, scope)
            case ast.List() | ast.Tuple() | ast.Set():
                return self._values(node.elts, scope)
            case ast.Dict():
                keys = (self.value(key, scope) for key in node.keys)
                pairs = zip(keys, self._values(node.values, scope), strict=True)
                return {key: each for key, each in pairs if isinstance(key, str | int | Opaque)}
            case ast.JoinedStr():
                return added("", "".join(map(text_of, self._values(node.values, scope))))
            case ast.FormattedValue() | ast.Await():
                return self.value(node.value, scope)
            case ast.BinOp():
                return python_builtins.operated(
                    node.op, *self._values([node.left, node.right], scope)
                )
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
                return -number
            case ast.BoolOp(op=ast.Or()):
                options = self._values(node.values, scope)
                return next((v for v in options if v and not isinstance(v, Opaque)), options[-1])
            case ast.IfExp():
                test = self.value(node.test, scope)
                return self.value(node.body if test else node.orelse, scope)
            case ast.ListComp(generators=[loop]) | ast.GeneratorExp(generators=[loop]):
                inner = scope.inner()
                return [
                    self.value(node.elt, inner) for _ in self._turns(loop.target, loop.iter, inner)
                ]
            case ast.Subscript():
                holder, key = self.value(node.value, scope), self.value(node.slice, scope)
                with suppress(LookupError, TypeError):
                    return holder[key]
                if isinstance(holder, Opaque):
                    return Opaque(holder.name, listing(key) if key is not None else [None])
                if isinstance(holder, Class):
                    return self.generics.filled(holder, listing(key))
        return Opaque()

    def _called(self, node: ast.Call, scope: Scope) -> Any:
        args, kwargs = self._values(node.args, scope), {}
        for keyword in node.keywords:
            value = self.value(keyword.value, scope)
            if keyword.arg:
                kwargs[keyword.arg] = value
            elif isinstance(value, dict):
                kwargs |= {key: each for key, each in value.items() if isinstance(key, str)}
        site = decorated.Site(self, scope.file, node.lineno, args, kwargs)
        if isinstance(node.func, ast.Attribute):
            owner, name = self.value(node.func.value, scope), node.func.attr
            if name == "__init__" and isinstance(me := scope.names.get("self"), Router):
                return decorated.configured(site, me)
            if name == "as_view":
                return Opaque(name, [owner, *args])
            if (result := decorated.method(site, owner, name)) is not None:
                return result
            if isinstance(owner, str | list | dict):
                return python_builtins.method(owner, name, args, kwargs)
            callee = self.attribute(owner, name)
        else:
            callee = self.value(node.func, scope)
        match callee:
            case Function():
                result = self.call(callee, args, kwargs)
                # What is not understood keeps its arguments, since it may wrap a view.
                return Opaque(callee.name, args, kwargs) if _wraps(result, args) else result
            case Class():
                return decorated.subclassed(site, callee) or self._instance(callee, args, kwargs)
            case Opaque():
                made = decorated.constructed(site, callee) or self.django.called(site, callee)
                return made or self._foreign(scope.file, callee, args, kwargs)
        return callee(*args[:1]) if callable(callee) and args else Opaque()

    def _foreign(self, file: str, callee: Opaque, args: list[Any], kwargs: dict[str, Any]) -> Any:
        if callee.name in ("os.getenv", "os.environ.get") and args:
            return args[1] if args[1:] else kwargs.get("default", Opaque(text_of(args[0])))
        if callee.last == "import_module" and args and isinstance(args[0], str):
            name = args[0].lstrip(".")
            return self.imported(file, name, len(args[0]) - len(name))
        if callee.name in ("list", "tuple", "str") and args:
            return args[0]
        return Opaque(callee.name, args or callee.args, kwargs)

    def _instance(self, of: Class, args: list[Any], kwargs: dict[str, Any]) -> Instance:
        instance = Instance(of)
        if isinstance(start := self.attribute(instance, "__init__"), Function):
            self.call(start, args, kwargs)
        else:
            instance.fields |= kwargs
        return instance

    # Functions

    def identity(self, function: Function) -> Any:
        return function.node

    def body_text(self, function: Function) -> str:
        first = function.node.body[0]
        start = min(each.lineno for each in [first, *getattr(first, "decorator_list", ())])
        return "\n".join(self._lines[function.scope.file][start - 1 : function.node.end_lineno])

    def enter(self, function: Function, args: list[Any], kwargs: dict[str, Any]) -> Any:
        scope, signature = function.scope.inner(), function.node.args
        given = [function.owner, *args] if function.owner else args
        for number, (parameter, default) in enumerate(python_syntax.parameters(signature)):
            if parameter.arg in kwargs:
                value = kwargs[parameter.arg]
            elif number < len(given) and parameter not in signature.kwonlyargs:
                value = given[number]
            else:
                unknown = Opaque(parameter.arg, is_parameter=True)
                value = self.value(default, function.scope) if default else unknown
            scope.names[parameter.arg] = value
        self.run(function.node.body, scope)
        return scope.result()


def _texts(scope: Scope) -> dict[str, str]:
    return {name: value for name, value in scope.names.items() if isinstance(value, str)}


def _wraps(result: Any, args: list[Any]) -> bool:
    return bool(args) and isinstance(result, Function | Opaque) and not getattr(result, "args", 0)
