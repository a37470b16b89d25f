"""Two judges on the same draws: the difference in their deciding scores, and where only one of them is right."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from stamp_dagster.core.figures import Count, Estimate
from stamp_dagster.core.scale import Codes, Scale
from stamp_dagster.core.selection import Selection
from stamp_dagster.core.words import FAIL
from stamp_dagster.scales.ratings import RatingScore
from stamp_dagster.stats import agreement
from stamp_dagster.stats.agreement import Bools, Floats
from stamp_dagster.stats.jackknife import Tally
from stamp_dagster.studies.intake.evidence import Evidence, Marks, Person
from stamp_dagster.studies.intake.ratings import RatingComparison, decided, gap_between, point


class Difference(Estimate):
    p: float | None = None
    """Two-sided, and for this difference alone."""


def gaps(scale: Scale, of_labels: Scale, labels: Codes, verdicts: Codes) -> Floats:
    """How wrong each verdict is, from 0 to 1. Scores are wrong from a quarter of their scale."""
    labels = np.where(of_labels.ties(labels), np.nan, labels)
    if not scale.is_numeric:
        return (np.abs(verdicts - labels) > 0).astype(np.float64)
    (worst, best), (least, most) = scale.merit_range, of_labels.merit_range
    found = np.abs((verdicts - worst) / (best - worst) - (labels - least) / (most - least))
    return np.where(found >= (0.25 if of_labels is scale else 0.5), found, 0.0)


def mistakes(scale: Scale, person: Person, judge: Marks) -> Bools:
    """A pair is a mistake if it is in either order."""
    return np.asarray(np.any([gaps(scale, person.scale, person.codes, order) for order in judge.codes.T], axis=0))


@dataclass(frozen=True)
class Pairing:
    evidence: Evidence
    person: Person
    a: Marks
    b: Marks
    cut_draws: str

    @cached_property
    def selection(self) -> Selection:
        """The labelled draws on which the verdicts of both count."""
        selection = decided(self.person)
        for side, judge in (("a", self.a), ("b", self.b)):
            own = judge.deciding(self.cut_draws)
            selection &= replace(own, columns={f"{name}_{side}": one for name, one in own.columns.items()})
        return selection

    def tally(self, judge: Marks) -> Tally:
        """Of the deciding score."""
        ratings = RatingComparison(self.evidence.items, self.person, judge.codes, self.selection).ratings
        if isinstance(score := self.evidence.scale.deciding, RatingScore):
            return score.tally(ratings)
        failed = self.evidence.scale.code(FAIL)
        cells = agreement.cell_of(ratings.reference == failed, ratings.judged == failed)
        return Tally.of(ratings.items, np.eye(4)[cells] * ratings.weights[:, np.newaxis])

    def score(self, judge: Marks) -> Estimate:
        """One of the two, on the draws that they share."""
        deciding = self.evidence.scale.deciding
        return point(deciding, self.tally(judge).sums, self.selection, deciding.meaning)

    def difference(self, a: str, b: str) -> Difference:
        """``a`` and ``b`` are what its meaning calls the two."""
        deciding = self.evidence.scale.deciding
        score = gap_between(
            deciding, f"The {deciding.title.lower()} of {a} less that of {b}, on the draws that both graded."
        )
        tally = self.tally(self.a).beside(self.tally(self.b))
        meaning = f"{score.meaning} The 95% interval is a jackknife over whole items, paired, with Student's t."
        found = Difference.of(point(score, tally.sums, self.selection, meaning))
        if found.value is None:
            return found
        found = found.but(items=len(tally.by_item))
        if (tested := tally.against_zero(score.statistic)) is None:
            return found.on_one_item()
        return found.but(low=tested.low, high=tested.high, p=tested.p)

    def only_right(self, judge: Marks, other: Marks) -> Bools:
        scale = self.evidence.scale
        return self.selection.counted & ~mistakes(scale, self.person, judge) & mistakes(scale, self.person, other)

    def count_only_right(self, judge: Marks, other: Marks, name: str) -> Count:
        right = self.only_right(judge, other)
        found = Count(value=int(right.sum()), n=self.selection.size, meaning=f"Draws on which only {name} is right.")
        return found.traced(selection=self.selection.showing(only_one_right=right))
