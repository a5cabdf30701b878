"""Search by text, by regex, by syntax pattern, or for a symbol's definition."""

import codecs
import re
from collections.abc import Callable, Iterable
from fnmatch import translate
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import re2  # type: ignore[import-untyped]

from workcrib_codebase.models import Match, Matches, Mode
from workcrib_codebase.quoting import abridged
from workcrib_codebase.remembered import PerFile
from workcrib_codebase.sources import Listing, shown_prefix
from workcrib_codebase.syntax_patterns import SyntaxPattern
from workcrib_core import Call, Paging, UserError
from workcrib_core.errors import shortened
from workcrib_core.secrets import redact
from workcrib_formats.folders import is_binary
from workcrib_formats.source import Source, definitions
from workcrib_formats.textfiles import read_text

MAX_BYTES = 20_000_000
_WIDTH = 200
_UTF16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class Hit(NamedTuple):
    line: int
    column: int = 0
    symbol: str | None = None
    kind: str | None = None


# How many hits a file has, and those hits. An offset stands for one whose line is not yet counted.
Found = tuple[int, Iterable[Hit | int]]
Finder = Callable[[str, bytes], Found]


def _content(path: str) -> bytes | None:
    """A text file as UTF-8 with plain line ends, or None for a binary one."""
    with Path(path).open("rb") as file:
        if is_binary(start := file.read(8000)) and not start.startswith(_UTF16):
            return None
    data = read_text(Path(path), MAX_BYTES).encode()
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _symbols(path: str) -> list[Hit]:
    found = definitions(Source.from_file(Path(path)))
    return [Hit(each.line, 0, each.qualified_name, each.kind) for each in found]


content_of = PerFile(_content, budget=300_000_000)
_symbols_of = PerFile(_symbols)
# The whole file is redacted, since one line of a key looks like nothing.
_lines_of = PerFile(
    lambda path: redact((content_of(path) or b"").decode(errors="replace")).split("\n"), 30_000_000
)


def search(
    call: Call,
    path: Path,
    pattern: str,
    mode: Mode,
    extensions: list[str] | None,
    ignore_case: bool,
    paging: Paging,
) -> Matches:
    listing = Listing.of(call, path)
    if extensions:
        named = re.findall(r"[^\s,{}|*.][^\s,{}|]*", " ".join(extensions).lower())
        endings = tuple(f".{each}" for each in named)
        listing.files = [f for f in listing.files if ("." + f).lower().endswith(endings)]
    files = listing.files if mode in ("text", "regex") else listing.code()
    finder: Finder
    if mode == "syntax":
        finder = partial(_by_syntax, SyntaxPattern(pattern, files))
    elif mode == "symbol":
        finder = _by_symbol(pattern.strip(), ignore_case)
    elif mode == "text" and "\n" not in pattern and (pattern.isascii() or not ignore_case):
        finder = _by_text(pattern, ignore_case)
    else:
        finder = partial(_by_line, _offsets(pattern, mode, ignore_case))

    items: list[Match] = []
    total = matched = searched = 0
    prefix = shown_prefix(call, listing.folder)

    def hits_in(whole: str) -> tuple[bytes | None, Found]:
        data = content_of(whole)
        return data, finder(whole, data) if data else (0, ())

    for file, (data, (count, hits)) in listing.read(hits_in, files):
        searched += data is not None
        if data and count:
            first, room = max(paging.offset - total, 0), paging.limit - len(items)
            for found in islice(hits if first < count else (), first, first + room):
                hit = _hit_at(data, found) if isinstance(found, int) else found
                text = _excerpt(f"{listing.folder}/{file}", hit)
                items.append(Match(file=prefix + file, text=text, **hit._asdict()))
            total, matched = total + count, matched + 1
    return Matches(
        items=items,
        total=total,
        files_matched=matched,
        files_searched=searched,
        not_analyzed=abridged(listing.problems) or None,
        note=None if total else _advice(pattern, mode, searched, ignore_case),
    )


