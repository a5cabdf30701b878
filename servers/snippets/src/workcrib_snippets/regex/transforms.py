"""VS Code's transforms, as in `${TM_FILENAME/(.*)\\..+$/${1:/upcase}/}`."""

import re
from collections.abc import Callable
from itertools import islice

from workcrib_snippets.regex import engines

_FORMAT = re.compile(
    r"\\([$\\/])|\$(\d+)|\$\{(\d+)(?::(?:/(\w+)|\+([^}]*)|\?([^:}]*):([^}]*)|-?([^}]*)))?\}"
)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)


def _pascal(text: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in _words(text))


def _lowered(text: str) -> list[str]:
    return _words(re.sub(r"(?<=[a-z\d])(?=[A-Z])", " ", text).lower())


_CASES: dict[str, Callable[[str], str]] = {
    "upcase": str.upper,
    "downcase": str.lower,
    "capitalize": lambda text: text[:1].upper() + text[1:],
    "pascalcase": _pascal,
    "camelcase": lambda text: _pascal(text)[:1].lower() + _pascal(text)[1:],
    "snakecase": lambda text: "_".join(_lowered(text)),
    "kebabcase": lambda text: "-".join(_lowered(text)),
}


def apply_all(transforms: list[tuple[str, str, str, str]]) -> list[str]:
    return [_applied(*each) for each in transforms]


def _applied(value: str, pattern: str, form: str, flags: str) -> str:
    matches = engines.finder(engines.checked(pattern, "javascript", flags))(value)
    pieces, done = [], 0
    for found in islice(matches, None if "g" in flags else 1):
        pieces += [value[done : found.start], _formatted(form, [found.text, *found.groups])]
        done = found.start + len(found.text)
    if not pieces and any(token[7] or token[8] for token in _FORMAT.finditer(form)):
        return _formatted(form, [])  # with no match, VS Code still takes an else
    return "".join([*pieces, value[done:]])


def _formatted(form: str, groups: list[str | None]) -> str:
    def piece(token: re.Match[str]) -> str:
        escaped, bare, braced, case, present, then, otherwise, absent = token.groups()
        if escaped:
            return escaped
        number = int(bare or braced)
        text = (groups[number] if number < len(groups) else None) or ""
        if case:
            return _CASES.get(case, str)(text)
        if not text:
            return otherwise or absent or ""
        return present or then or text

    return _FORMAT.sub(piece, form)
