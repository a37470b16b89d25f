"""One model less another, on the questions that both answered."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stamp_dagster.core.figures import Estimate
from stamp_dagster.core.scale import exact
from stamp_dagster.stats.bootstrap import CONFIDENCE, Interval, count_items
from stamp_dagster.stats.pass_rate import Rate, difference_interval
from stamp_dagster.studies.rates.answerers import Answerer, Answerers, Estimator

DIFFERENCE_NAMES: dict[Estimator, str] = {
    "corrected": "difference",
    "raw": "raw_difference",
    "labels": "labels_difference",
}
_BY: dict[Estimator, str] = {
    "corrected": "by the judge corrected with the labels (prediction-powered)",
    "raw": "by the judge alone",
    "labels": "by the labels alone",
}


class ModelDifference(Estimate):
    pair: list[str]
    judge: str | None = None
    paired: bool
    """False if the two share too few items, so that each stands on all of its own."""
    shown: bool | None = None
    """Whether it stands, allowing for every pair of the models that are ranked."""


@dataclass(frozen=True)
class ModelPair:
    """Two models, each with the draws on which it is set against the other."""

    a: Answerer
    b: Answerer
    paired: bool

    @classmethod
    def of(cls, answerers: Answerers, a: Answerer, b: Answerer) -> Self:
        """Items that one was not asked may be the harder ones, and in pairs one may have met stronger rivals.

        So they go by the items that both answered, or the pairs in which they met, where there are enough of those.
        """
        met = answerers.evidence.scale.compares
        of_a, of_b = (one.rows if met else one.items for one in (a, b))
        shared = cls(a.on(np.isin(of_a, of_b)), b.on(np.isin(of_b, of_a)), paired=True)
        enough = a.intake.min_items if met else min(count_items(a.items), count_items(b.items)) / 2
        return shared if count_items(shared.a.items) >= enough else cls(a, b, paired=False)

    def rates(self, estimator: Estimator) -> tuple[Rate, Rate] | None:
        a = self.a.rate_by(estimator).rate
        b = self.b.rate_by(estimator).rate
        return (a, b) if a and b else None

    def lead(self, estimator: Estimator) -> float:
        """A's, from -1 to 1. It is 0 where it is not measured."""
        if estimator == "raw":
            a, b = self.a.judges_mean, self.b.judges_mean
            return 0.0 if a is None or b is None else round(a - b, 12)
        rates = self.rates(estimator)
        return round(rates[0].value - rates[1].value, 12) if rates else 0.0

    def interval(self, estimator: Estimator, confidence: float = CONFIDENCE) -> Interval | None:
        rates = self.rates(estimator)
        return difference_interval(*rates, confidence) if rates and min(len(one.items) for one in rates) > 1 else None

    def figure(self, answerers: Answerers, estimator: Estimator) -> ModelDifference:
        """In the units of its scale."""
        why_not = "another model's answer" + ", or not shared by the two" * self.paired
        selection = answerers.selection(estimator, self.a, self.b, why_not=why_not)
        judge = None if estimator == "labels" else answerers.judge
        pair = [self.a.name, self.b.name]
        figure = ModelDifference(value=None, n=selection.size, pair=pair, judge=judge, paired=self.paired)
        figure = figure.traced(answerers.subject(estimator), selection)
        if (rates := self.rates(estimator)) is None:
            lacking = next(one for one in (self.a, self.b) if one.rate_by(estimator).rate is None)
            return figure.but(note=f"{lacking.name}: {lacking.rate_by(estimator).why_not}")
        a, b = rates
        scale = answerers.scale(estimator)
        span = scale.merit_span
        figure = figure.but(
            value=span * (a.value - b.value),
            items=len(np.union1d(a.items, b.items)),
            formula=f"{exact(span)} * " * (span != 1) + f"({a.value!r} - {b.value!r})",
            meaning=f"The first model's {scale.rate_name} less the second's, {_BY[estimator]}. The interval joins "
            "their Wilson intervals, with the correlation that the items which they share give them.",
        )
        found = self.interval(estimator)
        return figure.but(low=span * found.low, high=span * found.high) if found else figure.on_one_item()
