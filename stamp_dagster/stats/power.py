"""The chance that a study of some size shows a judge to beat always-PASS, found by simulating the test."""

from dataclasses import dataclass
from itertools import product
from math import ceil, floor, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from stamp_dagster.stats.agreement import Bools, Floats, Ints, balanced_accuracy, ratio
from stamp_dagster.stats.bootstrap import CONFIDENCE, ItemPatterns, sum_by_item
from stamp_dagster.stats.small_sample import Z, wilson

STUDIES = 2_000
RESAMPLES = 800
MOST_LABELS = 100_000
_STUDIES_AT_ONCE = 100
_MOST_SIMULATED = 1_500
_GRID = (0.25, 0.5, 0.75, 1.0, 1.3, 1.8)

# An item's row: the four weighted cells, each pile's sum of squared weights, and its number of labels.
_CELLS = slice(0, 4)
_SQUARES = slice(4, 6)
_LABELS = 6


@dataclass(frozen=True)
class Population:
    """The kinds of item that a study may meet, and the share of each."""

    rows: Floats
    shares: Floats

    @classmethod
    def observed(cls, items: Ints, cells: Ints, weights: Floats) -> "Population":
        """Items like those labelled so far, with their weights."""
        terms = np.eye(4)[cells] * weights[:, np.newaxis]
        squares = np.eye(2)[cells // 2] * weights[:, np.newaxis] ** 2
        by_item = sum_by_item(items, np.column_stack([terms, squares, np.ones(len(cells))]))
        patterns = ItemPatterns.of(by_item)
        return cls(patterns.rows, patterns.counts / len(by_item))

    @classmethod
    def guessed(
        cls,
        *,
        fail_rate: float,
        caught: float,
        left_alone: float,
        draws_per_item: float,
        fail_correlation: float,
        judge_correlation: float,
    ) -> "Population":
        """Items whose three rates each come from a beta, with the given mean and intraclass correlation."""
        fewer = floor(draws_per_item)
        rows = []
        shares = []
        for draws, share in ((fewer, fewer + 1 - draws_per_item), (fewer + 1, draws_per_item - fewer)):
            for fails, of_fails in enumerate(_counts(draws, fail_rate, fail_correlation)):
                passes = draws - fails
                hits = _counts(fails, caught, judge_correlation)
                spared = _counts(passes, left_alone, judge_correlation)
                for hit, left in product(range(fails + 1), range(passes + 1)):
                    rows.append((hit, fails - hit, passes - left, left, fails, passes, draws))
                    shares.append(share * of_fails * hits[hit] * spared[left])
        return cls(np.array(rows, dtype=float), np.array(shares))

    @property
    def labels_per_item(self) -> float:
        return float(self.shares @ self.rows[:, _LABELS])

    @property
    def smaller_pile(self) -> float:
        """The share of items that hold a draw of the rarer pile."""
        return float((self.shares @ (self.rows[:, _SQUARES] > 0)).min())

    def condensed(self, factor: float) -> "Population":
        """A study ``factor`` times smaller that meets as many items of the rarer pile, which decide the test.

        Each other item stands for several. That keeps the scores, and errs towards asking for more labels.
        """
        in_pile = self.rows[:, _SQUARES] > 0
        rare = in_pile[:, (self.shares @ in_pile).argmin()]
        merged = factor * (1 - self.smaller_pile) / (1 - factor * self.smaller_pile)
        scale = np.where(rare, 1.0, merged)[:, np.newaxis]
        return Population(self.rows * scale ** np.array([1, 1, 1, 1, 2, 2, 1]), self.shares * factor / scale[:, 0])

    @property
    def signal(self) -> float:
        """Balanced accuracy's lead over 0.5, in standard deviations of one item."""
        cells = self.rows[:, _CELLS]
        caught, missed, false_fails, left_alone = mean = self.shares @ cells
        by_fails = (cells[:, 0] * missed - cells[:, 1] * caught) / (caught + missed) ** 2
        by_passes = (cells[:, 3] * false_fails - cells[:, 2] * left_alone) / (false_fails + left_alone) ** 2
        deviation = sqrt(self.shares @ ((by_fails + by_passes) / 2) ** 2)
        return (float(balanced_accuracy(mean)) - 0.5) / max(deviation, 1e-6)


def _counts(draws: int, rate: float, correlation: float) -> Floats:
    """The chance of each count from 0 to ``draws``."""
    from scipy.stats import betabinom, binom

    counts = np.arange(draws + 1)
    if correlation == 0 or rate in (0, 1):
        return np.asarray(binom.pmf(counts, draws, rate), dtype=np.float64)
    scale = 1 / correlation - 1
    return np.asarray(betabinom.pmf(counts, draws, rate * scale, (1 - rate) * scale), dtype=np.float64)


@dataclass(frozen=True)
class SimulatedTest:
    """A study with a pile on fewer than ``min_items`` items shows nothing."""

    seed: int
    min_items: int = 5
    small_sample: bool = False


def chance_to_show(population: Population, items: int, test: SimulatedTest) -> float:
    if items > 400 and items * population.smaller_pile > 150:
        # With so many items both intervals are the normal one, and simulating them would only cost time.
        return NormalDist().cdf(population.signal * sqrt(items) - Z)
    random = np.random.RandomState([test.seed, items])
    if items > _MOST_SIMULATED:
        population = population.condensed(items / _MOST_SIMULATED)
        items = _MOST_SIMULATED
    # One set of resamples serves every study: their items are independent, so it is new to each of them.
    resamples = random.multinomial(items, np.full(items, 1 / items), size=RESAMPLES).astype(np.float64)
    shown = 0
    for _ in range(STUDIES // _STUDIES_AT_ONCE):
        studies = population.rows[random.choice(len(population.rows), (_STUDIES_AT_ONCE, items), p=population.shares)]
        enough = (studies[..., _SQUARES] > 0).sum(axis=1).min(axis=-1) >= test.min_items
        studies = studies[enough]
        shown += int(
            (small_sample_clears(studies) if test.small_sample else _bootstrap_clears(studies, resamples)).sum()
        )
    return shown / STUDIES


def _bootstrap_clears(studies: Floats, resamples: Floats) -> Bools:
    """The interval starts above 0.5 when under 2.5% of the resamples that have both piles are at or below it."""
    caught, missed, false_fails, left_alone = (np.ascontiguousarray(studies[..., n]) @ resamples.T for n in range(4))
    kept = ((caught + missed > 0) & (false_fails + left_alone > 0)).sum(axis=-1)
    ahead = (caught * left_alone > missed * false_fails * (1 + 1e-9)).sum(axis=-1)
    return np.asarray(kept - ahead < kept * (1 - CONFIDENCE) / 2)


def small_sample_clears(studies: Floats) -> Bools:
    """``stats.small_sample``'s decision, for many studies at once."""
    total_share = np.zeros(len(studies))
    below = np.zeros(len(studies))
    for right, wrong, squares in ((0, 1, 4), (3, 2, 5)):
        hits = studies[..., right]
        sizes = studies[..., right] + studies[..., wrong]
        total = sizes.sum(axis=-1)
        items = (sizes > 0).sum(axis=-1)
        share = hits.sum(axis=-1) / total
        least = total**2 / (sizes**2).sum(axis=-1)
        most = total**2 / studies[..., squares].sum(axis=-1)
        scatter = ((hits - share[:, np.newaxis] * sizes) ** 2).sum(axis=-1) / total**2
        size = np.clip(ratio(share * (1 - share) * (items - 1), scatter * items), least, most)
        size = np.where(scatter < 1e-24, least, size)
        total_share += share
        below += (share - [wilson(*pile).low for pile in zip(share, size, strict=True)]) ** 2
    return np.asarray(total_share - np.sqrt(below) > 1 + 1e-12)


class Power(NamedTuple):
    items: int
    chance: float


class StudySize(NamedTuple):
    items: int | None
    """None if ``MOST_LABELS`` would not do."""
    curve: list[Power]
    """What it was read from. Empty for a judge that is no better than always-PASS."""


def items_needed(population: Population, test: SimulatedTest, chance: float) -> StudySize:
    """The size of a study that has this chance."""

    def power(items: int) -> Power:
        return Power(items, chance_to_show(population, items, test))

    most = int(MOST_LABELS / population.labels_per_item)
    if population.signal < 1e-9:
        return StudySize(None, [])
    guess = ((Z + NormalDist().inv_cdf(chance)) / population.signal) ** 2
    guess = min(max(guess, 1.3 * test.min_items / population.smaller_pile), most)
    curve = [power(size) for size in sorted({min(max(round(guess * step), 1), most) for step in _GRID})]
    while curve[-1].chance < chance and curve[-1].items < most:
        curve.append(power(min(ceil(curve[-1].items * 1.4), most)))
    while curve[0].chance >= chance and curve[0].items > 1:
        curve.insert(0, power(curve[0].items // 2))
    if curve[-1].chance < chance:
        return StudySize(None, curve)
    short = max(n for n, point in enumerate(curve) if point.chance < chance)
    few, many = curve[short : short + 2]
    # The curve is nearly straight in normal scores against the square root of the size.
    start, goal, end = (
        NormalDist().inv_cdf(min(max(one, 1e-3), 1 - 1e-3)) for one in (few.chance, chance, many.chance)
    )
    root = sqrt(few.items) + (sqrt(many.items) - sqrt(few.items)) * (goal - start) / (end - start)
    return StudySize(min(max(round(root**2), few.items + 1), many.items), curve)
