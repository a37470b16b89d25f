"""One rater against another, on chosen draws: the scores and their intervals."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from stamp_dagster.core.figures import Count, Estimate, Figure
from stamp_dagster.core.scale import Measure
from stamp_dagster.core.selection import Selection
from stamp_dagster.core.words import FAIL, PASS
from stamp_dagster.scales.pass_fail import BALANCED_ACCURACY
from stamp_dagster.stats import agreement, small_sample
from stamp_dagster.stats.agreement import Bools, Confusion, Floats, Ints
from stamp_dagster.stats.bootstrap import ItemPatterns, count_items, percentile_interval, sum_by_item
from stamp_dagster.studies.intake.bars import LOW
from stamp_dagster.studies.intake.plan import IntakePlan

OTHER_SEEDS = 4
_BY_ITEM = "The interval is the middle 95% of a bootstrap over whole items."


@dataclass(frozen=True)
class Resampler:
    """Terms for the draws that a selection counts, summed by item, and the bootstrap of any measure of their sums."""

    selection: Selection
    items: Ints
    """Of all of the selection's draws."""
    terms: Floats
    """A row for each draw that it counts."""
    plan: IntakePlan
    does_nothing: bool = False

    @cached_property
    def by_item(self) -> Floats:
        return sum_by_item(self.items[self.selection.counted], self.terms)

    @cached_property
    def sums(self) -> Floats:
        # Sorted first, so that the order of the items can't change the last bit.
        return np.asarray(np.sort(self.by_item, axis=0).sum(axis=0), dtype=np.float64)

    @cached_property
    def _patterns(self) -> ItemPatterns:
        return ItemPatterns.of(self.by_item)

    @cached_property
    def _resampled(self) -> Floats:
        return self._patterns.resample_sums(resamples=self.plan.intake.resamples, seed=self.plan.seed)

    @cached_property
    def _under_other_seeds(self) -> list[Floats]:
        seeds = range(self.plan.seed + 1, self.plan.seed + 1 + OTHER_SEEDS)
        patterns = self._patterns
        with ThreadPoolExecutor() as pool:  # NumPy draws without holding the interpreter's lock.
            return list(
                pool.map(lambda seed: patterns.resample_sums(resamples=self.plan.intake.resamples, seed=seed), seeds)
            )

    def rests_on_one_item(self, measure: Measure) -> bool:
        """Whether there is an item without which it would not exist, such as the only one with a FAIL."""
        if self.does_nothing and measure.fixed_for_do_nothing:
            return False
        return bool(np.isnan(measure.statistic(self.sums - self._patterns.rows)).any())

    def value(self, measure: Measure) -> float | None:
        value = float(measure.statistic(self.sums))
        return None if np.isnan(value) else value

    def point(self, measure: Measure, meaning: str) -> Estimate:
        """The measure with no interval, or "not measured" where it does not exist."""
        if (value := self.value(measure)) is None:
            return self._not_measured(measure)
        found = Estimate(value=value, n=len(self.terms), meaning=meaning, formula=measure.formula(self.sums))
        return found.traced(selection=self.selection)

    def _not_measured(self, measure: Measure) -> Estimate:
        return Estimate(value=None, note=measure.why_not, n=len(self.terms)).traced(selection=self.selection)

    def estimate(self, measure: Measure, *, other_seeds: bool = False) -> Estimate:
        """The measure with its by-item interval. A lower end that may decide a trial is given under other seeds."""
        found = self.point(measure, f"{measure.meaning} {_BY_ITEM}")
        if found.value is None or (interval := percentile_interval(measure.statistic(self._resampled))) is None:
            return self._not_measured(measure)
        found = found.but(items=len(self.by_item))
        if self.rests_on_one_item(measure):
            return found.on_one_item()
        if other_seeds or any(bar.endswith(LOW) for bar in self.plan.intake.at_least):
            others = (percentile_interval(measure.statistic(sums)) for sums in self._under_other_seeds)
            found = found.but(other_lows=[one.low for one in others if one])
        return found.but(
            low=interval.low,
            high=interval.high,
            seed=self.plan.seed,
            resamples=self.plan.intake.resamples,
            dropped=interval.dropped,
        )


@dataclass(frozen=True)
class Comparison:
    """A judge's verdicts beside a reference's, for all of a volume's draws, and the ones that count."""

    items: Ints
    reference_failed: Bools
    judge_failed: Bools
    weights: Floats
    selection: Selection
    plan: IntakePlan
    does_nothing: bool = False

    @cached_property
    def counted(self) -> Bools:
        return self.selection.counted

    @cached_property
    def cells(self) -> Ints:
        """The cell of each draw that counts."""
        return agreement.cell_of(self.reference_failed, self.judge_failed)[self.counted]

    @cached_property
    def counts(self) -> Confusion[int]:
        """With no weights."""
        return Confusion(*map(int, np.bincount(self.cells, minlength=4)))

    @cached_property
    def scores(self) -> Resampler:
        terms = np.eye(4)[self.cells] * self.weights[self.counted, np.newaxis]
        return Resampler(self.selection, self.items, terms, self.plan, self.does_nothing)

    def unweighted(self) -> "Comparison":
        return replace(self, weights=np.ones_like(self.weights))

    def items_in(self, pile: Bools) -> int:
        return count_items(self.items[self.counted & pile])

    def caught(self, meaning: str) -> Count:
        pile = self.selection.where(self.reference_failed, f"labelled {PASS}, and this counts among the {FAIL}s")
        return Count(value=self.counts.caught, n=pile.size, meaning=meaning).traced(selection=pile)

    def false_fails(self, meaning: str) -> Count:
        pile = self.selection.where(~self.reference_failed, f"labelled {FAIL}, and this counts among the {PASS}es")
        return Count(value=self.counts.false_fails, n=pile.size, meaning=meaning).traced(selection=pile)

    def small_sample(self) -> Figure:
        meaning = "Balanced accuracy, with a Wilson interval for each pile at its effective size, joined by MOVER."
        found = self.scores.point(BALANCED_ACCURACY, meaning)
        keep = self.counted
        interval = small_sample.balanced_accuracy_interval(
            self.items[keep], self.reference_failed[keep], self.judge_failed[keep], self.weights[keep]
        )
        if interval is None:
            return found
        if self.scores.rests_on_one_item(BALANCED_ACCURACY):
            return found.on_one_item()
        return found.but(low=interval.low, high=interval.high)
