"""Choosing where to cut a score into PASS and FAIL."""

from collections.abc import Callable, Sequence
from math import ceil, floor, log10
from typing import NamedTuple

import numpy as np

from stamp_dagster.stats import agreement
from stamp_dagster.stats.agreement import Bools, Floats


class Bar(NamedTuple):
    statistic: Callable[[Floats], Floats]
    """Of the four cells."""
    least: float


class Cut(NamedTuple):
    at: float
    high_fails: bool
    """Whether the scores from ``at`` upwards are the FAILs."""

    def fails(self, scores: Floats) -> Bools:
        return np.asarray((scores >= self.at) == self.high_fails)


def best_cut(
    scores: Floats, failed: Bools, weights: Floats, bars: Sequence[Bar], high_fails: Sequence[bool]
) -> Cut | None:
    """Of the cuts that miss the fewest bars, the one with the highest balanced accuracy.

    ``high_fails`` holds the directions to try. None unless there are two scores, and both FAILs and PASSes.
    """
    levels, places = np.unique(scores, return_inverse=True)
    if len(levels) < 2 or failed.all() or not failed.any():
        return None
    fails, passes = (np.cumsum(np.bincount(places, weights * pile)) for pile in (failed, ~failed))
    low = np.column_stack([fails[:-1], passes[:-1]])
    high = np.array([fails[-1], passes[-1]]) - low
    cells = np.zeros((len(high_fails), len(low), 4))
    for own, is_high in zip(cells, high_fails, strict=True):
        own[:, [agreement.CAUGHT, agreement.FALSE_FAIL]] = high if is_high else low
        own[:, [agreement.MISSED, agreement.LEFT_ALONE]] = low if is_high else high
    missed = np.sum([~(bar.statistic(cells) >= bar.least - 1e-12) for bar in bars], axis=0)
    merit = agreement.balanced_accuracy(cells) - 2 * missed
    direction, place = np.unravel_index(np.argmax(merit), merit.shape)
    return Cut(_between(float(levels[place]), float(levels[place + 1])), high_fails[int(direction)])


def _between(below: float, above: float) -> float:
    """A short number near the middle. Between two whole numbers it is whole."""
    whole = below.is_integer() and above.is_integer() and above > 1
    digits = 0 if whole else max(ceil(-log10(above - below)) + 1, 1)
    middle = floor((below + above) / 2 * 10**digits + 0.5) / 10**digits
    return float(middle) if below < middle <= above else above
