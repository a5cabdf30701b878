"""The level, time and message of an entry's first line, in each format."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from workcrib_incidents.logs import grammar as g
from workcrib_incidents.logs import members, templates
from workcrib_incidents.logs.grammar import TEXT, either, matched, native
from workcrib_incidents.logs.layout import Layout
from workcrib_incidents.logs.members import Member

_LEVEL_KEYS = r"(?i:(?:log[._]?)?level(?:_?name)?|lvl|severity(?:_?text)?|@l|@level)"
_ODD_LEVEL_KEYS = "s|PRIORITY"  # of MongoDB and the journal
_TIME_KEYS = r"(?i:@?time(?:stamp)?|ts|@?t|asctime|datetime|__realtime_timestamp|\$date)"
_MESSAGE_KEYS = r"(?i:msg|@?message|@mt?|event|log|body|textPayload)"
_ERROR_KEYS = r"(?:err|error|error\.message)"
_CASED = {case(w): r for w, r in g.RANKS.items() for case in (str.lower, str.upper, str.title)}
_RANKS = pl.Series(_CASED.keys()), pl.Series(_CASED.values(), dtype=pl.Int8)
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


def _span(name: str, within: Member, pattern: str) -> dict[str, pl.Expr]:
    """Where a pattern stands in a value, which is the same place in every line of a form."""
    start = within.line.str.len_bytes() - within.value.str.len_bytes()
    return {
        f"{name}_at": start + within.value.str.find(native(pattern)),
        f"{name}_width": matched(within.value, pattern).str.len_bytes(),
    }


def _spanned(name: str) -> pl.Expr:
    span = pl.col(f"{name}_at"), pl.col(f"{name}_width")
    return TEXT.cast(pl.Binary).bin.slice(*span).cast(pl.String)


def _rank(word: pl.Expr) -> pl.Expr:
    return word.replace_strict(*_RANKS, default=None)


def _structured(member: Callable[[str], Member], level: Member) -> _Format:
    parts = member(_MESSAGE_KEYS).text, member(_ERROR_KEYS).text
    said = pl.concat_str(parts, separator=": ", ignore_nulls=True).replace("", None)
    carrier = matched(TEXT, f"^{g.CARRIER}")
    time = Member(*(each.fill_null(carrier) for each in member(_TIME_KEYS)))
    return _Format(
        {"message": matched(said.fill_null(TEXT), r"\S[^\n]*"), "escaped": pl.lit(True)}
        | _span("stamp", time, rf"\b{either(g.STAMP, g.EPOCH)}")
        | _span("level", level, r"\w+"),
        {"stamp": _spanned("stamp"), "level": _rank(_spanned("level"))},
    )


def _web() -> _Format:
    target = matched(TEXT, r'\] "?[A-Z]+ [^\s?"]+').str.strip_chars_start('] "')
    request = matched(TEXT, g.WEB)
    status = _spanned("status")
    level = status.str.head(1).replace_strict({"4": 4, "5": 5}, default=3, return_dtype=pl.Int8)
    return _Format(
        {"message": templates.of_request(target.fill_null("(none)"))}
        | _span("stamp", Member(request, request), rf"\b{g.STAMP}")
        | _span("status", Member(request, request), r"\d{3}$"),
        {"stamp": _spanned("stamp"), "status": status, "level": level},
    )


def _text(layout: Layout) -> _Format:
    word = matched(matched(TEXT, f"^{layout.to_level}"), "[A-Za-z]+[^A-Za-z]*$")
    by_form = {
        "level": _rank(word.str.strip_chars_end(' \t:|,/)]>"0123456789')),
        "message": TEXT.str.replace(native(layout.header), ""),
    }
    dated = TEXT if layout.timed else matched(TEXT, rf"^{layout.to_time}\S*")
    by_line = {"stamp": _spanned("stamp")}
    if layout.format == "syslog":
        priority = matched(TEXT, r"^<\d{1,3}>").str.strip_chars("<>").cast(int)
        by_line["level"] = _rank((priority % 8).cast(str)).fill_null(pl.col("level"))
    return _Format(by_form | _span("stamp", Member(dated, dated), rf"\b{layout.stamp}"), by_line)


@lru_cache(maxsize=8)
def _formats(layout: Layout) -> dict[str, _Format]:
    return {
        "json": _structured(members.of_json, members.of_json(_LEVEL_KEYS, _ODD_LEVEL_KEYS)),
        "logfmt": _structured(members.of_logfmt, members.of_logfmt(_LEVEL_KEYS)),
        "web": _web(),
        "text": _text(layout),
    }


def read(firsts: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    """Add level, stamp, shape, troubled, status and escaped. Formats may be mixed in one log.

    Lines with the same number in `form` must differ only in which digits they have.
    """
    left = firsts.select("form", "text").unique("form", keep="first")
    others = left["text"].str.contains(native(either(*g.FORMATS.values()))).any()
    parts: list[pl.LazyFrame] = []
    for name, (by_form, by_line) in _formats(layout).items():
        if name == "text" and (len(left) or not parts):
            some = left
        elif (
            others
            and len(left)
            and (fits := left["text"].str.contains(native(g.FORMATS[name]))).any()
        ):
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
