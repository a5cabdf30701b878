"""Follows JavaScript and TypeScript. What the frameworks' calls mean is in `express` and `nest`."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from ast_grep_py import SgNode

from workcrib_api.routes import express, nest
from workcrib_api.routes.javascript_modules import follow_export, follow_import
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
from workcrib_formats.source import Import, language_of, line_of
from workcrib_formats.source.trees import children_of, field_text

_FUNCTIONS = ("arrow_function", "function_expression", "method_definition")
_CLASSES = ("class_declaration", "abstract_class_declaration", "class")
_WRAPPERS = (
    *("parenthesized_expression", "await_expression", "as_expression", "satisfies_expression"),
    *("non_null_expression", "expression_statement", "template_substitution", "decorator"),
    "computed_property_name",
)
_BLOCKS = ("statement_block", "if_statement", "else_clause", "try_statement")
_NAMES = ("identifier", "shorthand_property_identifier", "type_identifier", "this", "super")
_WORDS = {"true": True, "false": False, "null": None, "undefined": None}
_REQUIRE = re.compile(r"require\([^()]*\)(?:\.\w+)*")


class JavaScript(Follower):
    ROUTING = re.compile(
        r"\bexpress\(|Router\(|\.(?:use|route)\(|@Controller\b|RouterModule|NestFactory"
        r"|\.(?:get|post|put|patch|delete|all|head|options)\s*\(\s*\[?['\"`][/*]"
        r"|(?:[rR]outer|[aA]pp)(?:\.(?:get|post|put|patch|delete|all)\(|\[)"
        r"|setGlobalPrefix|enableVersioning"
    )
    STARTING = re.compile(r"\bexpress\(|NestFactory")

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.nest = nest.Nest(self)

    def follow(self, files: list[str]) -> None:
        super().follow(files)
        self.nest.finish()

    # Modules and names

    def module(self, file: str) -> Scope:
        if file not in self.modules:
            exports: dict[str, Any] = {}
            names = {"module": {"exports": exports}, "exports": exports}
            self.modules[file] = scope = Scope(file, names=names)
            if source := self.project.source(file):
                if source.root.find(kind="ERROR"):
                    line = source.syntax_errors[0].line
                    self.project.unread[file] = f"{source.name} has a syntax error at line {line}."
                scope.pending = iter(self._hoisted(source.root, scope))
        scope = self.modules[file]
        for statement in scope.pending:  # also the rest of one that an import circle has met
            self.statement(statement, scope)
        return scope

    def imported(self, file: str, module: str, name: str | None = None) -> Any:
        found = self.project.resolver.resolve(file, Import(module, 0)).files
        if not (found and language_of(found[0]) and self.project.source(found[0])):
            return Opaque(module if name in (None, "default") else f"{module}.{name}")
        scope = self.module(found[0])
        exports = self.attribute(scope.names["module"], "exports")
        is_own = isinstance(exports, dict) and name in exports
        if name is None or (name == "default" and not is_own):
            return exports
        if not is_own and (scope, name) not in self.searching:
            self.searching.add((scope, name))
            values = [self.imported(scope.file, star.get(), name) for star in scope.stars]
            self.searching.remove((scope, name))
            if known := [value for value in values if not isinstance(value, Opaque)]:
                return known[0]
        return self.attribute(exports, name)

    def attribute(self, value: Any, name: str) -> Any:
        match value:
            case dict() if name in value:
                return forced(value[name])
            case Instance() | Router() if name in value.fields:
                return value.fields[name]
            case Instance() | Class():
                for each in (value.of if isinstance(value, Instance) else value).own:
                    if name in each.scope.names:
                        found = forced(each.scope.names[name])
                        return replace(found, owner=value) if isinstance(found, Function) else found
            case Opaque():
                return value.member(name)
        return value if name == "default" else Opaque(name)

    # Statements

    def _hoisted(self, block: SgNode, scope: Scope) -> list[SgNode]:
        statements = children_of(block)
        for each in statements:
            node = each.field("declaration") or each
            if node.kind() == "function_declaration":
                scope.names[field_text(node, "name") or ""] = self._function(node, scope)
        return statements

    def statement(self, node: SgNode, scope: Scope) -> None:
        kind = node.kind()
        if kind == "expression_statement":
            self.value(node, scope)
        elif kind in ("lexical_declaration", "variable_declaration"):
            for each in children_of(node, "variable_declarator"):
                given = each.field("value")
                later = Lazy(partial(self.value, given, scope))
                is_import = given and _REQUIRE.fullmatch(given.text())
                self._bind(each.field("name"), later if is_import else later.get(), scope)
        elif kind == "import_statement":
            follow_import(self, node, scope)
        elif kind == "export_statement":
            follow_export(self, node, scope)
        elif kind in _CLASSES:
            self.value(node, scope)
        elif kind == "enum_declaration":
            members = children_of(node.field("body"), "enum_assignment")
            values = {field_text(m, "name"): self.value(m.field("value"), scope) for m in members}
            scope.names[field_text(node, "name") or ""] = values
        elif kind == "return_statement":
            scope.returned += self._values(node, scope)
        elif kind == "for_in_statement" and (body := node.field("body")):
            values = self.value(node.field("right"), scope)
            for value in list(values) if isinstance(values, list | dict) else [Opaque()]:
                self.count()
                self._bind(node.field("left"), value, scope)
                self.statement(body, scope)
        elif kind in _BLOCKS:
            for each in self._hoisted(node, scope):
                self.statement(each, scope)

    def named(self, scope: Scope, name: str) -> Any:
        return forced(scope.holder(name).names.get(name, Opaque(name)))

    def _bind(self, target: SgNode | None, value: Any, scope: Scope) -> None:
        match target and target.kind():
            case _ if target is None:
                pass
            case "identifier" | "shorthand_property_identifier_pattern":
                scope.names[target.text()] = value
            case "object_pattern":
                for each in children_of(target):
                    key = field_text(each, "key") or field_text(each, "left") or each.text()
                    member = Lazy(lambda key=key: self.attribute(forced(value), key))  # type: ignore[misc]
                    self._bind(each.field("value") or each, member, scope)
            case "array_pattern":
                for each, item in zip(children_of(target), listing(forced(value)), strict=False):
                    self._bind(each, item, scope)
            case _:
                given = target.field("right") or target.field("value")
                if given and isinstance(value := forced(value), Opaque | None):
                    value = self.value(given, scope)
                self._bind(target.field("pattern") or target.field("left"), value, scope)

    def _assign(self, target: SgNode, value: Any, scope: Scope) -> None:
        if target.kind() == "identifier":
            if target.text() != "exports":
                scope.holder(target.text()).names[target.text()] = value
        elif name := field_text(target, "property"):
            owner = self.value(target.field("object"), scope)
            if isinstance(members := getattr(owner, "fields", owner), dict):
                members[name] = value

    # Expressions

    def _values(self, holder: SgNode | None, scope: Scope) -> list[Any]:
        found = []
        for node in children_of(holder):
            spread = node.kind() == "spread_element"
            found += listing(self._values(node, scope)[0]) if spread else [self.value(node, scope)]
        return found[:MAX_LENGTH]

    def value(self, node: SgNode | None, scope: Scope) -> Any:
        if node is None:
            return None
        match kind := node.kind():
            case "string":
                return node.text()[1:-1].replace("\\\\", "\\")
            case _ if kind in _NAMES:
                return self.named(scope, node.text())
            case "member_expression" | "subscript_expression":
                return self.attribute(
                    self.value(node.field("object"), scope), self._key(node, scope)
                )
            case "call_expression" | "new_expression":
                return self._called(node, scope)
            case _ if kind in _WRAPPERS:
                return self.value(next(iter(children_of(node)), None), scope)
            case _ if kind in _FUNCTIONS:
                return self._function(node, scope)
            case _ if kind in _CLASSES:
                return self._class(node, scope)
            case "template_string":
                return added("", "".join(map(text_of, self._values(node, scope))))
            case "string_fragment" | "property_identifier" | "number":
                return node.text()
            case "regex":
                return Opaque("RegExp", [field_text(node, "pattern")])
            case "array":
                return self._values(node, scope)
            case "object":
                return self._object(node, scope)
            case "assignment_expression" if target := node.field("left"):
                self._assign(target, value := self.value(node.field("right"), scope), scope)
                return value
            case "ternary_expression":
                chosen = (
                    "consequence" if self.value(node.field("condition"), scope) else "alternative"
                )
                return self.value(node.field(chosen), scope)
            case "binary_expression":
                left, right = (self.value(node.field(side), scope) for side in ("left", "right"))
                if (operator := field_text(node, "operator")) in ("||", "??"):
                    return left if left and not isinstance(left, Opaque) else right
                return added(left, right) if operator == "+" else Opaque()
        return _WORDS.get(kind, Opaque())

    def _key(self, node: SgNode, scope: Scope) -> str:
        return field_text(node, "property") or text_of(self.value(node.field("index"), scope))

    def _object(self, node: SgNode, scope: Scope) -> dict[str, Any]:
        made: dict[str, Any] = {}
        for each in children_of(node):
            if each.kind() == "spread_element":
                made |= spread if isinstance(spread := self._values(each, scope)[0], dict) else {}
            elif each.kind() == "pair":
                made[text_of(self.value(each.field("key"), scope))] = self.value(
                    each.field("value"), scope
                )
            else:
                made[field_text(each, "name") or each.text()] = self.value(each, scope)
        return made

    def _called(self, node: SgNode, scope: Scope) -> Any:
        target = node.field("function") or node.field("constructor")
        if target is None:
            return Opaque()
        owner, name, at = None, "", target
        if is_method := target.kind() in ("member_expression", "subscript_expression"):
            owner, name = self.value(target.field("object"), scope), self._key(target, scope)
            at = target.field("property") or target
        args = self._values(node.field("arguments"), scope)
        site = express.Site(self.project, scope.file, line_of(at), args, node)
        if is_method:
            if (result := express.method(site, owner, name)) is not None:
                return result
            if (result := self._built_in(owner, name, args)) is not None:
                return result
        elif target.text() in ("require", "import") and args and isinstance(args[0], str):
            return self.imported(scope.file, args[0])
        match callee := self.attribute(owner, name) if is_method else self.value(target, scope):
            case Function():
                return self.call(callee, args, {})
            case Class():
                is_super = target.kind() == "super"
                return self._construct(
                    callee, self.named(scope, "this") if is_super else None, args
                )
            case Opaque():
                self.nest.called(scope.file, callee, args)
                return express.constructed(site, callee) or Opaque(callee.name, args)
        return Opaque()

    def _built_in(self, owner: Any, name: str, args: list[Any]) -> Any:
        match owner, name, args:
            case list(), "forEach" | "map", [Function() as each, *_]:
                return [self.call(each, [item], {}) for item in list(owner)]
            case list(), "push", _ if len(owner) < MAX_LENGTH:
                owner += args
            case Opaque(name="Object"), "entries" | "values" | "keys" | "freeze", [dict() as given]:
                pairs = [[key, forced(value)] for key, value in given.items()]
                keys, values = list(given), [value for _, value in pairs]
                return {"entries": pairs, "values": values, "keys": keys, "freeze": given}[name]
            case Function(), "bind", _:
                return owner
        return None

    # Functions and classes

    def _function(self, node: SgNode, scope: Scope) -> Function:
        return self.defined(Function(field_text(node, "name") or "", node, scope))

    def _class(self, node: SgNode, scope: Scope) -> Class:
        def bases() -> list[Any]:
            for heritage in children_of(node, "class_heritage"):
                holder = next(iter(children_of(heritage, "extends_clause")), heritage)
                return self._values(holder, scope)[:1]
            return []

        made = Class(field_text(node, "name") or "", node, scope.inner(), bases)
        scope.names[made.name] = made
        for member in children_of(node.field("body")):
            name = field_text(member, "name") or field_text(member, "property") or ""
            if member.kind() == "method_definition":
                made.scope.names[name] = self._function(member, made.scope)
            elif children_of(member, "static"):
                made.scope.names[name] = self.value(member.field("value"), made.scope)
        self.nest.declared(made)
        return made

    def _construct(self, of: Class, instance: Any, args: list[Any]) -> Any:
        if instance is None:
            instance = Instance(of)
            for each in reversed(of.own):
                body, scope = each.node.field("body"), each.scope.inner(this=instance)
                for member in children_of(body, "public_field_definition", "field_definition"):
                    name = field_text(member, "name") or field_text(member, "property") or ""
                    if given := member.field("value"):
                        instance.fields[name] = self.value(given, scope)
        for number, each in enumerate(of.own):
            if isinstance(start := each.scope.names.get("constructor"), Function):
                parent = next(iter(of.own[number + 1 :]), Opaque())
                scope = start.scope.inner(super=parent)
                self.call(replace(start, owner=instance, scope=scope), args, {})
                break
        return instance

    def identity(self, function: Function) -> Any:
        return function.scope.file, function.node.range().start.index

    def body_text(self, function: Function) -> str:
        return field_text(function.node, "body") or ""

    def enter(self, function: Function, args: list[Any], kwargs: dict[str, Any]) -> Any:
        node, scope = function.node, function.scope.inner()
        if function.owner and node.kind() != "arrow_function":
            scope.names["this"] = function.owner
        parameters = children_of(node.field("parameters")) or listing(node.field("parameter"))
        for number, each in enumerate(parameters):
            name = field_text(each, "pattern") or each.text()
            self._bind(
                each, args[number] if args[number:] else Opaque(name, is_parameter=True), scope
            )
            if children_of(each, "accessibility_modifier") and isinstance(function.owner, Instance):
                function.owner.fields[name] = scope.names.get(name)
        if (body := node.field("body")) and body.kind() != "statement_block":
            return self.value(body, scope)
        for statement in self._hoisted(body, scope) if body else ():
            self.statement(statement, scope)
        return scope.result()