def _advice(pattern: str, mode: Mode, searched: int, ignore_case: bool) -> str | None:
    if not searched:
        return "No file was searched. Check the folder and fileExtensions."
    if mode == "text" and re.search(r"\||\.[*+]|\\[bdsw(.]|^\^", pattern):
        return "The pattern was taken as plain text. For a regex, give mode: regex."
    if mode == "symbol" and re.search(r"[\s(]", pattern.strip()):
        return "A symbol is a name alone, such as `total` or `Cart.total`."
    if mode == "symbol":
        return "Variables and what is local to a function are not symbols. Try mode: text."
    return None if ignore_case or mode == "syntax" else "Case was matched. Try ignoreCase: true."


def _offsets(pattern: str, mode: Mode, ignore_case: bool) -> Callable[[bytes, int], int]:
    """A function that gives the next match from an offset, or -1."""
    wanted = pattern.replace("\r\n", "\n").encode(errors="replace")
    if mode == "text" and not ignore_case:
        return lambda data, start: data.find(wanted, start)
    options = re2.Options()
    options.case_sensitive, options.log_errors = not ignore_case, False
    options.literal, options.never_capture = mode == "text", True
    options.never_nl = mode == "regex" and "\\n" not in pattern
    try:
        regex: Any = re2.compile(wanted if mode == "text" else b"(?m)" + wanted, options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace").replace("(?m)", "")
        raise UserError(
            f"The regex is not valid: {shortened(reason, 200)}. The syntax is RE2's, which has no "
            "lookaround and no backreferences. To find these characters, give mode: text."
        ) from None
    return lambda data, start: found.start() if (found := regex.search(data, start)) else -1


def _by_text(pattern: str, ignore_case: bool) -> Finder:
    """Counts a file's lines in one pass, and finds their offsets only if the page wants them."""
    wanted = (pattern.lower() if ignore_case else pattern).encode(errors="replace")
    to_line_end = re.compile(re.escape(wanted) + b".*()")  # the group spares a copy of each line

    def find(_: str, data: bytes) -> Found:
        data = data.lower() if ignore_case else data
        if (first := data.find(wanted)) < 0:
            return 0, ()
        starts = (match.start() for match in to_line_end.finditer(data, first))
        return len(to_line_end.findall(data, first)), starts

    return find


def _by_line(find: Callable[[bytes, int], int], _: str, data: bytes) -> Found:
    """The offset of the first match on each line."""
    found, start = [], 0
    while start < len(data) and (at := find(data, start)) >= 0:
        if at < len(data) or not data.endswith(b"\n"):
            found.append(at)
        start = data.find(b"\n", at) + 1 or len(data)
    return len(found), found


def _hit_at(data: bytes, at: int) -> Hit:
    return Hit(data.count(b"\n", 0, at) + 1, at - data.rfind(b"\n", 0, at) - 1)


def _by_syntax(pattern: SyntaxPattern, path: str, data: bytes) -> Found:
    hits = [Hit(start.line + 1, start.column) for start in pattern.starts(path, data)]
    return len(hits), hits


def _by_symbol(pattern: str, ignore_case: bool) -> Finder:
    flags = re.IGNORECASE if ignore_case else 0
    name = re.compile(r"(?:.*\.)?" + translate(pattern), flags)
    word = max(re.split(r"[.*?]|\[.*\]", pattern), key=len)
    occurs = _offsets(word, "text", ignore_case)

    def find(path: str, data: bytes) -> Found:
        found = _symbols_of(path) if occurs(data, 0) >= 0 else []
        hits = [hit for hit in found if name.match(hit.symbol or "")]
        return len(hits), hits

    return find


def _excerpt(path: str, hit: Hit) -> str:
    line = "".join(_lines_of(path)[hit.line - 1 : hit.line])
    if len(line.strip()) <= _WIDTH:
        return line.strip()
    column = len(line.encode()[: hit.column].decode(errors="ignore"))
    start = max(min(column - _WIDTH // 4, len(line) - _WIDTH), 0)
    return "…" * bool(start) + shortened(line[start:].strip(), _WIDTH)
