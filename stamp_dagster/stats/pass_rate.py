"""A rate from a sample of labels, sharpened by a judge's verdicts on all draws, and the gap between two such rates.

This is prediction-powered inference with a tuned trust in the judge (Angelopoulos, Duchi and Zrnic's PPI++).
It is written over all draws rather than the unlabelled ones, because what an enriched round leaves behind is no
fair sample. With equal weights the two forms give the same estimate.
"""

from dataclasses import dataclass
from math import fsum, inf, sqrt

import numpy as np

from stamp_dagster.stats.agreement import Bools, Floats, Ints
from stamp_dagster.stats.bootstrap import CONFIDENCE, Interval, sum_by_item
from stamp_dagster.stats.small_sample import widened, wilson


@dataclass(frozen=True, eq=False)
class Rate:
    """``value`` is ``by_labels + trust * (judge_on_all - judge_on_labelled)``, kept between 0 and 1."""

    value: float
    standard_error: float
    by_labels: float
    trust: float
    judge_on_all: float
    judge_on_labelled: float
    size: float
    """The number of independent PASSes and FAILs that it is worth."""
    degrees: float
    items: Ints
    influence: Floats
    """Each of those items' part in the error."""
    one_item: float
    """The variance that one more item would add, if it went wholly the other way."""

    def interval(self, confidence: float = CONFIDENCE) -> Interval:
        """Wilson's, widened by Student's t."""
        found = wilson(self.value, widened(self.size, self.degrees, confidence))
        return Interval(min(found.low, self.value), max(found.high, self.value))

    @property
    def low(self) -> float:
        return self.interval().low

    @property
    def high(self) -> float:
        return self.interval().high


def _sum(values: Floats) -> float:
    """Exact, so that the order of the draws can't change the last bit. ``fsum`` is slow on an array itself."""
    return fsum(values[values != 0].tolist())


def plain_rate(items: Ints, passed: Bools | Floats, weights: Floats) -> Rate:
    """A weighted share with its by-item interval."""
    return corrected_rate(items, np.zeros(len(items)), np.ones(len(items), dtype=bool), passed, weights)


def corrected_rate(items: Ints, judged: Floats, labelled: Bools, passed: Bools | Floats, weights: Floats) -> Rate:
    """``judged`` and ``passed`` run from 0 for the worst to 1 for the best, such as a PASS.

    ``passed`` and ``weights`` count only where ``labelled``.
    """
    draws = len(items)
    unlabelled = int((~labelled).sum())
    total = _sum(weights[labelled])
    shares = np.where(labelled, weights, 0.0) / total
    labels = np.where(labelled, passed, 0.0)
    by_labels = _sum((weights * labels)[labelled]) / total
    on_all = _sum(judged) / draws
    on_labelled = _sum(shares * judged)
    trust = 0.0
    spread = _sum((judged - on_all) ** 2)
    if unlabelled and spread > 1e-12:
        covariance = _sum(shares * (labels - by_labels) * (judged - on_labelled))
        trust = min(max(covariance * (draws - 1) / spread, 0.0), draws / unlabelled)
    value = min(max(by_labels + trust * (on_all - on_labelled), 0.0), 1.0)

    influence = trust * (judged - on_all) / draws + shares * (labels - by_labels - trust * (judged - on_labelled))
    by_item, sizes = sum_by_item(items, np.stack([influence, shares], axis=-1)).T
    variance = _sum(by_item**2)
    labelled_items = int((sizes > 0).sum())
    size = worst_size = 1 / _sum(sizes**2)
    degrees = inf
    # Scores between the two ends vary less than PASS and FAIL do at the same mean. For those two this is 1.
    scatter = _sum(shares * (labels - by_labels) ** 2)
    dispersion = scatter / (by_labels * (1 - by_labels)) if scatter > 1e-12 else 1.0
    one_item = dispersion / worst_size**2
    if labelled_items > 1 and variance >= 1e-24 and 0 < value < 1:
        # A sample may hold none of the judge's rare errors, so allow for one item on which it is wholly wrong.
        unseen = min(trust, 1.0) ** 2 * one_item * unlabelled / draws
        size = value * (1 - value) / (variance * labelled_items / (labelled_items - 1) + unseen)
        size = min(size, (draws if trust else 1 / _sum(shares**2)) / dispersion)
        degrees = worst_size - 1
    return Rate(
        value=value,
        standard_error=sqrt(variance),
        by_labels=by_labels,
        trust=trust,
        judge_on_all=on_all,
        judge_on_labelled=on_labelled,
        size=size,
        degrees=degrees,
        items=np.flatnonzero(np.bincount(items)),
        influence=by_item,
        one_item=one_item,
    )


def difference_interval(a: Rate, b: Rate, confidence: float = CONFIDENCE) -> Interval:
    """Of ``a`` less ``b``, by Newcombe's way to join two Wilson intervals, with their correlation taken by item.

    The correlation allows for one item on which the two differ, or rates that agree on every item would have no width.
    """
    _, in_a, in_b = np.intersect1d(a.items, b.items, assume_unique=True, return_indices=True)
    spreads = (a.standard_error**2 + a.one_item) * (b.standard_error**2 + b.one_item)
    correlation = _sum(a.influence[in_a] * b.influence[in_b]) / sqrt(spreads)

    def joined(first: float, second: float) -> float:
        return sqrt(first**2 + second**2 - 2 * correlation * first * second)

    of_a = a.interval(confidence)
    of_b = b.interval(confidence)
    gap = a.value - b.value
    below = joined(a.value - of_a.low, of_b.high - b.value)
    above = joined(of_a.high - a.value, b.value - of_b.low)
    return Interval(max(gap - below, -1.0), min(gap + above, 1.0))
