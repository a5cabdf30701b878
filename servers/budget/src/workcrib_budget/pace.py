"""How fast money goes, and how sure that is. Amounts are in any one unit."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import stdev

HORIZON_DAYS = 3650
# The 90th percentile of Student's t, by degrees of freedom from 1.
_T = (3.078, 1.886, 1.638, 1.533, 1.476, 1.440, 1.415, 1.397, 1.383, 1.372, 1.363, 1.356)


@dataclass(frozen=True)
class Pace:
    total: int
    days: int
    spread: float | None  # of one week's spend; None with under three weeks to compare

    @classmethod
    def of(cls, daily: Sequence[int]) -> "Pace":
        """Whole weeks are compared, so that a weekend is not taken for a swing."""
        weeks = [sum(daily[end - 7 : end]) for end in range(len(daily), 6, -7)]
        spread = stdev(weeks) * _T[min(len(weeks) - 1, len(_T)) - 1] if len(weeks) > 2 else None
        return cls(sum(daily), len(daily), spread)

    def over(self, days: int, side: int = 0) -> int:
        """The spend of the next days: the likely one, or the low (-1) or high (1) end of 80%."""
        likely = self.total * days // self.days
        if not side:
            return likely
        if self.spread is None:
            return likely * 2 if side > 0 else likely // 2
        # The coming weeks vary, and so did those from which the mean was taken.
        margin = self.spread * sqrt(days / 7 * (1 + days / self.days))
        return max(likely + side * round(margin), 0)

    def days_until(self, amount: int, side: int = 0) -> int | None:
        days = bisect_left(range(HORIZON_DAYS), amount, key=lambda days: self.over(days, side))
        return days if days < HORIZON_DAYS else None
