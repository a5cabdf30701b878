"""Each framework's way to write a path, as an OpenAPI template."""

import re

_ANGLED = re.compile(r"<(?:(\w+)(?:\(.*?\))?:)?\s*(\w+)>")
_COLON = re.compile(r"(?<!\\)[:*]([A-Za-z_$][\w$]*)(?:\((?:[^()]|\([^()]*\))*\))?[*+]?")
_OPTIONAL = re.compile(r"\{([^{}]*)\}|([/.-]?:\w+(?:\([^()]*\))?)\?")
_MOST_OPTIONAL = 4


def rooted(path: str) -> str:
    return f"/{path}" if path and not path.startswith("/") else path


def from_angles(path: str) -> str:
    """Flask's and Django's `<int:id>`. FastAPI's `{id:int}` is already right."""
    return _ANGLED.sub(lambda m: f"{{{m[2]}:{m[1]}}}" if m[1] else f"{{{m[2]}}}", path)


def from_colons(path: str, depth: int = 0) -> list[str]:
    """Express's and NestJS's `:id`. An optional part gives a path without it and one with it."""
    if depth < _MOST_OPTIONAL and (part := _OPTIONAL.search(path)):
        before, after = path[: part.start()], path[part.end() :]
        choices = (before + after, before + (part[1] or part[2] or "") + after)
        return [each for choice in choices for each in from_colons(choice, depth + 1)]
    return [rooted(_COLON.sub(r"{\1}", path).replace("\\", ""))]


def from_regex(pattern: str) -> str:
    """A group becomes a parameter, and a part that may be absent is left out."""
    tokens = re.findall(r"\\.|\[(?:\\.|[^\]\\])*\]|\(\?P?<\w+>|\(\?[:=!]|\{[\d,]+\}|.", pattern)
    parts: list[str] = []
    opened: list[int] = []
    unnamed = 0
    for token in tokens:
        if token.startswith("("):
            opened.append(len(parts))
            parts.append(token)
        elif token == ")" and opened:
            start = opened.pop()
            opener, inside = parts[start], "".join(parts[start + 1 :])
            if name := re.search(r"<(\w+)>", opener):
                digits = re.fullmatch(r"(\\d|\[0-9\])(\+|\{[\d,]+\})?", inside)
                inside = f"{{{name[1]}{':int' * bool(digits)}}}"
            elif opener == "(" and not opened and "{" not in inside[:1]:
                inside = f"{{arg{(unnamed := unnamed + 1)}}}"
            parts[start:] = ["" if opener in ("(?=", "(?!") else inside]
        elif token == "?" and parts:
            if not parts[-1].startswith("{"):
                parts.pop()
        elif token not in ("^", "$", r"\Z", r"\A"):
            parts.append(token[1] if token[0] == "\\" and not token[-1].isalnum() else token)
    return "".join(parts)
