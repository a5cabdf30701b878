"""Writing a parsed pattern in another flavour."""

import re
from contextlib import suppress
from dataclasses import replace

from workcrib_core.errors import listed, shortened
from workcrib_snippets.regex import charsets, spelling, tree
from workcrib_snippets.regex.engines import NAMES, Dialect, RejectedError, Source
from workcrib_snippets.regex.parsing import parse
from workcrib_snippets.regex.tree import UNBOUNDED, Backreference, Chars, Group, Node, Repeat

_WORD, _BREAK = r"[\p{L}\p{N}_]", r"\n\r\u2028\u2029"
_EDGE = f"(?<={_WORD})(?!{_WORD})|(?<!{_WORD})(?={_WORD})"
_ODD_CASES = sum(1 << ord(letter) for letter in "\u0130\u0131\u017f\u212a")  # fold to ASCII
_LINE_ANCHORS = {"line start", "line end", "any line start", "any line end"}
_TEXT_ANCHORS = {"start", "end", "end or final newline"}
_PLAIN_TEXT = charsets.span(32, 126) | charsets.span(9, 10)
_DIALECTS = ("python", "javascript", "go")
_ANCHORS = {
    "start": ("^", "^", "^"),
    "end": (r"\Z", "$", "$"),
    "end or final newline": ("$", r"(?=\n?$)", "$"),
    "line start": ("(?m:^)", r"(?<![^\n])", "(?m:^)"),
    "line end": ("(?m:$)", r"(?![^\n])", "(?m:$)"),
    "any line start": (f"(?<![^{_BREAK}])", "", "(?m:^)"),
    "any line end": (f"(?![^{_BREAK}])", "", "(?m:$)"),
    "boundary": (r"(?a:\b)", r"\b", r"\b"),
    "no boundary": (r"(?a:(?!\b))", r"\B", r"\B"),
    "unicode boundary": (r"\b", f"(?:{_EDGE})", r"\b"),
    "no unicode boundary": (r"\B", f"(?!{_EDGE})", r"\B"),
}
_GO_DIFFERS = {
    "final newline": "Python's $ also matches before a newline that ends the text. Go's does not.",
    "any line": r"Go's lines end only at \n. JavaScript's also end at \r, U+2028 and U+2029.",
    "unicode": r"Go's \b and \B take only ASCII letters and digits for word characters.",
}
_OPENERS = {
    "plain": "?:",
    "atomic": "?>",
    "ahead": "?=",
    "not ahead": "?!",
    "behind": "?<=",
    "not behind": "?<!",
}


