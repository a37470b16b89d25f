"""Scores of a judge against a reference.

Each takes cells: an array whose last axis holds the (weighted) counts of caught FAILs, missed FAILs,
false FAILs and PASSes left alone. So one function scores a study or all of its resamples.
A score that does not exist, such as a share of an empty pile, is NaN.
"""

from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Ints = NDArray[np.int64]
N = TypeVar("N", int, float)

CAUGHT, MISSED, FALSE_FAIL, LEFT_ALONE = range(4)


@dataclass(frozen=True)
class Confusion(Generic[N]):
    """One study's four cells, by name."""

    caught: N
    missed: N
    false_fails: N
    left_alone: N

    @property
    def fails(self) -> N:
        """The reference's."""
        return self.caught + self.missed

    @property
    def passes(self) -> N:
        return self.false_fails + self.left_alone


def ratio(top: Floats, bottom: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(bottom != 0, top / bottom, np.nan)


def cell_of(reference_failed: Bools, judge_failed: Bools) -> Ints:
    """The cell that each draw falls in."""
    return (2 * ~reference_failed + ~judge_failed).astype(np.int64)


def caught_share(cells: Floats) -> Floats:
    return ratio(cells[..., CAUGHT], cells[..., CAUGHT] + cells[..., MISSED])


def left_alone_share(cells: Floats) -> Floats:
    return ratio(cells[..., LEFT_ALONE], cells[..., LEFT_ALONE] + cells[..., FALSE_FAIL])


def balanced_accuracy(cells: Floats) -> Floats:
    return (caught_share(cells) + left_alone_share(cells)) / 2


def plain_agreement(cells: Floats) -> Floats:
    return ratio(cells[..., CAUGHT] + cells[..., LEFT_ALONE], cells.sum(axis=-1))


def _fail_shares(cells: Floats) -> tuple[Floats, Floats]:
    total = cells.sum(axis=-1)
    return (
        ratio(cells[..., CAUGHT] + cells[..., MISSED], total),
        ratio(cells[..., CAUGHT] + cells[..., FALSE_FAIL], total),
    )


def _gwet(agreement: Floats, fail_share: Floats) -> Floats:
    chance = 2 * fail_share * (1 - fail_share)
    return (agreement - chance) / (1 - chance)


def ac1(cells: Floats) -> Floats:
    """Gwet's AC1 for two raters."""
    reference, judge = _fail_shares(cells)
    return _gwet(plain_agreement(cells), (reference + judge) / 2)


def kappa(cells: Floats) -> Floats:
    """Cohen's kappa. NaN when both raters only ever gave one and the same verdict."""
    reference, judge = _fail_shares(cells)
    chance = reference * judge + (1 - reference) * (1 - judge)
    return ratio(plain_agreement(cells) - chance, 1 - chance)


def rater_terms(fails: Ints, raters: Ints) -> Floats:
    """For each draw with two raters or more: 1, its share of agreeing pairs, and its FAIL share."""
    passes = raters - fails
    agreeing = (fails * (fails - 1) + passes * (passes - 1)) / (raters * (raters - 1))
    return np.stack([np.ones(len(fails)), agreeing, fails / raters], axis=-1)


def many_rater_ac1(sums: Floats) -> Floats:
    """Gwet's AC1 from sums of ``rater_terms``."""
    return _gwet(ratio(sums[..., 1], sums[..., 0]), ratio(sums[..., 2], sums[..., 0]))
