"""What the start of a log tells of how its lines are laid out."""

from dataclasses import dataclass, replace

import polars as pl

from workcrib_incidents.logs import grammar as g
from workcrib_incidents.logs import traces
from workcrib_incidents.logs.grammar import either, native

_CODED = rf"(?:{g.CODED}{g.GAP})*?"
_ANY_FIELDS = rf"(?:(?:{g.BRACKETS}|{g.WORD}){g.GAP}){{0,6}}?"
_NUMBERS = r"(?:\d[\d#:.,]*[ \t]+)*"
_ASIDES = either(
    rf"{_NUMBERS}(?:{g.BRACKETS}:?|{g.PUNCTUATION}|{g.STAMP}|{g.CLOCK}\S*)(?:{g.GAP}|$)",
    r"[^\s|]+ *\| *",
)
_SOURCE = _NUMBERS + either(r"[^\s\[]\S*(?: *:| -+|\d\])(?:\s+|$)", rf"{g.DOTTED}(?::\d+)?\s+")


@dataclass(frozen=True)
class Layout:
    epoch: bool = False  # times are seconds since 1970
    late_time: bool = False  # any fields may come before the time
    headed: bool = False  # entries have headers, so a line without one continues an entry
    levelled: bool = False  # headers have a level, so it needs no capitals or brackets
    sourced: bool = False  # the name of a logger stands before the message
    timed: bool = False
    two_lines: bool = False  # the level and the message stand below the time
    format: str = "text"

    @property
    def stamp(self) -> str:
        return g.EPOCH if self.epoch else g.STAMP

    @property
    def before_time(self) -> str:
        return _ANY_FIELDS if self.late_time else rf"(?:{g.SERVICE})?{_CODED}"

    @property
    def to_time(self) -> str:
        return rf"{self.before_time}(?:<\d+>1? ?|[\[(])?(?:{self.stamp}|{g.CLOCK})"

    @property
    def to_level(self) -> str:
        """From the start of a line to the end of its level."""
        level = either(g.MARKED_LEVEL, f"{g.ANY_CASE}:")
        if self.levelled:
            names = rf"(?:{g.WORD}{g.GAP}{_CODED}){{1,2}}?"  # of a host, a thread or a logger
            level = either(level, rf"{g.ANY_CASE}(?:\s|$)", names + g.MARKED_LEVEL)
        return rf" ?{g.CARRIER}??(?:{g.LEADING_LEVEL}|{_CODED}{level})"

    @property
    def head(self) -> str:
        """A line that has a header of its own."""
        level_first = rf"(?:{g.CAPITALS}[\s:]|\[{g.CAPITALS} *\]|(?:info|warn|fail|dbug|crit): )"
        text = rf"^ ?(?:{self.to_time}|{level_first}|{g.SERVICE}\S)"
        return either(text, *g.FORMATS.values())

    @property
    def header(self) -> str:
        """All that stands before the message."""
        syslog = self.before_time + g.SYSLOG
        known = either(self.to_level, syslog, rf"{self.to_time}[^\s|]*", g.SERVICE, "")
        closing = r"(?:[\w:.-]+\] )?"  # of a bracket that holds the time, the level and a name
        source = f"(?:{_SOURCE}{_ASIDES}*)?" if self.sourced else ""
        return rf"^{known}[\s|:]*{closing}{_ASIDES}*{source}"


def learn(lines: pl.Series) -> Layout:
    lines = lines.str.head(500).filter(~lines.str.contains(native(traces.MAYBE_PART))).head(300)

    def share(pattern: str, among: pl.Series = lines) -> float:
        return int(among.str.contains(native(pattern)).sum()) / max(len(among), 1)

    options = [Layout(), Layout(late_time=True), Layout(epoch=True, late_time=True)]
    timed = [share(f"^ ?{each.to_time}") for each in options]
    # The plainest reading that explains about as many lines as any other.
    best = max(timed) if max(timed) > 0.5 else timed[0]
    layout, explained = next(
        pair for pair in zip(options, timed, strict=True) if pair[1] >= best * 0.8
    )
    heads = lines.filter(lines.str.contains(native(layout.head)))
    opens_well = explained > 0 and share(f"^{layout.to_level}", lines.head(1)) == 1
    headed = len(heads) > len(lines) / 4 or opens_well
    heads = heads if headed else lines
    levelled = share(f"^{Layout(levelled=True).to_level}", heads) > 0.6
    layout = replace(layout, headed=headed, levelled=levelled, timed=explained > 0)

    messages = heads.str.replace(native(layout.header), "")
    kinds = {"compose": f"^{g.SERVICE}", "syslog": f"^{g.SYSLOG}"} | g.FORMATS
    below = rf"(?m)^{g.STAMP} [\w.$]+(?: [\w$<>]+)? *\n{g.LEVEL_BELOW}"
    return replace(
        layout,
        two_lines=share(below, lines.str.join("\n")) > 0,
        sourced=headed and share(f"^{_SOURCE}", messages) > 0.8,
        format=next((name for name, kind in kinds.items() if share(kind, heads) > 0.5), "text"),
    )
