"""The level, time and message of an entry's first line, in each format."""

import polars as pl

from workcrib_incidents.logs import grammar as g
from workcrib_incidents.logs import templates
from workcrib_incidents.logs.grammar import either, native
from workcrib_incidents.logs.layout import Layout

TEXT = pl.col("text")
_STRING = r'"(?:[^"\\]|\\.)*"'
_LEVEL_KEYS = r"(?i:(?:log[._]?)?level(?:_?name)?|lvl|severity(?:_?text)?|@l|@level|s|priority)"
_TIME_KEYS = r"(?i:@?time(?:stamp)?|ts|@?t|asctime|date(?:time)?|__realtime_timestamp|\$date)"
_MESSAGE_KEYS = r"(?i:msg|@?message|@mt?|event|log|body|textPayload)"
_ERROR_KEYS = r"(?:err|error|error\.message)"
_CASED = {case(w): r for w, r in g.RANKS.items() for case in (str.lower, str.upper, str.title)}
_RANKS = pl.Series(_CASED.keys()), pl.Series(_CASED.values(), dtype=pl.Int8)


def _extract(text: pl.Expr, pattern: str, group: int = 0) -> pl.Expr:
    return text.str.extract(native(pattern), group)


def _rank(word: pl.Expr) -> pl.Expr:
    return word.replace_strict(*_RANKS, default=None)


def unescaped(text: pl.Expr) -> pl.Expr:
    escapes = {r"\\": "\\", r"\n": "\n", r"\r": "", r"\t": "\t", r"\"": '"', r"\/": "/"}
    escapes |= {r"\u003c": "<", r"\u003e": ">", r"\u0026": "&", r"\u001b": "\x1b"}
    return text.str.replace_many(escapes)


def _json(keys: str) -> pl.Expr:
    """The text or number under one of these keys: at the top level, or else at any depth."""
    flat = either(_STRING, r'[^"{}]')
    nested = flat
    for _ in range(3):
        nested = either(flat, rf"\{{{nested}*\}}")
    value = either(_STRING, r"[\d.]+")
    member = rf'"{keys}"\s*:\s*{value}'
    top = _extract(TEXT, rf"^[^{{]*\{{{nested}*?{member}")
    found = top.fill_null(_extract(pl.when(top.is_null()).then(TEXT), member))
    return (
        _extract(found, rf'"\s*:\s*{value}$')
        .str.replace(native(r'^"\s*:\s*"?'), "")
        .str.strip_suffix('"')
    )


def _logfmt(keys: str) -> pl.Expr:
    value = either(_STRING, r'[^\s"]+')
    found = _extract(TEXT, rf'^(?:(?:{_STRING}|[^"])*? )??{keys}={value}')
    pair = _extract(found, rf"(?:^| ){keys}={value}$")
    return pair.str.replace('^[^=]*="?', "").str.strip_suffix('"')


def _structured(kind: str) -> dict[str, pl.Expr]:
    value = _json if kind == "json" else _logfmt
    said = pl.concat_str(
        value(_MESSAGE_KEYS), value(_ERROR_KEYS), separator=": ", ignore_nulls=True
    )
    message = unescaped(said.replace("", None).fill_null(TEXT))
    time = value(_TIME_KEYS).fill_null(_extract(TEXT, f"^{g.CARRIER}"))
    return {
        "level": _rank(value(_LEVEL_KEYS)),
        "stamp": _extract(time, either(g.STAMP, f"^{g.EPOCH}")),
        "message": _extract(message, r"\S[^\n]*"),
    }


def _web() -> dict[str, pl.Expr]:
    request = _extract(TEXT, g.WEB)
    status = request.str.tail(3)
    target = _extract(request, r'\] "?[A-Z]+ [^\s?"]+').str.strip_chars_start('] "')
    return {
        "level": status.str.head(1).replace_strict({"4": 4, "5": 5}, default=3).cast(pl.Int8),
        "stamp": _extract(request, rf"\b{g.STAMP}"),
        "message": templates.of_request(target.fill_null("(no request)")),
        "status": status,
    }


def _text(layout: Layout) -> dict[str, pl.Expr]:
    word = _extract(_extract(TEXT, f"^{layout.to_level}"), "[A-Za-z]+[^A-Za-z]*$")
    level = _rank(word.str.strip_chars_end(' \t:|,/)]>"0123456789'))
    if layout.format == "syslog":
        priority = _extract(TEXT, r"^<(\d{1,3})>", 1).cast(int)
        level = _rank((priority % 8).cast(str)).fill_null(level)
    dated = TEXT if layout.timed else _extract(TEXT, rf"^{layout.to_time}\S*")
    return {
        "level": level,
        "stamp": _extract(dated, rf"\b{layout.stamp}"),
        "message": TEXT.str.replace(native(layout.header), ""),
    }


def read(firsts: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    """Add `level`, `stamp`, `message`, `status` and `escaped`. Formats may be mixed in one log."""
    special = firsts["text"].str.contains(native(either(*g.FORMATS.values())))
    plain = {"status": pl.lit(None, pl.String), "escaped": pl.lit(False)}
    parts = [firsts.filter(~special).lazy().with_columns(**plain | _text(layout))]
    left = firsts.filter(special)
    for kind, pattern in g.FORMATS.items():
        if len(left) and (fits := left["text"].str.contains(native(pattern))).any():
            columns = _web() if kind == "web" else _structured(kind) | {"escaped": pl.lit(True)}
            parts.append(left.filter(fits).lazy().with_columns(**plain | columns))
            left = left.filter(~fits)
    whole = pl.concat(parts).with_columns(pl.col("level").fill_null(0)).collect()
    return whole.sort("line") if parts[1:] else whole


def undockered(lines: pl.Series) -> pl.Series:
    """The lines of Docker's json-file driver, as `docker logs --timestamps` would print them."""
    said = unescaped(_json("log")).str.strip_suffix("\n")
    line = pl.format("{} stdout F {}", _json("time"), said).fill_null(TEXT)
    return lines.to_frame("text").select(line).to_series()
