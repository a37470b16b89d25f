"""An interval for balanced accuracy that holds its level on a few dozen items, as the bootstrap does not."""

from math import fsum, hypot, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from stamp_dagster.stats.agreement import Bools, Floats, Ints
from stamp_dagster.stats.bootstrap import CONFIDENCE, Interval, count_items, sum_by_item

Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


def wilson(share: float, size: float) -> Interval:
    spread = Z * Z / size
    centre = (share + spread / 2) / (1 + spread)
    half = Z * sqrt(share * (1 - share) / size + spread / (4 * size)) / (1 + spread)
    return Interval(max(0.0, centre - half), min(1.0, centre + half))


def widened(size: float, degrees: float, confidence: float = CONFIDENCE) -> float:
    """The size at which Wilson's interval has Student's t in place of the normal's quantile."""
    from scipy.special import stdtrit

    return size * (Z / float(stdtrit(max(degrees, 1.0), (1 + confidence) / 2))) ** 2


class PileShare(NamedTuple):
    share: float
    """Of right verdicts."""
    effective_size: float
    """The number of independent draws that the pile is worth."""


def share_and_effective_size(items: Ints, right: Bools, weights: Floats) -> PileShare:
    """The size comes from the variance between items.

    It is kept between what the pile would be worth if each item's draws always agreed, and what it would be worth
    if they were independent (Kish's size, which is the number of draws when the weights are equal).
    """
    hits, sizes = sum_by_item(items, np.stack([weights * right, weights], axis=-1)).T
    total = fsum(sizes)
    share = fsum(hits) / total
    least = total**2 / fsum(sizes**2)
    most = total**2 / fsum(weights**2)
    scatter = fsum((hits - share * sizes) ** 2) / total**2
    if len(sizes) < 2 or scatter < 1e-24:
        return PileShare(share, least)
    variance = scatter * len(sizes) / (len(sizes) - 1)
    return PileShare(share, min(max(share * (1 - share) / variance, least), most))


def mean_recall_interval(
    items: Ints, piles: Ints | Bools, right: Bools, weights: Floats, *, student: bool = False
) -> Interval | None:
    """Join a Wilson interval for each pile, at its effective size, by MOVER. None with fewer than two piles.

    ``student`` widens each by the items that its pile falls on, for piles that may have only a handful.
    """
    shares = []
    for at in (piles == pile for pile in np.unique(piles)[::-1]):
        share, size = share_and_effective_size(items[at], right[at], weights[at])
        shares.append(PileShare(share, widened(size, count_items(items[at]) - 1) if student else size))
    if len(shares) < 2:
        return None
    total = sum(pile.share for pile in shares)
    below = hypot(*(pile.share - wilson(*pile).low for pile in shares))
    above = hypot(*(wilson(*pile).high - pile.share for pile in shares))
    return Interval((total - below) / len(shares), (total + above) / len(shares))


def balanced_accuracy_interval(
    items: Ints, reference_failed: Bools, judge_failed: Bools, weights: Floats
) -> Interval | None:
    return mean_recall_interval(items, reference_failed, reference_failed == judge_failed, weights)
