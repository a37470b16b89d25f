"""An interval by item for any smooth statistic of sums, from leaving out one item at a time.

It takes one pass over the items and no seed. Wilson's form and Student's t keep its level on a few dozen items, and
near the ends of the statistic's range, where a percentile bootstrap is too narrow.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import fsum
from typing import Self

import numpy as np

from stamp_dagster.stats.agreement import Floats, Ints
from stamp_dagster.stats.bootstrap import Interval, sum_by_item
from stamp_dagster.stats.small_sample import widened, wilson

_NO_VARIANCE = 1e-24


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
        rest = self.sums - self.by_item
        without = statistic(np.where(np.abs(rest) <= 1e-11 * np.abs(self.sums), 0, rest))
        if (items := len(without)) < 2 or np.isnan(without).any():
            return None
        value = float(statistic(self.sums))
        span = most - least
        share = min(max((value - least) / span, 0.0), 1.0)
        squares = (without - fsum(without) / items) ** 2
        if (variance := fsum(squares) * (items - 1) / items) > _NO_VARIANCE and 0 < share < 1:
            size = share * (1 - share) * span**2 / variance
            # Satterthwaite's: a variance that comes from a few items, such as those with FAILs, is itself unsure.
            kurtosis = items * fsum(squares**2) / fsum(squares) ** 2
            degrees = min(2 * items / max(kurtosis - 1, 1), items - 1)
        else:  # The judge is always right, say. Each item is then one trial, at its share of the sums.
            masses = np.abs(self.by_item).sum(axis=1)
            size = fsum(masses) ** 2 / fsum(masses**2)
            degrees = size - 1
        found = wilson(share, widened(size, degrees))
        return Interval(min(least + span * found.low, value), max(least + span * found.high, value))
