"""An interval by item for any smooth statistic of sums, from leaving out one item at a time.

It takes one pass over the items and no seed. Wilson's form and Student's t keep its level on a few dozen items, and
near the ends of the statistic's range, where a percentile bootstrap is too narrow.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import fsum, sqrt
from typing import NamedTuple, Self

import numpy as np

from stamp_dagster.stats.agreement import Floats, Ints
from stamp_dagster.stats.bootstrap import CONFIDENCE, Interval, sum_by_item
from stamp_dagster.stats.paired import mcnemar, never_seen_bound
from stamp_dagster.stats.small_sample import widened, wilson

_NO_VARIANCE = 1e-24


class _Spread(NamedTuple):
    variance: float
    degrees: float
    """Satterthwaite's: a variance that comes from a few items, such as those with FAILs, is itself unsure."""


class Tested(NamedTuple):
    low: float
    high: float
    p: float


@dataclass(frozen=True)
class Tally:
    """Some sums over draws, and what they lose without each item."""

    sums: Floats
    by_item: Floats
    """A row for each item that has a draw, in the order of the items' numbers."""

    @classmethod
    def of(cls, items: Ints, *terms: Floats) -> Self:
        """Each of ``terms`` has an element or a row for each draw."""
        by_item = sum_by_item(items, np.column_stack(terms).astype(np.float64))
        # Sorted first, so that the order of the items can't change the last bit.
        return cls(np.sort(by_item, axis=0).sum(axis=0), by_item)

    @classmethod
    def of_mean(cls, items: Ints, values: Floats, weights: Floats) -> Self:
        return cls.of(items, weights * values, weights)

    def beside(self, other: "Tally") -> "Tally":
        """This one's sums and then another's on the same draws, for a paired difference."""
        return Tally(np.hstack([self.sums, other.sums]), np.hstack([self.by_item, other.by_item]))

    def interval(self, statistic: Callable[[Floats], Floats], *, least: float, most: float) -> Interval | None:
        """Wilson's interval over the statistic's range, at the size that the variance between items is worth.

        None if there is an item without which the statistic would not exist.
        """
        if (spread := self._spread(statistic)) is None:
            return None
        value = float(statistic(self.sums))
        span = most - least
        share = min(max((value - least) / span, 0.0), 1.0)
        if spread.variance and 0 < share < 1:
            size = share * (1 - share) * span**2 / spread.variance
            degrees = spread.degrees
        else:  # The judge is always right, say. Each item is then one trial, at its share of the sums.
            masses = np.abs(self.by_item).sum(axis=1)
            size = fsum(masses) ** 2 / fsum(masses**2)
            degrees = size - 1
        found = wilson(share, widened(size, degrees))
        return Interval(min(least + span * found.low, value), max(least + span * found.high, value))

    def against_zero(self, statistic: Callable[[Floats], Floats]) -> Tested | None:
        """Student's interval and two-sided test, for a difference between two shares. None as for ``interval``."""
        from scipy.special import stdtr, stdtrit

        if (spread := self._spread(statistic)) is None:
            return None
        value = float(statistic(self.sums))
        if error := sqrt(spread.variance):
            half = error * float(stdtrit(spread.degrees, (1 + CONFIDENCE) / 2))
            p = 2 * float(stdtr(spread.degrees, -abs(value) / error))
        else:  # Every item says the same. There is room for as many others as could have gone unseen.
            half = never_seen_bound(items := len(self.by_item))
            p = mcnemar(items, 0) if abs(value) > half else 1.0
        return Tested(max(value - half, -1.0), min(value + half, 1.0), p)

    def _spread(self, statistic: Callable[[Floats], Floats]) -> _Spread | None:
        rest = self.sums - self.by_item
        without = statistic(np.where(np.abs(rest) <= 1e-11 * np.abs(self.sums), 0, rest))
        if (items := len(without)) < 2 or np.isnan(without).any():
            return None
        squares = (without - fsum(without) / items) ** 2
        if (variance := fsum(squares) * (items - 1) / items) <= _NO_VARIANCE:
            return _Spread(0.0, items - 1)
        kurtosis = items * fsum(squares**2) / fsum(squares) ** 2
        return _Spread(variance, min(2 * items / max(kurtosis - 1, 1), items - 1))
