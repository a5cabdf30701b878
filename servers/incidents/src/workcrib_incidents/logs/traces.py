"""Stack traces: which lines are part of one, and what it says was raised, and where."""

import re
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from workcrib_incidents.logs.grammar import CARRIER, either, native

_NAME = r"[A-Za-z_][\w.$\\]*"
_RAISED = r"(?:[A-Za-z_][\w.$\\]*)?(?:Error|Exception|Throwable)"
_AT = r"[ \t]*at (?:[^\n]*\([^\n]*\)(?: in [^\n]*:line \d+)?|(?:async )?\S+:\d+)"
_GO_FILE = r"[ \t]+\S+\.(?:go|s):\d+"
_CHAINED = "(?:During handling of the above|The above exception was the direct)"
_OPENING = r"Traceback \(most recent call last\)"
CRASH = r'(?:panic: |fatal error: |Exception in thread "|thread .* panicked at |Segmentation f)'
_CLOSING = r"(?:\s*\.\.\. \d+ |[\]}]+$|exit status \d|Node\.js v\d)"
_SURE_PART = either(
    r'\s*(?:File "|Caused by: |Suppressed: |\[cause\])|#\d+ |\[stacktrace\]',
    r"goroutine \d+ |created by |\[signal ",
    *(_AT, _GO_FILE, _CLOSING, _CHAINED),
)
_LOOSE_PART = r"(?:\s*$|\s\s|\t)"
_DOUBTFUL = either(_OPENING, rf"{_RAISED}(?: \[\w+\])?(?::|$)", rf"{_NAME}\.[A-Z]\w*(?::|$)")
_GO_CALL = r"(?:[\w./-]+\.\S+|panic)\(.*\)$"
# Every line that `continues` could take for part of a trace, but for Python's oddly named errors.
MAYBE_PART = rf"^(?:{CARRIER}?{either(_SURE_PART, _LOOSE_PART, _DOUBTFUL, _GO_CALL)})"

_FRAMES = either(
    r'File "[^"\n]+", line \d+(?:, in [^\s"]+)?',
    rf"^{_AT}",
    rf"^\S[^\n]*\n{_GO_FILE}",
    r"^#\d+ \S+\(\d+\)",
)
_MARKS = "(?m)" + either(
    _FRAMES,
    r"^(?:panic|fatal error): [^\n]*",
    rf"^(?:Caused by: |\s*\[cause\]: | +\| )?{_NAME}(?: \[\w+\])?(?::|$)",
    rf"\b{_RAISED}\b",
)
ESCAPED_FRAME = r'\\n(?:\\t| )*(?:at |File \\"|#\d|\S+\.go:\d)'
_LIBRARY = re.compile(
    r"site-packages|dist-packages|/lib(?:64)?/python|<frozen|node_modules|\bnode:|\(internal/"
    r"|/vendor/|/pkg/mod/|/go/src/(?![\w-]+\.)|<anonymous>\)|^panic |^(?:[\w.]+/)?(?:javax?|jdk|sun"
    r"|jakarta|kotlinx?|scala|runtime|System|Microsoft|Npgsql|Newtonsoft|okhttp3|okio|feign|reactor"
    r"|org\.(?:springframework|hibernate|postgresql|mariadb|jooq|eclipse\.jetty|glassfish|jboss)"
    r"|org\.apache\.(?:catalina|tomcat|coyote|commons|http|hc|ibatis)|io\.(?:netty|grpc|lettuce)"
    r"|com\.(?:sun|zaxxer|mysql|mongodb|fasterxml|amazonaws|google\.(?:common|gson|protobuf))"
    r"|redis\.clients|software\.amazon|oracle\.jdbc)[./]"
)


class Trace(NamedTuple):
    exception: str | None
    cause: str | None  # the first exception of a chain
    frame: str  # the innermost that is not a library's

    @property
    def identity(self) -> str:
        """What two traces of one fault share. Line numbers are left out: a release moves them."""
        return f"{self.exception} {self.cause} {re.sub(r':(?:line )?[0-9]+', '', self.frame)}"


def body(text: pl.Expr) -> pl.Expr:
    """A line as the program wrote it. Syslog spells a tab #011."""
    return text.str.replace(native(f"^{CARRIER}"), "").str.replace("^#011", "\t")


