"""The level, time and message of an entry's first line, in each format."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from workcrib_incidents.logs import grammar as g
from workcrib_incidents.logs import templates
from workcrib_incidents.logs.grammar import either, native
from workcrib_incidents.logs.layout import Layout

TEXT = pl.col("text")
_STRING = r'"(?:[^"\\]|\\.)*"'
_LEVEL_KEYS = r"(?i:(?:log[._]?)?level(?:_?name)?|lvl|severity(?:_?text)?|@l|@level)"
_TIME_KEYS = r"(?i:@?time(?:stamp)?|ts|@?t|asctime|date(?:time)?|__realtime_timestamp|\$date)"
_MESSAGE_KEYS = r"(?i:msg|@?message|@mt?|event|log|body|textPayload)"
_ERROR_KEYS = r"(?:err|error|error\.message)"
_LAST_RESORT = {_LEVEL_KEYS: ("s", "PRIORITY")}  # of MongoDB and the journal
_CASED = {case(w): r for w, r in g.RANKS.items() for case in (str.lower, str.upper, str.title)}
_RANKS = pl.Series(_CASED.keys()), pl.Series(_CASED.values(), dtype=pl.Int8)
_SPANNED = TEXT.cast(pl.Binary).bin.slice(pl.col("at"), pl.col("width")).cast(pl.String)
_BLANK = {
    "level": pl.lit(None, pl.Int8),
    "status": pl.lit(None, pl.String),
    "escaped": pl.lit(False),
}
_ADDED = (*_BLANK, "stamp", "shape", "troubled")


class _Format(NamedTuple):
    """Most lines repeat another but for their digits. Such lines have one form, read once."""

    by_form: dict[str, pl.Expr]
    by_line: dict[str, pl.Expr]  # what depends on the digits


def _extract(text: pl.Expr, pattern: str) -> pl.Expr:
    return text.str.extract(native(pattern), 0)


def _rank(word: pl.Expr) -> pl.Expr:
    return word.replace_strict(*_RANKS, default=None)


def unescaped(text: pl.Expr) -> pl.Expr:
    escapes = {r"\\": "\\", r"\n": "\n", r"\r": "", r"\t": "\t", r"\"": '"', r"\/": "/"}
    escapes |= {r"\u003c": "<", r"\u003e": ">", r"\u0026": "&", r"\u001b": "\x1b"}
    return text.str.replace_many(escapes)


def _json(keys: str) -> pl.Expr:
    """The text or number under one of these keys at the top level, or else a text at any depth."""
    flat = either(_STRING, r'[^"{}]')
    nested = flat
    for _ in range(3):
        nested = either(flat, rf"\{{{nested}*\}}")
    value = either(_STRING, r"[\d.]+")
    top = _extract(TEXT, rf'^[^{{]*\{{{nested}*?"{keys}"\s*:\s*{value}')
    anywhere = rf'"{either(keys, *_LAST_RESORT.get(keys, ()))}"\s*:\s*{_STRING}'
    found = top.fill_null(_extract(pl.when(top.is_null()).then(TEXT), anywhere))
    member = _extract(found, rf'"\s*:\s*{value}$')
    return (
        member.str.strip_chars_start('"')
        .str.strip_chars_start(": ")
        .str.strip_prefix('"')
        .str.strip_suffix('"')
    )


def _logfmt(keys: str) -> pl.Expr:
    value = either(_STRING, r'[^\s"]+')
    found = _extract(TEXT, rf'^(?:(?:{_STRING}|[^"])*? )??{keys}={value}')
    pair = _extract(found, rf"(?:^| ){keys}={value}$")
    return pair.str.replace('^[^=]*="?', "").str.strip_suffix('"')


def _structured(value: Callable[[str], pl.Expr]) -> _Format:
    parts = value(_MESSAGE_KEYS), value(_ERROR_KEYS)
    said = pl.concat_str(parts, separator=": ", ignore_nulls=True).replace("", None)
    time = pl.coalesce(value(_TIME_KEYS), _extract(TEXT, f"^{g.CARRIER}"))
    return _Format(
        {
            "message": _extract(unescaped(said.fill_null(TEXT)), r"\S[^\n]*"),
            "escaped": pl.lit(True),
        },
        {
            "level": _rank(value(_LEVEL_KEYS)),
            "stamp": _extract(time, either(g.STAMP, f"^{g.EPOCH}")),
        },
    )


def _web() -> _Format:
    target = _extract(TEXT, r'\] "?[A-Z]+ [^\s?"]+').str.strip_chars_start('] "')
    status = _extract(TEXT, g.WEB).str.tail(3)
    level = status.str.head(1).replace_strict({"4": 4, "5": 5}, default=3, return_dtype=pl.Int8)
    return _Format(
        {"message": templates.of_request(target.fill_null("(none)"))} | _stamp_span(g.STAMP),
        {"level": level, "stamp": _SPANNED, "status": status},
    )


def _text(layout: Layout) -> _Format:
    word = _extract(_extract(TEXT, f"^{layout.to_level}"), "[A-Za-z]+[^A-Za-z]*$")
    by_form = {
        "level": _rank(word.str.strip_chars_end(' \t:|,/)]>"0123456789')),
        "message": TEXT.str.replace(native(layout.header), ""),
    }
    dated = TEXT if layout.timed else _extract(TEXT, rf"^{layout.to_time}\S*")
    by_line = {"stamp": _SPANNED}
    if layout.format == "syslog":
        priority = _extract(TEXT, r"^<\d{1,3}>").str.strip_chars("<>").cast(int)
        by_line["level"] = _rank((priority % 8).cast(str)).fill_null(pl.col("level"))
    return _Format(by_form | _stamp_span(layout.stamp, dated), by_line)


def _stamp_span(stamp: str, text: pl.Expr = TEXT) -> dict[str, pl.Expr]:
    pattern = rf"\b{stamp}"
    return {"at": text.str.find(native(pattern)), "width": _extract(text, pattern).str.len_bytes()}


@lru_cache(maxsize=8)
def _formats(layout: Layout) -> dict[str, _Format]:
    structured = {"json": _structured(_json), "logfmt": _structured(_logfmt)}
    return structured | {"web": _web(), "text": _text(layout)}


def read(firsts: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    """Add level, stamp, shape, troubled, status and escaped. Formats may be mixed in one log.

    Lines with the same number in `form` must differ only in which digits they have.
    """
    left = firsts.select("form", "text").unique("form", keep="first")
    others = left["text"].str.contains(native(either(*g.FORMATS.values()))).any()
    parts = []
    for name, (by_form, by_line) in _formats(layout).items():
        if name == "text":
            some = left
        elif others and (fits := left["text"].str.contains(native(g.FORMATS[name]))).any():
            some, left = left.filter(fits), left.filter(~fits)
        else:
            continue
        message = pl.col("message").fill_null("")
        known = some.lazy().select("form", **_BLANK | by_form)
        known = known.with_columns(shape=templates.shape(message), troubled=_troubled(message))
        lines = firsts.lazy().join(known.drop("message"), on="form", maintain_order="left")
        parts.append(lines.with_columns(**by_line).select(*firsts.columns, *_ADDED))
    whole = pl.concat(parts).with_columns(pl.col("level").fill_null(0)).collect()
    return whole.sort("line") if parts[1:] else whole


def _troubled(message: pl.Expr) -> pl.Expr:
    unlevelled = pl.when(pl.col("level").is_null()).then(message)
    return unlevelled.str.contains(native(g.TROUBLE))


def undockered(lines: pl.Series) -> pl.Series:
    """The lines of Docker's json-file driver, as `docker logs --timestamps` would print them."""
    said = unescaped(_json("log")).str.strip_suffix("\n")
    line = pl.format("{} stdout F {}", _json("time"), said).fill_null(TEXT)
    return lines.to_frame("text").select(line).to_series()
