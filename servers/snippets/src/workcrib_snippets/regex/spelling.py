"""Writing a set of characters in a flavour, as briefly as it can be."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from workcrib_snippets.regex import charsets
from workcrib_snippets.regex.charsets import EVERYTHING
from workcrib_snippets.regex.engines import Dialect, RejectedError

_CONTROLS = {"\n": r"\n", "\r": r"\r", "\t": r"\t", "\f": r"\f", "\v": r"\v"}
_FEW_RUNS = 40
_PROPERTY = re.compile(r"\\[pP](?:\{\^?(?:\w+=)?(\w+)\}|(\w))")


def meaning(atom: str, dialect: Dialect, flags: str = "") -> int:
    return charsets.of(atom, dialect, flags + "u" * (dialect == "javascript"))


@lru_cache(maxsize=256)
def of(characters: int, dialect: Dialect, original: str) -> str:
    """`original` is how it was first written, whose Unicode properties are worth trying."""
    if characters.bit_count() == 1:
        return _character(characters.bit_length() - 1, dialect, r"\^$.|?*+()[]{}")
    if characters in (0, EVERYTHING):
        return r"[\s\S]" if characters else r"[^\s\S]"
    if characters == meaning(".", dialect):
        return "."
    names = list(_names(dialect, original))
    negated = _members(EVERYTHING ^ characters, dialect, names, original)
    plain = _members(characters, dialect, names, original)
    options = [plain[0] if plain[0] in names and not plain[1:] else f"[{''.join(plain)}]"]
    if negated[0] in names and not negated[1:]:
        options.append(negated[0][:2].swapcase() + negated[0][2:])
    return min([*options, f"[^{''.join(negated)}]"], key=len)


def _names(dialect: Dialect, original: str) -> Iterator[str]:
    yield from (r"\w", r"\d", r"\s")
    if dialect == "python":
        return
    properties = [a or b for a, b in _PROPERTY.findall(original)]
    properties += ["L", "N"] * (r"\w" in original.lower()) + ["Nd"] * (r"\d" in original.lower())
    for name in properties:
        for spelt in (rf"\p{{{name}}}", rf"\p{{Script={name}}}"):
            with suppress(RejectedError):
                meaning(spelt, dialect)
                yield spelt


def _members(characters: int, dialect: Dialect, names: list[str], original: str) -> list[str]:
    """What goes between the brackets."""
    left, chosen = characters, []
    # Unicode's tables grow, so they are compared on the characters that every engine knows.
    tabled = bool(_PROPERTY.search(original)) or charsets.count_runs(characters) > _FEW_RUNS
    cared_for = charsets.known() if tabled else EVERYTHING
    for name in sorted(names, key=lambda name: not name.startswith(r"\p")):
        if tabled or name == r"\s" or (dialect != "python" and not name.startswith(r"\p")):
            named = meaning(name, dialect) & cared_for
            if (named & left).bit_count() > 2 and not named & ~characters:
                chosen.append(name)
                left &= ~meaning(name, dialect)
    if tabled and chosen and not re.search(r"[^ -~]|\\[uUxN]", original):
        left &= cared_for
    special = "\\]^-[" + "&~|" * (dialect == "python")
    for first, last in charsets.runs(left):
        ends = [_character(code, dialect, special) for code in dict.fromkeys((first, last))]
        chosen.append(("-" if last - first > 1 else "").join(ends))
    return chosen or [""]


def _character(code: int, dialect: Dialect, special: str) -> str:
    character = chr(code)
    if character in special or (character == "/" and dialect == "javascript"):
        return f"\\{character}"
    if character in _CONTROLS:
        return _CONTROLS[character]
    if (
        character.isprintable()
        and (character.isascii() or character.isalnum())
        and character != "`"
    ):
        return character
    if code < 0x100:
        return rf"\x{code:02x}"
    if dialect == "go":
        return rf"\x{{{code:x}}}"
    if code < 0x10000:
        return rf"\u{code:04x}"
    return rf"\U{code:08x}" if dialect == "python" else rf"\u{{{code:x}}}"
