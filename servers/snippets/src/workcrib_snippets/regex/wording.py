"""A pattern's parts, in words."""

from collections.abc import Iterator
from itertools import groupby

from workcrib_core.errors import listed, shortened
from workcrib_snippets.regex import charsets, tree
from workcrib_snippets.regex.models import Part
from workcrib_snippets.regex.tree import Chars, Node

_ANCHORS = {
    "start": "the start of the text",
    "end": "the end of the text",
    "end or final newline": "the end of the text, or before a newline that ends it",
    "line start": "the start of a line",
    "line end": "the end of a line",
    "any line start": "the start of a line",
    "any line end": "the end of a line",
    "boundary": "the edge of a word, of ASCII letters, digits and _",
    "no boundary": "not the edge of a word, of ASCII letters, digits and _",
    "unicode boundary": "the edge of a word",
    "no unicode boundary": "not the edge of a word",
}
_GROUPS = {
    "plain": "a group that captures nothing",
    "atomic": "a group that never gives back what it matched",
    "ahead": "only if this follows",
    "not ahead": "only if this does not follow",
    "behind": "only if this comes before",
    "not behind": "only if this does not come before",
}
_FLAGS = {
    "i": "case is ignored",
    "m": "^ and $ match at each line",
    "s": ". also matches a line break",
    "x": "white space and # comments in the pattern are ignored",
    "a": "classes are ASCII only",
    "u": "Unicode mode",
    "v": "Unicode mode with set operations",
    "g": "every match is found",
    "y": "the match must begin where the search does",
    "d": "groups' positions are kept",
    "U": "greedy and lazy are swapped",
}
_CLASSES = {"d": "a digit", "w": "a letter, a digit or _", "s": "white space"}
_MODES = {"greedy": "", "lazy": ", as few as possible", "possessive": ", never giving any back"}


def flags(letters: str) -> str:
    on, _, off = letters.partition("-")
    return "; ".join(
        [*(_FLAGS[each] for each in on), *(f"no longer: {_FLAGS[each]}" for each in off)]
    )


def parts(node: Node, depth: int = 0) -> Iterator[Part]:
    def part(text: str, meaning: str) -> Part:
        return Part(text=shortened(text, 60), meaning=meaning, depth=depth)

    if isinstance(node, tree.Sequence):
        for literal, run in groupby(node.items, lambda item: bool(_literal(item))):
            items = list(run)
            if literal and items[1:]:
                text = shortened("".join(map(_literal, items)))
                yield part("".join(item.text for item in items), f"the text {text!r}")
            else:
                for item in items:
                    yield from parts(item, depth)
        return
    inner, times = node, ""
    if isinstance(node, tree.Repeat):
        inner, times = node.body, f", {_times(node)}"
    yield part(node.text, _meaning(inner) + times)
    branches = isinstance(inner, tree.Choice | tree.Condition)
    for number, child in enumerate(tree.children(inner), 1):
        own = list(parts(child, depth + 1))
        if branches and sum(each.depth == depth + 1 for each in own) != 1:
            meaning = f"alternative {number}" + ("" if own else ": nothing")
            yield Part(text=shortened(child.text, 60), meaning=meaning, depth=depth + 1)
            own = [each.model_copy(update={"depth": each.depth + 1}) for each in own]
        yield from own


def _literal(node: Node) -> str:
    single = isinstance(node, Chars) and node.as_written.bit_count() == 1
    return chr(node.as_written.bit_length() - 1) if single and isinstance(node, Chars) else ""


def _times(node: tree.Repeat) -> str:
    if node.least == node.most:
        return f"exactly {node.least} times"
    if node.most == tree.UNBOUNDED:
        return f"{node.least} or more times{_MODES[node.mode]}"
    return ("optional" if node.most == 1 else f"{node.least} to {node.most} times") + _MODES[
        node.mode
    ]


def _meaning(node: Node) -> str:
    match node:
        case Chars():
            return _characters(node)
        case tree.Anchor(kind):
            return _ANCHORS[kind]
        case tree.Choice(items):
            return f"one of {len(items)} alternatives, tried in order"
        case tree.Group("capture", _, number, name):
            return f"capturing group {number}" + (f", named {name}" if name else "")
        case tree.Group(kind):
            return _GROUPS[kind] + (f", in which {flags(node.flags)}" if node.flags else "")
        case tree.Backreference(group):
            return f"the same text that group {group} captured"
        case tree.Condition(group):
            return f"the first of these if group {group} took part, or else the second"
    assert isinstance(node, tree.FlagChange)
    return f"from here on: {flags(node.flags)}"


def _characters(node: Chars) -> str:
    written, text = node.as_written, node.text
    if literal := _literal(node):
        return f"the character {literal!r}"
    if written == charsets.EVERYTHING:
        return "any character"
    if text == ".":
        return "any character but a line break"
    if len(text) == 2 and (name := _CLASSES.get(text[1].lower())):
        own = written if text.islower() else charsets.EVERYTHING ^ written
        script = "" if text[1] in "sS" else " (any script)" if own >> 128 else " (ASCII only)"
        return ("" if text.islower() else "any character but ") + name + script
    negated = text.startswith("[^")
    runs = charsets.runs(charsets.EVERYTHING ^ written if negated else written)
    if len(runs) > 12:
        return f"a character of {shortened(text, 60)}, by Unicode's tables"
    names = [
        name
        for first, last in runs
        for name in (
            [f"{chr(first)!r} to {chr(last)!r}"]
            if last - first > 2
            else (repr(chr(c)) for c in range(first, last + 1))
        )
    ]
    return f"{'any character but' if negated else 'one of'} {listed(names, 'or') or 'none'}"
