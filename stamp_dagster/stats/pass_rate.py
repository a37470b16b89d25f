"""A pass rate from a sample of labels, sharpened by a judge's verdicts on all draws.

This is prediction-powered inference with a tuned trust in the judge (Angelopoulos, Duchi and Zrnic's PPI++).
It is written over all draws rather than the unlabelled ones, because what an enriched round leaves behind is no
fair sample. With equal weights the two forms give the same estimate.
"""

from dataclasses import dataclass
from math import fsum, sqrt

import numpy as np

from stamp_dagster.stats.agreement import Bools, Floats, Ints
from stamp_dagster.stats.bootstrap import sum_by_item
from stamp_dagster.stats.small_sample import widened, wilson


@dataclass(frozen=True)
class Rate:
    """``value`` is ``by_labels + trust * (judge_on_all - judge_on_labelled)``, kept between 0 and 1."""

    value: float
    low: float
    high: float
    standard_error: float
    by_labels: float
    trust: float
    judge_on_all: float
    judge_on_labelled: float


def plain_rate(items: Ints, passed: Bools, weights: Floats) -> Rate:
    """A weighted share with its by-item interval."""
    return corrected_rate(items, np.zeros(len(items)), np.ones(len(items), dtype=bool), passed, weights)


def corrected_rate(items: Ints, judged: Floats, labelled: Bools, passed: Bools, weights: Floats) -> Rate:
    """``judged`` is 1 where the judge passed a draw. ``passed`` and ``weights`` count only where ``labelled``.

    The interval is Wilson's, at the size that the variance between items is worth, widened by Student's t.
    """
    draws = len(items)
    unlabelled = int((~labelled).sum())
    total = fsum(weights[labelled])
    shares = np.where(labelled, weights, 0.0) / total
    by_labels = fsum(weights[labelled & passed]) / total
    on_all = fsum(judged) / draws
    on_labelled = fsum(shares * judged)
    trust = 0.0
    spread = fsum((judged - on_all) ** 2)
    if unlabelled and spread > 1e-12:
        covariance = fsum(shares * (passed - by_labels) * (judged - on_labelled))
        trust = min(max(covariance * (draws - 1) / spread, 0.0), draws / unlabelled)
    value = min(max(by_labels + trust * (on_all - on_labelled), 0.0), 1.0)

    influence = trust * (judged - on_all) / draws + shares * (passed - by_labels - trust * (judged - on_labelled))
    by_item, sizes = sum_by_item(items, np.stack([influence, shares], axis=-1)).T
    variance = fsum(by_item**2)
    labelled_items = int((sizes > 0).sum())
    worst_size = 1 / fsum(sizes**2)
    if labelled_items < 2 or variance < 1e-24 or value in (0.0, 1.0):
        size = worst_size
    else:
        # A sample may hold none of the judge's rare errors, so allow for one item on which it is wholly wrong.
        unseen = (min(trust, 1.0) / worst_size) ** 2 * unlabelled / draws
        size = value * (1 - value) / (variance * labelled_items / (labelled_items - 1) + unseen)
        size = min(size, draws if trust else 1 / fsum(shares**2))
        size = widened(size, worst_size - 1)
    interval = wilson(value, size)
    low = min(interval.low, value)
    high = max(interval.high, value)
    return Rate(value, low, high, sqrt(variance), by_labels, trust, on_all, on_labelled)
