"""Drops lines that cannot be trouble, so that a search for errors parses only the rest."""

from collections.abc import Callable

import polars as pl

from workcrib_incidents.logs import grammar as g
from workcrib_incidents.logs import traces
from workcrib_incidents.logs.grammar import either, native

_LOUD = [word for word, rank in g.RANKS.items() if rank >= g.ERROR and word[1:].isalpha()]
# Whatever the parser could take for an error or a trace, and more.
_SUSPECT = either(
    f"(?i:{either(*_LOUD)})",
    g.TROUBLE,
    traces.ESCAPED_FRAME,
    r'\b[EF](?:[ /\]]|\d{4})|[:=] ?"?(?i:[ef])\b|^<\d',
    r'(?i:l|level|name|severity|text|priority|"s)"?\s*[:=]\s*"?(?:[0-3]|[5-9]\d)\b',
    r'(?:"|HTTP/[\d.]+) 5\d\d',
)
# The commonest quiet line, which shows within its first few bytes: a date, numbers, a mild level.
_MILD = either("TRACE", "DEBUG", "INFO", "WARN", "WARNING")
_PLAIN_TEXT = (
    rf"^\[?20\d\d-[01]\d-[0-3]\d[T ]{g.CLOCK}[\d.,:+Z-]*\]?"
    rf"(?: +(?:[-|]|\[main\]|\[[a-z-]+-\d+\]))* +(?:{_MILD} +|\[{_MILD}\] +)[\w\[(-]"
)
_PLAIN_JSON = (
    r'^\{(?:"(?:@?timestamp|time|ts|name|hostname|pid|msg|message)": ?(?:"[^"\\]*"|[\d.]+), ?)*'
    rf'"level": ?(?:"(?:{_MILD}|{_MILD.lower()})"|[1-4]0)[,}}]'
)


def without_quiet(lines: pl.DataFrame, sure: Callable[[pl.Series], pl.Series]) -> pl.DataFrame:
    """The lines that may matter, each marked as to whether it is `sure` to start an entry."""
    if lines["text"].head(1).str.starts_with("{").any():
        escapes = lines["text"].str.contains(r"\n", literal=True)
        plain = lines["text"].str.contains(native(_PLAIN_JSON)) & ~escapes
    else:
        plain = lines["text"].str.contains(native(_PLAIN_TEXT))
    lines = lines.filter(~(plain & plain.shift(-1, fill_value=False)))
    starts = sure(lines["text"])
    quiet = starts & ~lines["text"].str.contains(native(_SUSPECT))
    # A quiet line stays if the next may continue it. So does the last, whose next is not known.
    alone = starts.shift(-1, fill_value=False) | (lines["line"].diff(-1) < -1).fill_null(False)
    kept = lines.with_columns(sure=starts).filter(~(quiet & alone))
    return kept.with_columns(pl.col("text") + "")  # a copy, or these lines would pin their block
