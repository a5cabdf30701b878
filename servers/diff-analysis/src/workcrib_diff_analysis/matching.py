"""Runs the rules that are written against syntax trees."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from typing import Any

import re2  # type: ignore[import-untyped]
from ast_grep_py import SgNode

from workcrib_diff_analysis import catalog
from workcrib_diff_analysis.catalog import Hit, Rule
from workcrib_diff_analysis.conditions import CONDITIONS
from workcrib_diff_analysis.models import Topic
from workcrib_diff_analysis.subjects import Piece, Subject
from workcrib_diff_analysis.syntax import HOLE, Tree, callee

# A match counts as changed if one of its first lines is.
REACH = 8


@cache
def _hints(language: str) -> tuple[list[Rule], Any]:
    rules = [r for r in catalog.rules().values() if r.language == language and (r.hint or r.call)]
    hints = re2.Set.SearchSet()
    for rule in rules:
        hints.Add(rule.hint or rf"(?:{rule.call})\s*[(<]")
    hints.Compile()
    return rules, hints


def hinted(language: str, text: str, topics: Collection[Topic]) -> list[Rule]:
    """The rules that could fire in a text. Most text has none, and is then never parsed."""
    rules, hints = _hints(language)
    joined = re.sub(r"\n[ \t]*+\.", ".", text).replace("?.", ".")
    found = hints.Match(joined.encode(errors="replace")) or ()
    return [rules[at] for at in sorted(found) if rules[at].topic in topics]


def hits(subject: Subject, piece: Piece, rules: list[Rule]) -> Iterator[Hit]:
    tree = Tree(piece.source.root, subject.family)

    def changed(nodes: list[SgNode]) -> Iterator[tuple[SgNode, tuple[int, int]]]:
        for node in nodes:
            where = node.range()
            span = piece.span(where.start.line, min(where.end.line, where.start.line + REACH))
            if span and subject.first_changed(*span):
                yield node, span

    calls, strings = [], []
    if any(rule.call for rule in rules):
        calls = [(node, span, callee(node)) for node, span in changed(tree.calls)]
    if any(rule.built for rule in rules):
        strings = [(node, span, tree.rendered(node)) for node, span in changed(tree.builders)]
    for rule in rules:
        if rule.call:
            found = [(node, span) for node, span, name in calls if rule.callee.search(name)]
        elif rule.built:
            found = [(n, span) for n, span, text in strings if _is_built(rule.built, text)]
        elif rule.match and not (rule.jsx and subject.language == "typescript"):
            found = list(changed(tree.root.find_all(**rule.match)))
        else:
            continue
        yield from (Hit(rule, *span) for node, span in found if _holds(rule, tree, node))


def _is_built(pattern: str, text: str) -> bool:
    return HOLE in text and bool(re.search(pattern, text[:2000], re.DOTALL))


def _holds(rule: Rule, tree: Tree, node: SgNode) -> bool:
    if rule.arguments:
        given = node.field("arguments")
        if not (given and re.search(rule.arguments, given.text()[:2000], re.DOTALL)):
            return False
    if rule.unless and re.search(rule.unless, node.text()[:2000]):
        return False
    if rule.match and (rule.call or rule.built) and not node.matches(**rule.match):
        return False
    return all(CONDITIONS[name](tree, node) for name in rule.when)
