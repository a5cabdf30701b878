"""A backtracking matcher that counts its steps, so that a verdict does not depend on the clock."""

import re
import sys
from collections.abc import Callable

from workcrib_snippets.regex import tree
from workcrib_snippets.regex.engines import Source
from workcrib_snippets.regex.parsing import parse
from workcrib_snippets.regex.tree import Node

Captures = dict[int, tuple[int, int]]  # the whole match is group 0
Step = Callable[[int, Captures], Captures | None]  # matches the rest of the pattern from a place

_ANCHORS = {
    "start": r"\A",
    "end": r"\Z",
    "end or final newline": "$",
    "line start": "(?m)^",
    "line end": "(?m)$",
    "any line start": r"(?<![^\n\r\u2028\u2029])",
    "any line end": r"(?![^\n\r\u2028\u2029])",
    "boundary": r"(?a)\b",
    "no boundary": r"(?a)(?!\b)",
    "unicode boundary": r"\b",
    "no unicode boundary": r"(?!\b)",
}


class TooSlowError(Exception):
    """The steps ran out."""


def _ended(at: int, captures: Captures) -> Captures:
    return captures | {0: (0, at)}


class Stepper:
    def __init__(self, source: Source) -> None:
        self.source, root = source, parse(source)
        self.numbers = tree.numbers(root)
        self.text, self.steps, self.budget = "", 0, 0
        self.first = self.compiled(root, _ended)

    def search(self, text: str, budget: int, start: int = 0) -> Captures | None:
        self.text, self.steps, self.budget = text, 0, budget
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(200_000)  # each character that is matched deepens the stack
        try:
            for at in range(start, start + 1 if "y" in self.source.flags else len(text) + 1):
                if found := self.first(at, {}):
                    return found | {0: (at, found[0][1])}
        except RecursionError:
            raise TooSlowError from None
        finally:
            sys.setrecursionlimit(limit)
        return None

    def count(self) -> None:
        self.steps += 1
        if self.steps > self.budget:
            raise TooSlowError

    def compiled(self, node: Node, then: Step) -> Step:
        match node:
            case tree.Chars(characters):
                return self._character(characters, then)
            case tree.Anchor(kind):
                holds = re.compile(_ANCHORS[kind]).match
                return lambda at, captures: then(at, captures) if holds(self.text, at) else None
            case tree.Sequence(items):
                for item in reversed(items):
                    then = self.compiled(item, then)
            case tree.Choice(items):
                merges = self.source.dialect == "python" and _becomes_a_class(node)
                if merges and (union := tree.one_character(node)) is not None:
                    return self._character(union, then)
                return self._choice([self.compiled(item, then) for item in items])
            case tree.Group():
                return self._group(node, then)
            case tree.Repeat(mode="possessive"):
                return _once(self._repeat(node, _ended), then)
            case tree.Repeat():
                return self._repeat(node, then)
            case tree.Backreference():
                return self._backreference(node, then)
            case tree.Condition(group, yes, no):
                number, branches = (
                    self.numbers[group],
                    (self.compiled(no, then), self.compiled(yes, then)),
                )
                return lambda at, captures: branches[number in captures](at, captures)
        return then

    def _character(self, characters: int, then: Step) -> Step:
        seen: dict[str, int] = {"": 0}

        def step(at: int, captures: Captures) -> Captures | None:
            self.count()
            if (character := self.text[at : at + 1]) not in seen:
                seen[character] = characters >> ord(character) & 1
            return then(at + 1, captures) if seen[character] else None

        return step

    def _choice(self, branches: list[Step]) -> Step:
        def step(at: int, captures: Captures) -> Captures | None:
            self.count()
            for branch in branches:
                if found := branch(at, captures):
                    return found
            return None

        return step

    def _repeat(self, node: tree.Repeat, then: Step) -> Step:
        key = -id(node)  # its round and where that began travel with the captures

        def step(at: int, captures: Captures, rounds: int = 0) -> Captures | None:
            self.count()
            may_stop = rounds >= node.least
            if may_stop and node.mode == "lazy" and (found := then(at, captures)):
                return found
            if rounds < node.most and (found := body(at, captures | {key: (rounds + 1, at)})):
                return found
            return then(at, captures) if may_stop and node.mode != "lazy" else None

        def again(at: int, captures: Captures) -> Captures | None:
            rounds, began = captures[key]
            if at == began and rounds > node.least:  # an empty round ends the loop
                return None if self.source.dialect == "javascript" else then(at, captures)
            return step(at, captures, rounds)

        body = self.compiled(node.body, again)
        return step

    def _group(self, node: tree.Group, then: Step) -> Step:
        if node.kind == "plain":
            return self.compiled(node.body, then)
        if node.kind == "atomic":
            return _once(self.compiled(node.body, _ended), then)
        key, behind = -id(node), node.kind.endswith("behind")
        if number := node.number:
            inside = self.compiled(node.body, lambda at, c: then(at, c | {number: (c[key][0], at)}))
            return lambda at, captures: inside(at, captures | {key: (at, at)})
        body = self.compiled(node.body, lambda at, c: None if behind and at != c[key][0] else c)
        least, most = tree.width(node.body) if behind else (0, 0)

        def step(at: int, captures: Captures) -> Captures | None:
            found = None
            for start in range(at - least, max(at - most, 0) - 1, -1):
                if found := body(start, captures | {key: (at, at)}):
                    break
            passes = bool(found) != node.kind.startswith("not")
            return then(at, found or captures) if passes else None

        return step

    def _backreference(self, node: tree.Backreference, then: Step) -> Step:
        number = self.numbers[node.group]
        fold = str.lower if node.ignores_case else str

        def step(at: int, captures: Captures) -> Captures | None:
            self.count()
            if number not in captures:
                return then(at, captures) if self.source.dialect == "javascript" else None
            held = self.text[slice(*captures[number])]
            same = fold(self.text[at : at + len(held)]) == fold(held)
            return then(at + len(held), captures) if same else None

        return step


def _once(body: Step, then: Step) -> Step:
    return lambda at, captures: (found := body(at, captures)) and then(found[0][1], found)


def _becomes_a_class(choice: tree.Choice) -> bool:
    """Python joins a choice of characters, unless one is negated or a dot, or all are the same."""
    texts = {item.text for item in choice.items}
    return len(texts) > 1 and not any(text == "." or "[^" in text for text in texts)
