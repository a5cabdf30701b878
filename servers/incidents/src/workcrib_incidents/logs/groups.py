"""Counts entries by template, in memory that does not grow with the log."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import count

import polars as pl

from workcrib_core.errors import shortened
from workcrib_core.secrets import MASK, redact
from workcrib_incidents.logs.templates import ANY, Words, generalise, request_text, shared
from workcrib_incidents.logs.traces import Trace, trace_of

MOST_GROUPS = 10_000
_KEPT = 1500  # characters of an example
_FRESH = 3000  # new shapes that are gathered before they are compared
KEY = ("error", "status", "marks", "shape")

Kind = tuple[bool, str | None]  # groups of different kinds never merge
# A line of a private key can be an entry of its own, far from the line that says what it is.
_KEY_LINE = re.compile(r"(?<!\S)(?=\S*[G-Z])[A-Za-z0-9+/]{60,76}={0,2}(?!\S)")
_OTHER = ("(other", "messages)")


@dataclass(slots=True)
class Group:
    id: int
    words: Words
    status: str | None
    trace: Trace | None
    first_line: int
    end_line: int
    sample: str
    level: int = 0
    count: int = 0
    baseline_count: int = 0
    first_seen: int | None = None
    last_seen: int | None = None

    def add(self, count: int, level: int, first: int | None, last: int | None) -> None:
        self.count += count
        self.level = max(self.level, level)
        if first is not None and last is not None:
            self.first_seen = min(first, self.first_seen or first)
            self.last_seen = max(last, self.last_seen or last)

    def example(self, most: int) -> str:
        return shortened(self._redacted(), most)

    def _redacted(self) -> str:
        return _KEY_LINE.sub(MASK, redact(self.sample))

    def shown(self, text: str) -> str:
        """Text that came from the sample, less its secrets, which may not look like any here."""
        hidden = set(re.findall(r"\w+", self.sample)) - set(re.findall(r"\w+", self._redacted()))
        masked = re.sub(r"\w+", lambda word: MASK if word[0] in hidden else word[0], text)
        return shortened(redact(masked), 300)

    @property
    def template(self) -> str:
        said = " ".join(self.words)
        if self.status:
            said = f"{request_text(self.words)} {self.status}"
        if self.trace and (raised := self.trace.exception) and raised not in said:
            known = said in raised or said in (ANY, "Traceback (most recent call last):")
            said = raised if known else f"{raised}: {said}"
        return self.shown(said) or "(no message)"


class Groups:
    """Entries with a trace are grouped by it, and others by their message."""

    def __init__(self) -> None:
        self.overflowed = False
        self.merged: dict[int, int] = {}  # the id of a group that is gone, and of its heir
        self._groups: dict[tuple[Kind, Words], Group] = {}
        self._blanks: dict[tuple[Kind, int], set[tuple[int, ...]]] = defaultdict(set)
        self._ids = count()
        self._settled = 0

    def add(self, batch: pl.DataFrame, *, baseline: bool = False) -> pl.DataFrame:
        """Count a batch, after any other than the baseline's. Gives each KEY's group `id`."""
        distinct = batch.group_by(KEY, maintain_order=True).agg(
            pl.col("line", "end", "text").first(),
            pl.len(),
            pl.col("level").max(),
            first=pl.col("time").min(),
            last=pl.col("time").max(),
        )
        distinct = distinct.with_columns(pl.col("text").str.head(_KEPT + 1))
        ids = []
        for error, status, marks, shape, line, end, text, *figures in distinct.iter_rows():
            trace = trace_of(marks) if marks else None
            words = tuple(shape.split())
            raised = trace and trace.exception  # without one, only the message tells faults apart
            key = ((True, trace.identity) if trace else (error, status), () if raised else words)
            group = self._groups.get(key) or self._fitting(*key)
            if not group:
                if self._settled >= MOST_GROUPS:
                    self.overflowed, key, words, trace = True, ((error, None), _OTHER), _OTHER, None
                new = Group(next(self._ids), words, status, trace, line, end, _sample(text))
                group = self._groups.setdefault(key, new)
            if baseline:
                group.baseline_count += figures[0]
            else:
                group.add(*figures)
            if raised and words != group.words and not baseline:
                group.words = shared(group.words, words)
            ids.append(group.id)
            if len(self._groups) - self._settled >= _FRESH:
                self._settle()
        return distinct.select(*KEY, id=pl.Series(ids, dtype=pl.Int64))

    def ranked(self) -> list[Group]:
        self._settle()
        found = [group for group in self._groups.values() if group.count]
        return sorted(found, key=lambda group: (-group.count, group.first_line))

    @property
    def notes(self) -> list[str]:
        note = f"Past {MOST_GROUPS:,} templates, new ones were counted as {' '.join(_OTHER)}."
        return [note] * self.overflowed

    def _fitting(self, kind: Kind, words: Words) -> Group | None:
        for places in self._blanks.get((kind, len(words)), ()):
            blanked = list(words)
            for place in places:
                blanked[place] = ANY
            if group := self._groups.get((kind, tuple(blanked))):
                return group
        return None

    def _settle(self) -> None:
        """Merge the groups that have turned out to share a template."""
        kinds: dict[Kind, list[Words]] = defaultdict(list)
        for kind, words in self._groups:
            kinds[kind].append(words)
        general = {kind: generalise(shapes) for kind, shapes in kinds.items()}
        before, self._groups = self._groups, {}
        for (kind, words), group in before.items():  # oldest first, so that its example stays
            template = general[kind][words]
            heir = self._groups.setdefault((kind, template), group)
            if template != words:
                heir.words = template
                places = tuple(n for n, word in enumerate(template) if word != words[n])
                self._blanks[kind, len(words)].add(places)
            if heir is not group:
                heir.add(group.count, group.level, group.first_seen, group.last_seen)
                heir.baseline_count += group.baseline_count
                self.merged[group.id] = heir.id
        self._settled = len(self._groups)


def _sample(text: str) -> str:
    """The start of an entry, without a last word cut in two: half a secret looks like none."""
    return text if len(text) <= _KEPT else text[:_KEPT].rpartition(" ")[0] + " …"
