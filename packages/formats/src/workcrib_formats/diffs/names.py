"""File names in a diff's headers: quoting, prefixes and time stamps."""

import re

from workcrib_formats.diffs.changes import FileDiff

NO_FILE = "/dev/null"

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_QUOTED_PAIR = re.compile(rf'({_QUOTED}) (.+)|([^"]+) ({_QUOTED})')
_ESCAPE = re.compile(rb"\\([0-3][0-7]{2}|.)")
_ESCAPED = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))
# A tab ends the name, but pasting turns tabs into spaces.
_STAMP = re.compile(
    r"\t| (?=\d{4}-\d\d-\d\d \d\d:|\w{3} \w{3} [ \d]\d \d\d:"
    r"|\((?:revision \d+|working copy|nonexistent)\)$)"
)
# How tools date a file that is not there. The epoch is written in the local zone.
_ABSENT = re.compile(
    r"\((?:nonexistent|revision 0)\)"
    r"|(?:1970-01-01|1969-12-31|Thu Jan [ 0]1|Wed Dec 31)"
    r" \d\d:\d\d:00(?:\.0+)?(?: [+-]| 19(?:70|69)|$)"
)


def unquoted(name: str) -> str:
    """A name without the C quoting that git and GNU diff give to unusual ones."""
    if len(name) < 2 or name[0] != '"' or name[-1] != '"':
        return name
    return _ESCAPE.sub(_byte, name[1:-1].encode(errors="replace")).decode(errors="replace")


def _byte(escape: re.Match[bytes]) -> bytes:
    code = escape[1]
    return bytes([int(code, 8) if code[1:] else _ESCAPED.get(code[0], code[0])])


def without_prefixes(old: str, new: str) -> tuple[str, str]:
    """The two names without the first folders, where those only tell the sides apart."""
    if NO_FILE in (old, new):
        name = new.removeprefix("b/") if old == NO_FILE else old.removeprefix("a/")
        return name, name
    (old_top, _, old_rest), (new_top, _, new_rest) = old.partition("/"), new.partition("/")
    is_prefix = (old_top != new_top and old_rest == new_rest) or {old_top, new_top} == {"a", "b"}
    return (old_rest, new_rest) if is_prefix and old_rest and new_rest else (old, new)


def git_pair(names: str) -> tuple[str, str]:
    """The paths of a `diff --git` line, where a space may be in a name or between the two."""
    names = names.rstrip(" ") if names.rstrip(" ").count(" ") == 1 else names
    if pair := _QUOTED_PAIR.fullmatch(names):
        return without_prefixes(unquoted(pair[1] or pair[3]), unquoted(pair[2] or pair[4]))
    # One name twice: as many spaces stand before the dividing one as after it.
    words = names.split(" ")
    if half := len(words) // 2:
        old, new = without_prefixes(" ".join(words[:half]), " ".join(words[half:]))
        if old == new:
            return old, new
    at = names.find(" b/") if " b/" in names else names.find(" ")
    return without_prefixes(names[:at], names[at + 1 :])


def from_headers(minus: str, plus: str) -> FileDiff:
    """The file that a `---` and a `+++` line name."""
    (old, was_absent), (new, is_absent) = _side(minus), _side(plus)
    old, new = without_prefixes(old, new)
    if was_absent:
        return FileDiff(new, new, "added")
    return FileDiff(old, old, "deleted") if is_absent else FileDiff(new, old)


def _side(header: str) -> tuple[str, bool]:
    name, *stamp = _STAMP.split(header[4:], maxsplit=1)
    name = unquoted(name.rstrip(" "))
    return name, name == NO_FILE or bool(stamp and _ABSENT.search(stamp[0]))
