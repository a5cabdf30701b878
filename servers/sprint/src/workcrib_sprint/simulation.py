"""A seeded Monte Carlo over daily throughput."""

from collections.abc import Sequence

import numpy as np

TRIALS = 2000
HORIZON = 780  # working days, about three years
_STRIDE = 60


def days_needed(throughput: Sequence[float], remaining: float) -> list[float]:
    """The working days that each trial took, in order. Infinity stands for beyond the horizon.

    A short history is itself only a sample of the team's pace. So each trial first resamples the
    history and then draws its days from that; without this the p85 date holds too seldom.
    """
    random = np.random.default_rng(0)
    paces = random.choice(np.asarray(throughput, dtype=float), (TRIALS, len(throughput)))
    needed = np.full(TRIALS, np.inf)
    running, done = np.arange(TRIALS), np.zeros(TRIALS)
    for elapsed in range(0, HORIZON, _STRIDE):
        picks = random.integers(len(throughput), size=(len(running), _STRIDE))
        totals = done[:, None] + paces[running[:, None], picks].cumsum(axis=1)
        reached = totals >= remaining - 1e-9
        over = reached[:, -1]
        needed[running[over]] = elapsed + 1 + reached[over].argmax(axis=1)
        running, done = running[~over], totals[~over, -1]
        if not len(running):
            break
    return sorted(needed.tolist())
