"""Ranks tools for a request in a user's words, by BM25 over what their definitions say."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import log
from statistics import fmean
from typing import Any

from workcrib_cli.vocabulary import english, stem
from workcrib_core import Server, words
from workcrib_core.tools import Tool

MOST_WORDS = 100  # of a request; what follows is pasted material

_WEIGHTS = {"name": 4.0, "description": 1.0, "arguments": 0.4, "server": 0.3}
_SATURATION, _LENGTH_MATTERS = 1.6, 0.4  # BM25's k1 and b
_UNASKED = 0.7  # a question seldom wants a tool that writes


def ranked(query: str, servers: Sequence[Server]) -> list[Tool]:
    """The tools that match at all, best first. A tool's exact name outranks all else."""
    return _index(tuple(servers)).ranked(query)


def _schema_words(schema: dict[str, Any]) -> Iterator[str]:
    yield schema.get("description", "")
    yield from map(str, schema.get("enum", ()))
    for name, inner in schema.get("properties", {}).items():
        yield name
        yield from _schema_words(inner)
    if "items" in schema:
        yield from _schema_words(schema["items"])


def _fields(server: Server, tool: Tool) -> dict[str, str]:
    return {
        "name": tool.name,
        "description": tool.description,
        "arguments": " ".join(_schema_words(tool.arguments.schema)),
        "server": f"{server.name} {server.about}",
    }


class _Index:
    def __init__(self, servers: tuple[Server, ...]) -> None:
        self.tools = {tool.name: tool for each in servers for tool in each.tools.values()}
        texts = {tool.name: _fields(each, tool) for each in servers for tool in each.tools.values()}
        self.spellings = english().spellings | {
            word for fields in texts.values() for word in words.terms(" ".join(fields.values()))
        }
        self.stems = set(map(stem, self.spellings))

        self.counts: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for field, weight in _WEIGHTS.items():
            stems = {name: english().stems(fields[field]) for name, fields in texts.items()}
            usual = fmean([1, *map(len, stems.values())])
            for name, terms in stems.items():
                length = 1 + _LENGTH_MATTERS * (len(terms) / usual - 1)
                for term in terms:
                    self.counts[term][name] += weight / length

    def _scores(self, meaning: dict[str, float]) -> dict[str, float]:
        """A word and its synonyms count as one term, so a rare synonym does not outweigh it."""
        counts: dict[str, float] = defaultdict(float)
        for term, weight in meaning.items():
            for name, count in self.counts.get(term, {}).items():
                counts[name] = max(counts[name], weight * count / (count + _SATURATION))
        # A passing mention, as in a server's blurb, does little to make a word common.
        having = sum(counts.values())
        rarity = log(1 + (len(self.tools) - having + 0.5) / (having + 0.5))
        return {name: rarity * count for name, count in counts.items()}

    def _corrected(self, word: str) -> str:
        # Among short words, one that is a letter away is as likely another word as a slip.
        if not 5 <= len(word) <= 20 or stem(word) in self.stems:
            return word
        near = [each for each in words.one_edit_from(word) & self.spellings if each[0] == word[0]]
        return max(sorted(near), key=len, default=word)

    def ranked(self, query: str) -> list[Tool]:
        said = [self._corrected(word) for word in words.terms(query)[:MOST_WORDS]]
        totals: dict[str, float] = defaultdict(float)
        for meaning in english().meanings(said):
            for name, score in self._scores(meaning).items():
                totals[name] += score
        if english().asks(said):
            totals |= {name: totals[name] * _UNASKED for name in totals if self.tools[name].writes}
        if (name := "-".join(query.lower().replace("_", " ").split())) in self.tools:
            totals[name] = float("inf")
        return [self.tools[name] for name in sorted(totals, key=lambda name: (-totals[name], name))]


_index = lru_cache(maxsize=8)(_Index)
