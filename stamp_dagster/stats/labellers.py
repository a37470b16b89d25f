"""Several labellers on the same draws: their consensus, Krippendorff's alpha and the alt-test."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import fsum, sqrt

import numpy as np

from stamp_dagster.stats.agreement import Floats, Ints, ratio

_DIGITS = 12
"""Means are rounded, so that the order of adding can't part two that are equal."""
_TIE = 1e-9


@dataclass(frozen=True)
class Votes:
    """Labels or verdicts as a list, which a crowd keeps short: each has its draw and its code."""

    draws: Ints
    codes: Floats
    size: int
    """How many draws there are, with a vote or without."""
    numeric: bool

    @cached_property
    def cast(self) -> Floats:
        return np.bincount(self.draws, minlength=self.size).astype(np.float64)

    @cached_property
    def _sum(self) -> Floats:
        return np.bincount(self.draws, self.codes, self.size).astype(np.float64)

    @cached_property
    def _options(self) -> Floats:
        return np.unique(self.codes)

    @cached_property
    def _counts(self) -> Floats:
        """A row for each draw, and a column for each option."""
        counts = np.zeros((self.size, len(self._options)))
        np.add.at(counts, (self.draws, np.searchsorted(self._options, self.codes)), 1)
        return counts

    def consensus(self, voters: int | None = None) -> Floats:
        """Each draw's mean or majority, or NaN. It takes more than half of ``voters``, or else of the votes cast."""
        half = (self.cast if voters is None else voters) / 2
        if self.numeric or not len(self.codes):
            return np.where(self.cast > half, self._means(), np.nan)
        return np.where(self._counts.max(axis=1) > half, self._options[self._counts.argmax(axis=1)], np.nan)

    def _means(self) -> Floats:
        means = ratio(self._sum, self.cast)
        return np.where(self.cast > 1, np.round(means, _DIGITS), means)

    def alpha_terms(self) -> Floats:
        """For each draw, the terms of ``alpha``. They mean nothing for one with fewer than two votes."""
        cast = self.cast
        if not self.numeric:
            return np.column_stack([cast, ratio(cast**2 - (self._counts**2).sum(axis=1), cast - 1), self._counts])
        centred = self.codes - (self.codes.min() if len(self.codes) else 0)
        total, squares = (np.bincount(self.draws, centred**power, self.size) for power in (1, 2))
        return np.column_stack([cast, ratio(2 * (cast * squares - total**2), cast - 1), total, squares])

    def alignment(self, draws: Ints, own: Floats, said: Floats) -> Floats:
        """How near ``said`` is to the votes on these draws, less the vote ``own``. Higher is nearer.

        For numbers this is minus the distance from their mean, which ranks as minus the root mean square error does.
        """
        others = self.cast[draws] - 1
        if self.numeric:
            return -np.abs(said - (self._sum[draws] - own) / others)
        agreeing = (self._counts[draws] * (self._options == said[:, np.newaxis])).sum(axis=1) - (said == own)
        return np.where(np.isnan(said), np.nan, agreeing / others)


def expected_disagreement(sums: Floats, *, numeric: bool) -> Floats:
    """Over all pairs of labels, whichever draws they are on."""
    labels = sums[..., 0]
    whole = 2 * labels * sums[..., 3] if numeric else labels**2
    expected = whole - (2 * sums[..., 2] ** 2 if numeric else (sums[..., 2:] ** 2).sum(axis=-1))
    return np.where(expected > 1e-12 * whole, expected, 0)


def alpha(sums: Floats, *, numeric: bool) -> Floats:
    """Krippendorff's alpha, interval or nominal. NaN where every label is the same."""
    return 1 - ratio((sums[..., 0] - 1) * sums[..., 1], expected_disagreement(sums, numeric=numeric))


def wins(one: Floats, other: Floats) -> Floats:
    """1 where ``one`` is aligned at least as well as ``other``."""
    return (one >= other - _TIE).astype(np.float64)


def p_below(differences: Floats, weights: Floats, bound: float) -> float:
    """The one-sided t-test that the mean is below ``bound``. It takes the draws as independent."""
    from scipy.special import stdtr

    n = len(differences)
    mean = fsum(weights * differences) / fsum(weights)
    error = sqrt(fsum((weights * (differences - mean)) ** 2) * n / (n - 1)) / fsum(weights)
    return float(stdtr(n - 1, (mean - bound) / error)) if error > _TIE else float(mean >= bound)


def benjamini_yekutieli(p_values: Sequence[float]) -> list[float]:
    """Corrected p-values, in the order given. They bound false discoveries however the tests depend on each other."""
    order = np.argsort(p_values)[::-1]
    ranks = np.arange(len(order), 0, -1)
    corrected = np.empty(len(order))
    corrected[order] = np.minimum.accumulate(np.asarray(p_values)[order] * len(order) * (1 / ranks).sum() / ranks)
    return [min(1.0, float(p)) for p in corrected]
