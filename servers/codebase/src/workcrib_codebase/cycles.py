"""Cycles in a directed graph."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping

Successors = Mapping[str, Iterable[str]]


def tangles(graph: Successors) -> list[set[str]]:
    """The groups of two or more nodes that all reach each other."""
    backwards: dict[str, list[str]] = {}
    for node, successors in graph.items():
        for successor in successors:
            backwards.setdefault(successor, []).append(node)
    # Kosaraju's two passes.
    seen: set[str] = set()
    order = [node for start in graph for node in _finished(graph, start, seen)]
    seen = set()
    groups = [set(_finished(backwards, start, seen)) for start in reversed(order)]
    return sorted((group for group in groups if len(group) > 1), key=min)


def _finished(graph: Successors, start: str, seen: set[str]) -> Iterator[str]:
    """The unseen nodes that `start` reaches, each after all its successors."""
    stack = [] if start in seen else [(start, iter(graph.get(start, ())))]
    seen.add(start)
    while stack:
        if (node := next((n for n in stack[-1][1] if n not in seen), None)) is None:
            yield stack.pop()[0]
        else:
            seen.add(node)
            stack.append((node, iter(graph.get(node, ()))))


def cycles(graph: Successors, group: set[str], starts: Iterable[str]) -> Iterator[list[str]]:
    """The shortest cycle through each of `starts` that no earlier cycle holds."""
    covered: set[str] = set()
    for start in starts:
        if start not in covered:
            cycle = _shortest(graph, group, start)
            covered.update(cycle)
            yield cycle


def _shortest(graph: Successors, group: set[str], start: str) -> list[str]:
    reached_from: dict[str, str] = {}
    queue = deque([start])
    while start not in reached_from:
        node = queue.popleft()
        for successor in graph[node]:
            if successor in group and successor not in reached_from:
                reached_from[successor] = node
                queue.append(successor)
    path = [reached_from[start]]
    while path[-1] != start:
        path.append(reached_from[path[-1]])
    return path[::-1]
