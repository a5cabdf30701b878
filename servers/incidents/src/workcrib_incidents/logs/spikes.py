"""Counts over time, and the spans in which they stand far above the usual."""

from datetime import datetime, tzinfo
from itertools import groupby
from math import sqrt
from statistics import median
from typing import Literal

import polars as pl

from workcrib_incidents.logs.models import Spike

MOST_BUCKETS = 20_000
MOST_SPIKES = 5
_WIDTHS = (10, 60, 300, 900, 3600, 21_600, 86_400, 604_800)  # seconds, each a multiple of the last
_LEAST: dict[Literal["errors", "entries"], int] = {"errors": 5, "entries": 20}


class Histogram:
    def __init__(self) -> None:
        self.width = _WIDTHS[0]
        self.counts = pl.DataFrame(schema=dict.fromkeys(("time", "entries", "errors"), pl.Int64))

    def add(self, batch: pl.DataFrame) -> None:
        ones = batch.select("time", entries=pl.lit(1, pl.Int64), errors=pl.col("error").cast(int))
        self.counts = pl.concat([self.counts, ones.drop_nulls()])
        self._widen(self.width)
        while len(self.counts) > MOST_BUCKETS and self.width < _WIDTHS[-1]:
            self._widen(_WIDTHS[_WIDTHS.index(self.width) + 1])

    def _widen(self, width: int) -> None:
        self.width = width
        self.counts = self.counts.group_by(pl.col("time") // width * width).sum()

    def spikes(self, zone: tzinfo) -> list[Spike]:
        """The largest, those of errors first."""
        if self.width < 60 and (self.counts["time"] // 60).n_unique() >= 10:
            self._widen(60)
        if len(self.counts) < 3:
            return []
        found = []
        for name, least in _LEAST.items():
            counts: dict[int, int] = dict(self.counts.sort("time").select("time", name).iter_rows())
            usual = median(counts.values())
            spread = 1.5 * median(abs(count - usual) for count in counts.values())
            # Where errors are rare the median is 0, and chance alone brings a few together.
            calm = sorted(counts.values())[: len(counts) * 4 // 5]
            spread = max(spread, sqrt(max(usual, sum(calm) / len(calm))))
            bar = max(least, 3 * usual, usual + 6 * spread)
            high = [time for time, count in counts.items() if count >= bar]
            for _, run in groupby(enumerate(high), lambda each: each[1] - each[0] * self.width):
                times = [time for _, time in run]
                spike = Spike(
                    start=datetime.fromtimestamp(times[0], zone),
                    end=datetime.fromtimestamp(times[-1] + self.width, zone),
                    of=name,
                    count=sum(counts[time] for time in times),
                    usual=usual * len(times),
                )
                found.append(spike)
        found.sort(key=lambda spike: (spike.of != "errors", spike.usual - spike.count))
        return found[:MOST_SPIKES]