class Writer:
    """Keeps the meaning. What it cannot keep goes in `lost`, or in `impossible`."""

    def __init__(self, source: Source, target: Dialect) -> None:
        self.source, self.target, self.root = source, target, parse(source)
        self.numbers = tree.numbers(self.root)
        self.lost: list[str] = []
        self.impossible: list[str] = []
        self.written: dict[int, int] = {}  # each group's new number
        self.groups = 0
        self.behind = False
        self.sets = [node for node in tree.walk(self.root) if isinstance(node, Chars)]
        self.folds = False

    def whole(self) -> Source:
        self._choose_folding()
        # A digit must not run on from a backreference's number, which ends in a NUL so far.
        pattern = re.sub(r"\0(?=\d)", "(?:)", self.text(self.root)).replace("\0", "")
        if "y" in self.source.flags:
            pattern = f"^(?:{pattern})"
            self.lost.append("The flag y became ^, which holds only for a search from the start.")
        if self.target != "javascript":
            return Source("(?i)" * self.folds + pattern, self.target)
        wide = (
            self.folds
            or r"\p{" in pattern
            or any(n.characters & charsets.ASTRAL for n in self.sets)
        )
        return Source(
            pattern, self.target, "g" * ("g" in self.source.flags) + "i" * self.folds + "u" * wide
        )

    def _choose_folding(self) -> None:
        """Use the flag i where all of the pattern ignores case. Otherwise cases are spelt out."""
        if not self.sets or not all(node.ignores_case for node in self.sets):
            return
        differing = 0
        for node in self.sets:
            spelt = spelling.of(node.as_written, self.target, node.text)
            differing |= spelling.meaning(spelt, self.target, "i") ^ node.characters
        self.folds = not differing & ~_ODD_CASES
        if self.folds and differing:
            letters = [
                chr(c) for first, last in charsets.runs(differing) for c in range(first, last + 1)
            ]
            named = listed(f"{letter} (U+{ord(letter):04X})" for letter in letters)
            self.lost.append(f"With case ignored, the two flavors differ on {named}.")

    def lacks(self, what: str, node: Node) -> str:
        self.impossible.append(f"{NAMES[self.target]} has no {what}: {shortened(node.text, 60)}.")
        return ""

    def text(self, node: Node) -> str:
        match node:
            case Chars():
                return spelling.of(
                    node.as_written if self.folds else node.characters, self.target, node.text
                )
            case tree.Anchor(kind):
                if self.target == "go":
                    self.lost += [text for words, text in _GO_DIFFERS.items() if words in kind]
                if self.source.dialect == "python" and node.text == r"\B":
                    self.lost.append(r"Before Python 3.14, \B does not match an empty text.")
                return _ANCHORS[kind][_DIALECTS.index(self.target)]
            case tree.Sequence(items):
                return "".join(map(self.text, items))
            case tree.Choice(items):
                return "|".join(map(self.text, items))
            case Group():
                return self._group(node)
            case Repeat(mode="possessive") if self.target != "python":
                return self._atomic(node, Repeat(node.body, node.least, node.most, "greedy"))
            case Repeat():
                body = self.text(node.body)
                bare = isinstance(node.body, Chars | Group) and not body.startswith(
                    ("(?=", "(?!", "(?<=", "(?<!")
                )
                return (body if bare else f"(?:{body})") + _quantifier(node)
            case Backreference():
                return self._backreference(node)
            case tree.Condition():
                return self.lacks("conditional groups", node)
        return ""

    def _group(self, node: Group) -> str:
        if node.kind == "atomic":
            return self._atomic(node, node.body)
        if node.kind in tree.LOOKAROUNDS and self.target == "go":
            self.lacks("lookahead or lookbehind", node)
        opener = _OPENERS.get(node.kind, "")
        if node.number:
            self.written[node.number] = self.groups = self.groups + 1
            if node.name:
                opener = f"?{'' if self.target == 'javascript' else 'P'}<{node.name}>"
        before, self.behind = self.behind, self.behind or node.kind.endswith("behind")
        body = self.text(node.body)
        self.behind = before
        return f"({opener}{body})"

    def _atomic(self, node: Node, body: Node) -> str:
        if self.target == "go" or self.behind:
            return self.lacks("atomic groups or possessive repetition", node)
        self.groups += 1
        name = f"atomic{self.groups}"
        self.lost.append(
            "JavaScript has no atomic matching. A lookahead imitates it, and adds a group, "
            "which shifts the numbers of later ones."
        )
        return rf"(?:(?=(?<{name}>{self.text(body)}))\k<{name}>)"

    def _backreference(self, node: Backreference) -> str:
        if self.target == "go":
            return self.lacks("backreferences", node)
        if self.behind or not (number := self.written.get(self.numbers[node.group])):
            return self.lacks("equal of a backreference in a lookbehind or before its group", node)
        if node.ignores_case != self.folds:
            self.lost.append(
                f"{node.text} no longer {'ignores' if node.ignores_case else 'heeds'} case."
            )
        if isinstance(node.group, str):
            return f"(?P={node.group})" if self.target == "python" else rf"\k<{node.group}>"
        return f"\\{number}\0"  # see `whole`


def _quantifier(node: Repeat) -> str:
    short = {(0, UNBOUNDED): "*", (1, UNBOUNDED): "+", (0, 1): "?"}.get((node.least, node.most))
    most = "" if node.most == node.least else "," if node.most == UNBOUNDED else f",{node.most}"
    return (short or f"{{{node.least}{most}}}") + "?" * (node.mode == "lazy")


class SimpleWriter(Writer):
    """Keeps the spelling wherever it means the same on plain ASCII text."""

    def whole(self) -> Source:
        kinds = {node.kind for node in tree.walk(self.root) if isinstance(node, tree.Anchor)}
        self.lines = bool(kinds & _LINE_ANCHORS) and not kinds & _TEXT_ANCHORS
        result = super().whole()
        if self.target == "javascript":
            return replace(result, flags="".join(sorted(result.flags + "m" * self.lines)))
        return replace(result, pattern="(?m)" * self.lines + result.pattern)

    def _choose_folding(self) -> None:
        self.folds = bool(self.sets) and all(node.ignores_case for node in self.sets)

    def text(self, node: Node) -> str:
        if isinstance(node, tree.Anchor) and (self.lines or node.kind not in _LINE_ANCHORS):
            edge = r"\B" if node.kind.startswith("no") else r"\b"
            return "^" if "start" in node.kind else "$" if "end" in node.kind else edge
        if isinstance(node, Chars) and re.fullmatch(r"\.|\\[dDwWsS]|\[[ -_a-~]+\]", node.text):
            with suppress(RejectedError):
                there = spelling.meaning(node.text, self.target, "i" * self.folds)
                if not (there ^ node.characters) & _PLAIN_TEXT and "[" not in node.text[1:]:
                    return node.text
        return super().text(node)
