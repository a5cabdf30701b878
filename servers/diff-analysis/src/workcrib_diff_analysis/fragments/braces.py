"""Completes a hunk of JavaScript, TypeScript, Go or Java: its comments, strings and brackets."""

import re

from workcrib_diff_analysis.subjects import Block

_TOKEN = re.compile(
    r'//[^\n]*|(?P<long>/\*|`|""")'
    r"""|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|[][(){}]"""
    r"|(?<=[(=,] |.[(=,])/(?:\\.|\[[^]\n]*+\]|[^/\\\n])++/"
)
_ENDS = {"/*": "*/", "`": "`", '"""': '"""'}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_LITERALS = {"javascript": "_ = {", "go": "_ = T{", "java": "Object[] _v = {"}
_FIELD = re.compile(r"""\s*(?:[\w$]+|"[^"\n]*"|'[^'\n]*'): [^\n]*[,{[]\s*(?:\n|\Z)""")
_METHOD = re.compile(
    r"\s*(?:(?:async|static|public|private|protected|get|set) )*"
    r"(?!(?:if|for|while|switch|catch|function)\b)#?[\w$]+ ?\([^()\n]*\)(?:: [^\n]*)? \{"
)


def completed(block: Block, language: str) -> list[tuple[int, str]]:
    text = block.text
    inside = _open_at_start(text) if block.start > 1 else ""
    before, after = _brackets(inside + text, language)
    if not before and language != "java" and _FIELD.match(text):
        before, after = _LITERALS[language], after + "}"
    elif not before and language == "javascript" and _METHOD.match(text):
        before, after = "class _ {", after + "}"
    return [(0, before + inside), *enumerate(block.lines, block.start), (0, after)]


def _open_at_start(text: str) -> str:
    """The mark of the comment or long string that the hunk seems to begin in."""
    if re.match(r"\s*\*(?:\s|/|\Z)", text) or re.match(r"(?s)(?:(?!/\*).)*?(?<!\S)\*/", text):
        return "/*"
    first = next((token for token in _TOKEN.finditer(text) if token["long"]), None)
    if first and first[0] != "/*":
        before, after = text[: first.start()], text[first.end() :]
        opens = re.search(r"(?:[=(,:+]\s*|\breturn |\b(?:sql|html|css|gql))\Z", before[-200:])
        if re.match(r"[;,)]|\n|\Z", after) and not opens:
            return first[0]
    return ""


def _brackets(text: str, language: str) -> tuple[str, str]:
    """What must stand before and after the text for its brackets to pair."""
    before, unclosed, at = "", [], 0
    while token := _TOKEN.search(text, at):
        mark, at = token[0], token.end()
        if mark in _ENDS:
            if (end := text.find(_ENDS[mark], at)) < 0:
                unclosed.append(_ENDS[mark])
                break
            at = end + len(_ENDS[mark])
        elif mark in _CLOSERS:
            unclosed.append(_CLOSERS[mark])
        elif mark in (")", "]", "}") and unclosed:
            unclosed.pop()
        elif mark == "}":
            before = _block_opener(text, at, language, is_first=not before) + before
        elif mark in (")", "]"):
            before = ("_f(" if mark == ")" else "_v[" if language != "javascript" else "[") + before
    # A block that the hunk cuts off must not look empty.
    filler = "_f();" if unclosed[-1:] == ["}"] and text.rstrip().endswith("{") else ""
    return before, filler + "".join(reversed(unclosed))


def _block_opener(text: str, end: int, language: str, is_first: bool) -> str:
    following = text[end : end + 40].lstrip()
    if text[max(end - 200, 0) : end - 1].rstrip().endswith(",") or (
        is_first and _FIELD.match(text)
    ):
        return _LITERALS[language]
    if following.startswith(("catch", "finally")):
        return "try { _f();"
    if following.startswith((")", ",")):
        return "func() {" if language == "go" else "() -> {" if language == "java" else "() => {"
    return "if (_v) { _f();"
