"""The names that JavaScript's `import` and `export` statements bind."""

from functools import partial
from typing import TYPE_CHECKING

from ast_grep_py import SgNode

from workcrib_api.routes.values import Lazy, Scope, text_of
from workcrib_formats.source.trees import children_of, field_text

if TYPE_CHECKING:
    from workcrib_api.routes.javascript import JavaScript


def follow_import(script: "JavaScript", node: SgNode, scope: Scope) -> None:
    clause = next(iter(children_of(node, "import_require_clause")), node)
    source = partial(
        script.imported, scope.file, text_of(script.value(clause.field("source"), scope))
    )
    parts = [clause] if clause is not node else children_of(children_of(node)[0])
    for part in parts:
        if part.kind() == "identifier":
            scope.names[part.text()] = Lazy(partial(source, "default"))
        for name in children_of(part, "identifier"):
            scope.names[name.text()] = Lazy(source)
        for each in children_of(part, "import_specifier"):
            own = field_text(each, "name") or ""
            scope.names[field_text(each, "alias") or own] = Lazy(partial(source, own))


def follow_export(script: "JavaScript", node: SgNode, scope: Scope) -> None:
    exports, module = (
        scope.holder("exports").names["exports"],
        script.value(node.field("source"), scope),
    )
    get = partial(script.imported, scope.file, module) if module else partial(script.named, scope)
    if declared := node.field("declaration"):
        script.statement(declared, scope)
        for each in children_of(declared, "variable_declarator") or [declared]:
            name = field_text(each, "name") or ""
            exports["default" if children_of(node, "default") else name] = Lazy(partial(get, name))
    elif clauses := children_of(node, "export_clause"):
        for each in children_of(clauses[0]):
            name = field_text(each, "name") or ""
            exports[field_text(each, "alias") or name] = Lazy(partial(get, name))
    elif module:
        scope.stars.append(Lazy(lambda: module))
    elif given := children_of(node):
        exports["default"] = script.value(given[-1], scope)
