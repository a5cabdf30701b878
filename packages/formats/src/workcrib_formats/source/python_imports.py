"""Python's imports, from a scan that steps over strings and comments.

They may stand anywhere in a file, and parsing all of it would take ten times as long.
"""

import re
from collections.abc import Iterator

from workcrib_formats.source.records import Import, ImportedName

_STRING = "|".join(
    [rf"{q}{q}{q}(?:[^{q}\\]++|\\[\s\S]|{q}(?!{q}{q}))*+(?:{q}{q}{q})?" for q in "\"'"]
    + [rf"{q}(?:[^{q}\\\n]++|\\[\s\S])*+{q}?" for q in "\"'"]
)
_GAP = r"(?:[ \t]|\\\r?\n)"
_STATEMENT = (
    rf"(?:from\b(?P<origin>(?:(?!\bimport\b)[\w.]|{_GAP})++))?import\b{_GAP}*+"
    r"(?P<names>\((?:[^()#]++|#.*+)*+\)|(?:[^\n;#\\]++|\\\r?\n)++)"
)
# Each branch starts with a fixed character, which lets the engine skip to the next candidate.
_TOKEN = re.compile(
    rf"{_STRING}|#.*"
    rf"|\n(?P<indent>[ \t]*+)(?:{_STATEMENT}|(?P<block>(?:async +)?def\b|class\b"
    r"|(?:el)?if\b(?P<typing> +(?:\w+\.)?TYPE_CHECKING *(?=:|and\b))?|else\b|try\b|with\b|for\b))"
    rf"|:[ \t]*+(?=from\b|import\b)|;[ \t]*+(?=from\b|import\b)"
    r"""|\((?:(?<=\bimport_module\()|(?<=\b__import__\())\s*+["'](?P<dynamic>[\w.]+)["']\s*[,)]"""
)
_INLINE_STATEMENT = re.compile(_STATEMENT)


def imports(text: str) -> Iterator[Import]:
    text = "\n" + text
    last = max(text.rfind("import"), 0)
    line = counted = 0
    # The open blocks that bear on an import: their indentation, and whether each is a function.
    blocks: list[tuple[int, bool]] = []
    for token in _TOKEN.finditer(text):
        start = token.start()
        if start > last + len("import_module"):
            break
        if (first := text[start]) in "\"'#":
            continue
        if token["block"]:
            _close(blocks, len(token["indent"]))
            if token["typing"] or token["block"].endswith("def"):
                blocks.append((len(token["indent"]), not token["typing"]))
            continue
        line, counted = line + text.count("\n", counted, start + 1), start + 1
        if first == "\n":
            _close(blocks, len(token["indent"]))
        elif first == "(":
            _close(blocks, _indent_before(text, start))
        nested = any(is_function for _, is_function in blocks)
        type_only = not all(is_function for _, is_function in blocks)
        if first == "(":
            module = token["dynamic"].lstrip(".")
            level = len(token["dynamic"]) - len(module)
            yield Import(module, line, level=level, kind="dynamic", nested=nested)
        elif statement := token if first == "\n" else _INLINE_STATEMENT.match(text, token.end()):
            yield from _imported(statement, line, type_only, nested)


def _close(blocks: list[tuple[int, bool]], indent: int) -> None:
    while blocks and blocks[-1][0] >= indent:
        blocks.pop()


def _indent_before(text: str, at: int) -> int:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return len(line) - len(line.lstrip())


def _imported(statement: re.Match[str], line: int, type_only: bool, nested: bool) -> list[Import]:
    listing = re.sub(r"#.*|[()\\]", " ", statement["names"])
    words = filter(None, map(str.split, listing.split(",")))
    names = tuple(ImportedName(word[0], word[2] if word[2:] else None) for word in words)
    if statement["origin"] is None:
        return [
            Import(module, line, alias=alias, type_only=type_only, nested=nested)
            for module, alias in names
        ]
    origin = "".join(statement["origin"].replace("\\", "").split())
    module = origin.lstrip(".")
    level = len(origin) - len(module)
    return [Import(module, line, names, level=level, type_only=type_only, nested=nested)]
