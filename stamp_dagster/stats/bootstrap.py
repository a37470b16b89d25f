"""The percentile bootstrap over whole items."""

from dataclasses import dataclass

import numpy as np

from stamp_dagster.stats.agreement import Floats, Ints

CONFIDENCE = 0.95
_CELLS_AT_ONCE = 2_000_000
_FEW_PATTERNS = 500


@dataclass(frozen=True)
class Interval:
    low: float
    high: float
    dropped: int = 0
    """Resamples in which the statistic did not exist."""


def count_items(items: Ints) -> int:
    """How many distinct items some draws fall on. Items are numbered from 0."""
    return int(np.count_nonzero(np.bincount(items)))


def sum_by_item(items: Ints, terms: Floats) -> Floats:
    """Add up each item's rows of ``terms``: one row for each item that has any.

    Rows are added in the order of their values, so the order of the input can't change the last bit.
    """
    if (terms != np.rint(terms)).any():  # Whole numbers add up exactly in any order.
        order = np.lexsort(terms.T)
        items = items[order]
        terms = terms[order]
    present = np.bincount(items) > 0
    columns = [np.bincount(items, weights=column)[present] for column in terms.T]
    return np.stack(columns, axis=-1).astype(np.float64)


@dataclass(frozen=True)
class ItemPatterns:
    """The distinct rows of some items' sums, and how many items have each.

    The rows are sorted, so neither the order nor the names of the items matter.
    """

    rows: Floats
    counts: Ints

    @classmethod
    def of(cls, by_item: Floats) -> "ItemPatterns":
        """As ``np.unique(axis=0)`` gives them, which takes several times as long."""
        rows = by_item[np.lexsort(by_item.T[::-1])]
        is_first = np.ones(len(rows), dtype=bool)
        is_first[1:] = (rows[1:] != rows[:-1]).any(axis=1)
        starts = np.flatnonzero(is_first)
        return cls(rows[starts], np.diff(starts, append=len(rows)))

    def resample_sums(self, *, resamples: int, seed: int) -> Floats:
        """Draw as many items as there are, with replacement, and return each resample's column sums.

        Items with equal rows are interchangeable, so one multinomial draw over the distinct rows replaces
        a draw for each item. ``RandomState`` is used because NumPy promises never to change its stream.
        """
        if not (n := int(self.counts.sum())):
            return np.zeros((resamples, self.rows.shape[1]))
        random = np.random.RandomState(seed % 2**32)
        if len(self.rows) > max(_FEW_PATTERNS, n // 8):  # Then drawing the items themselves is quicker.
            columns = np.repeat(self.rows, self.counts, axis=0).T.copy()
            draws = (np.bincount(random.randint(n, size=n, dtype=np.int32), minlength=n) for _ in range(resamples))
            return np.array([columns @ times.astype(np.float64) for times in draws])
        step = max(1, _CELLS_AT_ONCE // len(self.rows))
        parts = [
            random.multinomial(n, self.counts / n, size=min(step, resamples - start)) @ self.rows
            for start in range(0, resamples, step)
        ]
        return np.concatenate(parts).astype(np.float64)


def percentile_interval(values: Floats) -> Interval | None:
    """The middle 95% of the resampled values that exist, or None if none does."""
    kept = values[~np.isnan(values)]
    if not len(kept):
        return None
    low, high = np.quantile(kept, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], method="linear")
    return Interval(float(low), float(high), dropped=len(values) - len(kept))
