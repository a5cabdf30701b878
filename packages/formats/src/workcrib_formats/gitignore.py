"""The patterns of one .gitignore file, compiled for speed.

Trying each pattern on each path, as pathspec does, costs several times the walk itself. Most
patterns are a name or an ending, and here those are looked up instead.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import groupby

_TOKEN = re.compile(r"\\.|\[[!^]?+\]?+(?:\[:\w+:\]|\\.|[^\]])*+\]|\*+|.", re.DOTALL)
_WILDCARD = re.compile(r"[*?\[\\/]")
_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": r" \t",
    "digit": "0-9",
    "lower": "a-z",
    "space": r"\s",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}

Matcher = Callable[[str, str], bool]


class Rules:
    """Decides on paths that are relative to the folder of the ignore file."""

    def __init__(self, text: str):
        lines = [_trimmed(line) for line in text.split("\n") if not line.startswith("#")]
        # The last pattern that matches decides, so neighbours of one sign can be tried together.
        self._runs: list[tuple[bool, Matcher, Matcher]] = []
        for negated, run in groupby(filter(None, reversed(lines)), lambda line: line[0] == "!"):
            patterns = [line[negated:] for line in run]
            files = _matcher([pattern for pattern in patterns if not pattern.endswith("/")])
            folders = _matcher([pattern.removesuffix("/") for pattern in patterns])
            self._runs.append((not negated, files, folders))

    def ignores(self, path: str, name: str, is_folder: bool) -> bool | None:
        """Whether `path`, which ends in `name`, is ignored. None where no pattern matches."""
        for verdict, files, folders in self._runs:
            if (folders if is_folder else files)(path, name):
                return verdict
        return None


compiled = lru_cache(maxsize=256)(Rules)


def _trimmed(line: str) -> str:
    line = line.removesuffix("\r")
    bare = line.rstrip(" ")
    return bare + " " if bare.endswith("\\") and bare != line else bare


def _matcher(patterns: list[str]) -> Matcher:
    names, endings, name_globs, path_globs = set(), [], [], []
    for pattern in patterns:
        if not _WILDCARD.search(pattern):
            names.add(pattern)
        elif pattern[0] == "*" and not _WILDCARD.search(pattern, 1):
            endings.append(pattern[1:])
        elif "/" in pattern:
            path_globs.append(_path_regex(pattern.removeprefix("/")))
        else:
            name_globs.append(_name_regex(pattern))
    suffixes = tuple(endings)
    by_name = re.compile("|".join(name_globs) or "(?!)").fullmatch
    by_path = re.compile("|".join(path_globs) or "(?!)").fullmatch
    return lambda path, name: bool(
        name in names or name.endswith(suffixes) or by_name(name) or by_path(path + "/")
    )


def _joined(pieces: list[str], gap: str) -> str:
    """`pieces` with any number of `gap` between them, in a form that cannot backtrack far."""
    middle = "".join(f"(?>{gap}*?{piece})" for piece in pieces[1:-1])
    return pieces[0] + middle + (f"{gap}*{pieces[-1]}" if pieces[1:] else "")


def _path_regex(pattern: str) -> str:
    pieces = [""]
    for segment in (pattern + "/*" if pattern.endswith("/**") else pattern).split("/"):
        if segment == "**":
            pieces.append("")
        else:
            pieces[-1] += _name_regex(segment) + "/"
    return _joined(pieces, "(?:[^/]++/)")


def _name_regex(pattern: str) -> str:
    pieces = [""]
    for token in _TOKEN.findall(pattern):
        if token[0] == "*":
            pieces.append("")
        elif token in ("[", "\\"):  # git matches nothing with an unfinished set or escape
            return "(?!)"
        elif token[0] == "[":
            pieces[-1] += _set_regex(token[1:-1])
        else:
            pieces[-1] += "[^/]" if token == "?" else re.escape(token[-1])
    return _joined(pieces, "[^/]")


def _set_regex(body: str) -> str:
    negated = body[0] in "!^"
    members = ""
    for name, low, high in re.findall(r"\[:(\w+):\]|\\?(.)(?:-\\?(.))?", body[negated:]):
        members += _CLASSES.get(name, "") if name else re.escape(low)
        members += f"-{re.escape(high)}" if high > low else ""
    return f"[^/{members}]" if negated else f"(?!/)[{members}]" if members else "(?!)"
