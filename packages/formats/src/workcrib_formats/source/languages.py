"""The supported languages, by file name and by what people call them."""

from pathlib import PurePath
from typing import Literal

from workcrib_core.errors import UserError, listed, shortened

# As ast-grep names them. Its JavaScript includes JSX.
Language = Literal["python", "javascript", "typescript", "tsx", "go", "java"]

EXTENSIONS: dict[str, Language] = {
    **dict.fromkeys(["py", "pyi", "pyw"], "python"),
    **dict.fromkeys(["js", "jsx", "mjs", "cjs"], "javascript"),
    **dict.fromkeys(["ts", "mts", "cts"], "typescript"),
    "tsx": "tsx",
    "go": "go",
    "java": "java",
}
_WORDS: dict[str, Language] = {
    **EXTENSIONS,
    **dict.fromkeys(["python", "python3", "py3"], "python"),
    **dict.fromkeys(["javascript", "javascriptreact", "node", "nodejs", "node.js"], "javascript"),
    "typescript": "typescript",
    "typescriptreact": "tsx",
    "golang": "go",
}
SUPPORTED = listed(dict.fromkeys(EXTENSIONS.values()))


def language_of(path: str | PurePath) -> Language | None:
    """The language of a file by its name, or None if it is not a supported one."""
    _, dot, extension = str(path).rpartition(".")
    return EXTENSIONS.get(extension.lower()) if dot else None


def language_named(word: str) -> Language:
    """The language that a user means by a word such as `py`, `TypeScript` or `golang`."""
    if language := _WORDS.get(word.lower().replace(" ", "").lstrip(".")):
        return language
    raise UserError(f"The language `{shortened(word)}` is not supported. Use one of {SUPPORTED}.")
