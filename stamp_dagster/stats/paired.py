"""Tests and intervals for two verdicts on each of the same draws."""

from collections.abc import Sequence
from itertools import count

import numpy as np

from stamp_dagster.stats.agreement import Floats, Ints
from stamp_dagster.stats.bootstrap import (
    CONFIDENCE,
    Interval,
    ItemPatterns,
    count_items,
    percentile_interval,
    sum_by_item,
)

ALPHA = 0.05


def mcnemar(gained: int, lost: int) -> float:
    """The exact two-sided p-value, from the pairs that differ in each direction. It takes pairs as independent."""
    from scipy.special import bdtr  # Only a volume with an attack study pays for the import.

    return min(1.0, 2 * float(bdtr(min(gained, lost), gained + lost, 0.5))) if gained != lost else 1.0


def p_at_least(count: int, trials: int, chance: float) -> float:
    """The exact one-sided p-value of so many events, or more."""
    from scipy.special import bdtrc

    return float(bdtrc(count - 1, trials, chance)) if count else 1.0


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction, in the order given. It holds however the tests depend on each other."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(1.0, float(p)) for p in corrected]


def fewest_flips(tests: int) -> int:
    """With fewer pairs than this, no test in a family of this size can pass Holm's correction, whatever they show."""
    return next(flips for flips in count(1) if 2 * 0.5**flips * tests < ALPHA)


def never_seen_bound(n: int) -> float:
    """The upper end of the exact (Clopper-Pearson) interval for what happened in none of ``n`` trials."""
    return float(1 - ((1 - CONFIDENCE) / 2) ** (1 / n))


def ratio_interval(units: Ints, above: Floats, below: Floats, *, resamples: int, seed: int) -> Interval | None:
    """The percentile interval of one sum over another, resampling whole units: draws, or items.

    A resample whose lower sum is not positive has no ratio. It is left out and counted.
    """
    by_unit = sum_by_item(units, np.stack([above, below], axis=-1))
    tops, bottoms = ItemPatterns.of(by_unit).resample_sums(resamples=resamples, seed=seed).T
    return percentile_interval(tops / np.where(bottoms > 0, bottoms, np.nan))


def mean_interval(units: Ints, differences: Floats, *, resamples: int, seed: int, span: float = 1) -> Interval:
    """The interval of a mean paired difference, over at least one draw.

    Resampling can't produce a gain that never happened, so it would rule out any. With no gain, the upper
    end leaves room for as many as could have gone unseen in that many units, each as large as ``span``.
    """
    interval = ratio_interval(units, differences, np.ones_like(differences), resamples=resamples, seed=seed)
    assert interval is not None
    if (differences > 0).any():
        return interval
    unseen = float(differences.mean()) + span * never_seen_bound(count_items(units))
    return Interval(interval.low, max(interval.high, unseen))
