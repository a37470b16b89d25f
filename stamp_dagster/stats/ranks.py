"""Concordance and ranks, with weights and ties. Both come from sorting, so they take no table of pairs."""

import numpy as np

from stamp_dagster.stats.agreement import Floats, Ints
from stamp_dagster.stats.jackknife import Tally


def _levels(values: Floats | Ints) -> Ints:
    return np.unique(values, return_inverse=True)[1].astype(np.int64)


class _Order:
    """Draws in the order of their levels, within groups."""

    def __init__(self, groups: Ints, levels: Ints) -> None:
        width = int(levels.max(initial=0)) + 1
        cells, self._cell = np.unique(groups * width + levels, return_inverse=True)
        self._first = np.searchsorted(cells // width, cells // width, side="left")
        self._end = np.searchsorted(cells // width, cells // width, side="right")

    def around(self, weights: Floats) -> tuple[Floats, Floats]:
        """For each draw, the weight in its group that is below it, and the weight that is above it."""
        running = np.append(0, np.cumsum(np.bincount(self._cell, weights, len(self._first))))
        return (running[:-1] - running[self._first])[self._cell], (running[self._end] - running[1:])[self._cell]


def mid_ranks(values: Floats, weights: Floats) -> Floats:
    """Each value's rank, from -1 to 1: the share of the weight that is below it, less the share above."""
    below, above = _Order(np.zeros(len(values), dtype=np.int64), _levels(values)).around(weights)
    return (below - above) / float(weights.sum())


def _pairs(groups: Ints, reference: Ints, judged: Ints, weights: Floats) -> Floats:
    """For each draw, its pairs within its group: those in the reference's order, and all that the reference orders.

    Two different levels first differ at exactly one bit, so going through the bits meets every pair once.
    """
    split, other = sorted((reference, judged), key=lambda levels: int(levels.max(initial=0)))
    net = np.zeros(len(weights))
    width = int(split.max(initial=0)) + 1
    for bit in range((width - 1).bit_length()):
        order = _Order(groups * width + (split >> (bit + 1)), other)
        upper = (split >> bit) % 2 == 1
        lower_below, lower_above = order.around(weights * ~upper)
        upper_below, upper_above = order.around(weights * upper)
        net += np.where(upper, lower_below - lower_above, upper_above - upper_below)
    ordered = np.add(*_Order(groups, reference).around(weights))
    return np.column_stack([weights * (ordered + net) / 2, weights * ordered])


def concordance_tally(items: Ints, reference: Floats, judged: Floats, weights: Floats) -> Tally:
    """The pairs of draws that the judge orders as the reference does, and all that the reference scored differently.

    A judge's tie counts half, and a pair weighs the product of its draws' weights. The ratio is (1 + Somers' D) / 2.
    """
    levels = (_levels(reference), _levels(judged))
    touching = Tally.of(items, _pairs(np.zeros_like(items), *levels, weights))
    inside = Tally.of(items, _pairs(items, *levels, weights))
    return Tally(touching.sums / 2, touching.by_item - inside.by_item / 2)
