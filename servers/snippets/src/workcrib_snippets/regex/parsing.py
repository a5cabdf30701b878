"""Reading a pattern, which its engine has already found valid, into a tree."""

import re
from functools import lru_cache

from workcrib_core.errors import UserError
from workcrib_snippets.regex import charsets, engines
from workcrib_snippets.regex.engines import Source
from workcrib_snippets.regex.tree import (
    UNBOUNDED,
    Anchor,
    AnchorKind,
    Backreference,
    Chars,
    Choice,
    Condition,
    FlagChange,
    Group,
    GroupKind,
    Node,
    Repeat,
    Sequence,
)

DEEPEST = 50

_HEX = "[0-9a-fA-F]"
_JS_ESCAPES = (
    rf"u[dD][89abAB]{_HEX}{{2}}\\u[dD][c-fC-F]{_HEX}{{2}}|u{_HEX}{{4}}|x{_HEX}{{2}}|c[A-Za-z]"
)
# Whatever stands for one character: a class, an escape, or itself.
_ATOMS = {
    "python": r"\[\^?+\]?+(?:\\.|[^\]])*+\]|\\(?:x..|u.{4}|U.{8}|N\{.*?\}|[0-7]{1,3}|.)|.",
    "go": r"\[\^?+\]?+(?:\[:\^?[a-z]+:\]|\\.|[^\]])*+\]"
    r"|\\(?:[xpP]\{.*?\}|x..|[pP].|[0-7]{1,3}|.)|.",
    "javascript": rf"\[(?:\\.|[^\]])*+\]|\\(?:{_JS_ESCAPES}|[0-3][0-7]{{0,2}}|[4-7][0-7]?|.)|.",
    "javascript u": rf"\[(?:\\.|[^\]])*+\]|\\(?:[upP]\{{.*?\}}|{_JS_ESCAPES}|.)|.",
}
_OPENERS: dict[str, GroupKind] = {
    "=": "ahead", "!": "not ahead", "<=": "behind", "<!": "not behind", ">": "atomic"
}  # fmt: skip
_SHORT_REPEATS = {"*": (0, UNBOUNDED), "+": (1, UNBOUNDED), "?": (0, 1)}


@lru_cache(maxsize=8)
def parse(source: Source) -> Node:
    return _Parser(source).choice()


