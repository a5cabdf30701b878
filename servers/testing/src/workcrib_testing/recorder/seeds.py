"""Values to start from: the module's constants, tables, patterns and documented examples."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from types import ModuleType
from typing import Any

_TEXTS = ["", " ", "a", "abc", "Hello World", "hello_world", "A-b c.d", "0", "12", "-3.5", "é😀"]
_TEXTS += ["2024-02-29", "1.2.3", "ada@example.com", "https://example.com/a?b=1", '{"a": 1}']
_TEXTS += ["  one\n\ttwo\n\n    three\n", "The quick brown fox jumps. Over the well-fed dog!"]
_IN_PROSE = re.compile(r"""(?<!\w)(['"`])([^'"`\n]{1,120})\1|(?<![\w.])(-?\d{1,15}(\.\d+)?)\b""")


def constants(tree: ast.AST) -> Iterator[Any]:
    docs = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and id(node) in docs:
            for _, text, number, fraction in _IN_PROSE.findall(str(node.value)):
                yield text or (float(number) if fraction else int(number))
        elif isinstance(node, ast.Constant) and _is_small(node.value):
            yield node.value


def _is_small(value: Any) -> bool:
    return (
        len(value) < 120
        if type(value) is str
        else type(value) in (int, float) and abs(value) < 1e40
    )


def _leaves(value: Any, depth: int = 0) -> Iterator[Any]:
    if type(value) in (list, tuple, set, frozenset, dict) and depth < 3:
        for each in list(value.items() if type(value) is dict else value)[:100]:
            yield from _leaves(each, depth + 1)
    else:
        yield value


class Seeds:
    def __init__(self, module: ModuleType, tree: ast.Module) -> None:
        held = [each for name, each in vars(module).items() if not name.startswith("__")]
        own = [each for each in held if type(each) is type and each.__module__ == module.__name__]
        held += [each for kind in own for name, each in vars(kind).items() if "__" not in name]
        values = [*constants(tree), *(leaf for each in held for leaf in _leaves(each))]
        small = [each for each in values if _is_small(each)]
        self.texts = list(dict.fromkeys([*_TEXTS, *(each for each in small if type(each) is str)]))
        self.numbers = list(dict.fromkeys([0, 1, 100, *(n for n in small if type(n) is not str)]))
        self.patterns = [p for p in values if type(p) is re.Pattern and type(p.pattern) is str]
        for text in self.texts:
            if re.search(r"\\[dws]|\][+*{?]|^\^|\$$|\(.*\|.*\)", text):
                with suppress(re.error, OverflowError):
                    self.patterns.append(re.compile(text))
