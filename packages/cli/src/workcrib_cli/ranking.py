"""Ranks tools for a request in a user's words: BM25 over their names and descriptions."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from math import log

from workcrib_core import Server
from workcrib_core.tools import Tool
from workcrib_core.words import terms


@cache
def _terms_of(server: Server, name: str) -> Counter[str]:
    tool = server.tools[name]
    arguments = " ".join(tool.arguments.schema["properties"])
    return Counter(terms(f"{name} " * 3 + f"{server.name} {tool.description} {arguments}"))


def ranked(query: str, servers: Sequence[Server]) -> list[Tool]:
    tools = [(tool, _terms_of(each, name)) for each in servers for name, tool in each.tools.items()]
    scores = Counter[str]()
    for word in set(terms(query)):
        having = [(tool, counts[word]) for tool, counts in tools if word in counts]
        for tool, count in having:
            scores[tool.name] += log(len(tools) / len(having)) * count / (count + 1.2)  # type: ignore[assignment]
    found = [tool for tool, _ in tools if tool.name in scores]
    return sorted(found, key=lambda tool: (tool.name != query.strip(), -scores[tool.name]))
