"""The indexes that a query might use. The engine's planner then decides among them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import sqlglot
from sqlglot import exp

from workcrib_database.engine import Database
from workcrib_formats.databases import Table

_MOST_KEYS = 4
# Django writes %s and %(name)s for SQLite too, which does not know them.
_QUOTED_OR_MARK = re.compile(r"""('[^']*'|"[^"]*")|%(?:\(\w+\))?s\b""")
_STATEMENTS = (exp.Select, exp.Update, exp.Delete)
_RANGES = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between)
_CASE_FOLDS = (exp.Lower, exp.Upper)


@dataclass(frozen=True)
class Candidate:
    table: str
    keys: tuple[str, ...]  # as SQL


@dataclass
class _Use:
    """How one mention of a table is searched."""

    table: Table
    equal: list[str] = field(default_factory=list)
    joined: list[str] = field(default_factory=list)
    ranged: list[str] = field(default_factory=list)
    ordered: list[str] = field(default_factory=list)
    alone: list[str] = field(default_factory=list)  # under OR, or in min() and max()

    def candidates(self) -> Iterator[Candidate]:
        shapes = [
            self.equal + self.ranged[:1],
            self.equal + self.ordered,
            self.joined + self.equal + self.ranged[:1],
            self.joined + self.equal + self.ordered if self.joined and self.ordered else [],
            *([key, *self.equal] for key in self.joined + self.alone),
        ]
        for keys in filter(None, shapes):
            yield Candidate(self.table.name, tuple(dict.fromkeys(keys))[:_MOST_KEYS])


class Query:
    """Raises sqlglot's errors where it cannot read the SQL."""

    def __init__(self, db: Database, sql: str) -> None:
        self.db = db
        if db.dialect == "sqlite":
            sql = _QUOTED_OR_MARK.sub(lambda found: found[1] or "?", sql)
        self.tree = sqlglot.parse_one(sql, read=db.dialect)
        self.sql = _plannable(self.tree, sql, db.dialect)
        self._uses: dict[int, dict[str, _Use]] = {}
        own = {each.alias.lower() for each in self.tree.find_all(exp.CTE)}
        for node in self.tree.find_all(exp.Table):
            if not node.db and node.name.lower() in own:
                continue
            if table := db.find(self._folded(node.args.get("db")), self._folded(node.this)):
                uses = self._uses.setdefault(id(node.find_ancestor(*_STATEMENTS)), {})
                uses[node.alias_or_name.lower()] = _Use(table)
        self._read_conditions()
        self._read_orders()

    @property
    def tables(self) -> list[Table]:
        return [use.table for uses in self._uses.values() for use in uses.values()]

    def candidates(self) -> list[Candidate]:
        uses = (use for uses in self._uses.values() for use in uses.values())
        found = (each for use in uses if can_be_indexed(use.table) for each in use.candidates())
        return list(dict.fromkeys(found))

    def _folded(self, name: object) -> str:
        if not isinstance(name, exp.Identifier):
            return ""
        return name.name if name.quoted else name.name.lower()

    def _key(self, node: exp.Expr | None) -> tuple[_Use, str] | None:
        """The table and the index key that an operand stands for."""
        node = node.unnest() if isinstance(node, exp.Paren) else node
        if isinstance(node, _CASE_FOLDS) and (inner := self._key(node.this)):
            return inner[0], f"{node.key}({inner[1]})"
        if not isinstance(node, exp.Column):
            return None
        statement = node.find_ancestor(*_STATEMENTS)
        while statement:
            for alias, use in self._uses.get(id(statement), {}).items():
                if node.table.lower() in ("", alias) and (key := self._column(use, node.this)):
                    return use, key
            statement = statement.find_ancestor(*_STATEMENTS)
        return None

    def _column(self, use: _Use, given: exp.Expr) -> str | None:
        names = [column.name for column in use.table.columns]
        name = self._folded(given)
        alike = [name] if name in names else [n for n in names if n.lower() == name.lower()]
        return self.db.quoted(alike[0]) if alike else None

    def _read_conditions(self) -> None:
        for test in self.tree.find_all(exp.EQ, exp.In, exp.Is, *_RANGES):
            clause = test.find_ancestor(exp.Where, exp.Join, exp.Not, exp.Case, *_STATEMENTS)
            if not isinstance(clause, exp.Where | exp.Join) or test.args.get("negate"):
                continue
            sides = [self._key(test.this), self._key(test.args.get("expression"))]
            for use, key in filter(None, sides):
                if isinstance(test.find_ancestor(exp.Or, exp.Where, exp.Join), exp.Or):
                    use.alone.append(key)
                elif isinstance(test, _RANGES):
                    use.ranged.append(key)
                else:
                    (use.joined if all(sides) else use.equal).append(key)
        for join in self.tree.find_all(exp.Join):
            for name in join.args.get("using") or ():
                for use in self._uses.get(id(join.find_ancestor(*_STATEMENTS)), {}).values():
                    if column := self._column(use, name.find(exp.Identifier)):
                        use.joined.append(column)

    def _read_orders(self) -> None:
        for extreme in self.tree.find_all(exp.Min, exp.Max):
            if found := self._key(extreme.this):
                found[0].ordered = found[0].ordered or [found[1]]
        for select in self.tree.find_all(exp.Select):
            clause = select.args.get("group") or select.args.get("order")
            terms = clause.expressions if clause else []
            keys = [self._key(t.this if isinstance(t, exp.Ordered) else t) for t in terms]
            if keys and (first := keys[0]) and all(key and key[0] is first[0] for key in keys):
                # An index is read backwards as well, so only a change of direction counts.
                down = [bool(term.args.get("desc")) for term in terms]
                first[0].ordered = [
                    key[1] + " DESC" * (way != down[0])
                    for key, way in zip(keys, down, strict=True)
                    if key
                ]


def can_be_indexed(table: Table) -> bool:
    return table.kind not in ("view", "virtual table", "foreign table")


def _plannable(tree: exp.Expr, sql: str, dialect: str) -> str:
    """As written, unless it changes rows, or has a driver's marks such as %s for PostgreSQL."""
    is_change = isinstance(tree, exp.Update | exp.Delete)
    tree = _as_select(tree) if isinstance(tree, exp.Update | exp.Delete) else tree.copy()
    marks = list(tree.find_all(exp.Placeholder)) if dialect == "postgres" else []
    for number, mark in enumerate(marks, 1):
        mark.replace(exp.Parameter(this=exp.Literal.number(number)))
    return tree.sql(dialect) if is_change or marks else sql


def _as_select(change: exp.Update | exp.Delete) -> exp.Select:
    """The query by which an UPDATE or a DELETE finds its rows."""
    select = exp.select("*").from_(change.this.copy())
    source = change.args.get("from_")
    for other in [source.this] if source else change.args.get("using") or ():
        select.append("joins", exp.Join(this=other.copy()))
    for clause in ("with_", "where"):
        if part := change.args.get(clause):
            select.set(clause, part.copy())
    return select