class _Parser:
    def __init__(self, source: Source) -> None:
        self.source, self.pattern, self.dialect = source, source.pattern, source.dialect
        self.flags = set(source.flags)
        self.at = self.groups = self.depth = 0
        self.quoting = False  # between Go's \Q and \E
        self.js_groups = engines.javascript_groups(source.pattern)

    def take(self, token: str) -> re.Match[str] | None:
        if match := re.compile(token, re.DOTALL).match(self.pattern, self.at):
            self.at = match.end()
        return match

    def placed(self, node: Node, start: int) -> Node:
        node.start, node.text = start, self.pattern[start : self.at]
        return node

    def choice(self) -> Node:
        start, items = self.at, [self.sequence()]
        while self.take(r"\|"):
            items.append(self.sequence())
        return self.placed(Choice(items), start) if items[1:] else items[0]

    def skip(self) -> None:
        """Past what matches nothing and means nothing."""
        if self.dialect == "python":
            self.take(
                r"(?:\(\?#[^)]*\)|[ \t-\r]|#[^\n]*)*" if "x" in self.flags else r"(?:\(\?#[^)]*\))*"
            )
        while self.dialect == "go" and self.take(r"\\E" if self.quoting else r"\\Q"):
            self.quoting = not self.quoting

    def sequence(self) -> Node:
        start = self.at
        items: list[Node] = []
        self.skip()
        while self.at < len(self.pattern) and (self.quoting or self.pattern[self.at] not in "|)"):
            begin = self.at
            node = self.placed(self.atom(), begin)
            self.skip()
            if repeat := None if self.quoting else self.repeat(node):
                while isinstance(repeat.body, FlagChange):  # Go repeats what came before it
                    repeat.body = items.pop()
                    begin = repeat.body.start
                node = self.placed(repeat, begin)
                self.skip()
            items.append(node)
        return self.placed(Sequence(items), start)

    def repeat(self, body: Node) -> Repeat | None:
        counts = (
            r"\{(?!\})([0-9]*)(,?)([0-9]*)\}"
            if self.dialect == "python"
            else r"\{([0-9]+)(,?)([0-9]*)\}"
        )
        if not (token := self.take(rf"(?:[*+?]|{counts})([?+]?)")):
            return None
        if token[1] is None:
            least, most = _SHORT_REPEATS[token[0][0]]
        else:
            least = int(token[1] or 0)
            most = min(int(token[3] or UNBOUNDED), UNBOUNDED) if token[2] else least
        lazy = (token[4] == "?") != ("U" in self.flags)
        return Repeat(
            body, least, most, "possessive" if token[4] == "+" else "lazy" if lazy else "greedy"
        )

    def atom(self) -> Node:
        if self.quoting:
            self.at += 1
            return self.chars(re.escape(self.pattern[self.at - 1]), self.pattern[self.at - 1])
        if node := self.anchor() or self.backreference():
            return node
        if self.take(r"\("):
            return self.group()
        start = self.at
        self.take(
            _ATOMS[
                self.dialect
                + " u" * (self.dialect == "javascript" and not self.source.counts_code_units)
            ]
        )
        if "v" in self.flags and self.pattern[start] == "[":
            self.at, depth = start + 1, 1
            while depth and (token := self.take(r"\\.|.")):
                depth += {"[": 1, "]": -1}.get(token[0], 0)
        text = self.pattern[start : self.at]
        if "v" in self.flags and re.search(r"\\q\{|\\p\{(RGI_|Basic_Emoji|Emoji_Keycap)", text):
            raise UserError(f"{text} matches whole strings, which only test-regex supports.")
        plain = (len(text) == 1 and text != ".") or (
            len(text) == 2 and text[0] == "\\" and not text[1].isalnum()
        )
        return self.chars(text, text[-1] if plain else None)

    def chars(self, text: str, literal: str | None) -> Chars:
        flags = "".join(sorted(self.flags & set("asuv")))
        written = 1 << ord(literal) if literal else charsets.of(text, self.dialect, flags)
        folds = "i" in self.flags
        if folds and not (literal and literal.lower() == literal.upper()):
            return Chars(charsets.of(text, self.dialect, f"{flags}i"), written, folds)
        return Chars(written, written, folds)

    def anchor(self) -> Anchor | None:
        python, javascript = self.dialect == "python", self.dialect == "javascript"
        kinds: dict[str, AnchorKind] = {
            "^": "start",
            "$": "end or final newline" if python else "end",
        }
        if "m" in self.flags:
            kinds["^"] = "any line start" if javascript else "line start"
            kinds["$"] = "any line end" if javascript else "line end"
        unicode = python and "a" not in self.flags
        kinds[r"\b"] = "unicode boundary" if unicode else "boundary"
        kinds[r"\B"] = "no unicode boundary" if unicode else "no boundary"
        if not javascript:
            kinds |= {r"\A": "start", r"\Z": "end", r"\z": "end"}
        token = self.take("|".join(map(re.escape, kinds)))
        return token and Anchor(kinds[token[0]])

    def backreference(self) -> Backreference | None:
        start, token = self.at, None
        if self.dialect == "python":
            token = self.take(r"\\(?![0-7]{3})([1-9][0-9]?)") or self.take(r"\(\?P=([^)]+)\)")
        elif self.dialect == "javascript":
            token = self.take(r"\\([1-9][0-9]{0,8})")
            if token and int(token[1]) > len(self.js_groups):
                self.at, token = start, None  # an octal escape
            elif not token and any(self.js_groups):
                token = self.take(r"\\k<([^>]+)>")
        return token and Backreference(_group_key(token[1]), "i" in self.flags)

    def group(self) -> Node:
        before = set(self.flags)
        node: Group | Condition
        if token := self.take(r"\?(<?[=!]|>)"):
            node = Group(_OPENERS[token[1]], Sequence())
        elif token := self.take(r"\?\(([^)]+)\)"):
            node = Condition(_group_key(token[1]), Sequence(), Sequence())
        elif token := self.take(r"\?(([a-zA-Z]*)-?([a-zA-Z]*))([:)])"):
            self.flags = (self.flags | set(token[2])) - set(token[3]) - set("a" * ("u" in token[2]))
            if token[4] == ")":
                return FlagChange(token[1])
            node = Group("plain", Sequence(), flags=token[1])
        else:
            token = self.take(r"\?P?<([^>]+)>")
            self.groups += 1
            node = Group("capture", Sequence(), self.groups, token and token[1])
        self.depth += 1
        if self.depth > DEEPEST:
            raise UserError(f"The pattern nests groups over {DEEPEST} deep. Simplify it.")
        body = self.choice()
        if isinstance(node, Group):
            node.body = body
        else:
            node.yes, node.no = body.items if isinstance(body, Choice) else (body, Sequence())
        self.take(r"\)")
        self.depth -= 1
        self.flags = before
        return node


def _group_key(text: str) -> int | str:
    return int(text) if text.isdigit() else text