def continues(text: pl.Expr, bodies: pl.Expr) -> pl.Expr:
    """Whether each of a run of lines belongs with the line before it, as part of a trace."""

    def is_(pattern: str) -> pl.Expr:
        return bodies.str.contains(native(f"^(?:{pattern})"))

    foreign = is_(either(_AT, _GO_FILE, _CLOSING))
    indented = is_(r"\s")
    in_python = (is_(r'\s|File "') & ~foreign).shift(1)  # whose exception follows its frames
    after_trace = (foreign | (is_(_DOUBTFUL) & indented.shift(1))).shift(1).fill_null(False)
    # Where a collector has stamped every line, only a trace nearby makes indentation mean anything.
    telling = is_(either(_SURE_PART, _OPENING))
    nearby = telling.shift(1) | telling.shift(-1) | (telling.shift(2) & indented.shift(1))
    return (
        is_(_SURE_PART)
        | text.str.contains(native(r"^(?:\s*$|\t|\s\s)"))
        | (is_(_LOOSE_PART) & nearby)
        | is_(_GO_FILE).shift(-1)
        | (is_(_DOUBTFUL) & in_python)
        | (is_(_OPENING) & ~after_trace)
        | (is_(_DOUBTFUL) & is_(_AT).shift(-1) & ~after_trace)
    ).fill_null(False)


def marks(text: pl.Expr) -> pl.Expr:
    """An entry's frames and names of exceptions, without the messages, which vary."""
    found = text.str.extract_all(native(_MARKS)).list.join("\n")
    return found.str.replace_all(native(r"0x[0-9a-f]+\??"), "")


@lru_cache(maxsize=256)
def trace_of(found: str) -> Trace | None:
    """What the `marks` of an entry say, or None if they hold no frame."""
    lines = found.split("\n")
    frames = {n: frame for n in range(len(lines)) if (frame := _frame(lines, n))}
    if not frames:
        return None
    names = {n: name for n, line in enumerate(lines) if n not in frames and (name := _name(line))}
    first, last = min(frames), max(frames)
    cause = None
    if lines[first].startswith("File "):
        # Python prints the oldest exception first, each after its frames, the innermost last.
        raised = [names[n + 1] for n in frames if n + 1 in names]
        exception = raised[-1] if raised else None
        cause = raised[0] if raised[1:] else None
        begins = max((n for n in names if n < last and n - 1 in frames), default=0)
        inward = [frames[n] for n in reversed(frames) if n > begins] or [frames[first]]
    else:
        before = [line for line in lines[:first] if re.match("panic: |fatal error: ", line)]
        before = before or _likeliest([lines[n] for n in names if n < first])
        exception = _name(before[0]) if before else None
        causes = [names[n] for n in names if re.match(r"Caused by|\s*\[cause", lines[n])]
        cause = causes[-1] if causes else None
        inward = list(frames.values())
    own = next((frame for frame in inward if not _LIBRARY.search(frame)), inward[0])
    return Trace(exception, cause, own)


def _likeliest(lines: list[str]) -> list[str]:
    """Lines that name an exception. One that opens a line beats one within a message."""
    named = [line for line in lines if re.search(r"Error|Exception|Throwable|\.[A-Z]", line)]
    return [line for line in named if line.endswith(":")] or named[::-1]


def _name(line: str) -> str | None:
    if re.match("panic: |fatal error: ", line):
        return re.sub(r"\w*\d\w*", "<*>", line.removesuffix(" [recovered]"))[:200]
    name = re.fullmatch(rf"(?:Caused by: |\s*\[cause\]: | +\| )?({_NAME})(?: \[\w+\])?:?", line)
    return name[1].replace("\\\\", "\\") if name else None


def _frame(lines: list[str], n: int) -> str | None:
    line = lines[n][:500]
    if python := re.match(r'File "(.+)", line (\d+)(?:, in (.+))?', line):
        return f"{python[3] or '?'} ({python[1]}:{python[2]})"
    if re.match(_AT, line):
        return line.strip().removeprefix("at ").removeprefix("async ")
    if n and re.match(_GO_FILE, line):
        call = re.sub(r"\([^()]*\)$", "", lines[n - 1][:500])
        return f"{call} ({line.strip()})"
    php = re.match(r"#\d+ (\S+)\((\d+)\)", line)
    return f"{php[1]}:{php[2]}" if php else None
