"""The next cheapest judge, which looks only at how long an answer is, and each judge's lead over it."""

from dataclasses import replace
from typing import Self

import numpy as np

from stamp_dagster.core.figures import Estimate, Figure
from stamp_dagster.scales.ratings import RatingScore
from stamp_dagster.studies.intake.evidence import Evidence, Person
from stamp_dagster.studies.intake.ratings import RatingComparison, decided, estimate, gap_between

_NO_LENGTH = "it has no length"


class LengthScore(Estimate):
    prefers: str | None = None
    """Longer answers or shorter ones, whichever scores better."""


class LengthBaseline:
    def __init__(self, score: RatingScore, longer: RatingComparison) -> None:
        self._score = score
        self._prefers_longer = (value := longer.value(score)) is None or value >= 0.5
        self._comparison = longer if self._prefers_longer else replace(longer, codes=1 - longer.codes)

    @classmethod
    def of(cls, evidence: Evidence, person: Person) -> Self | None:
        """None where the scale has no such judge, or no draw has a length."""
        score = evidence.scale.length_score
        columns = ["length", "length_b"] if evidence.scale.compares else ["length"]
        lengths = evidence.draws.reindex(columns=columns).select_dtypes("number").to_numpy(dtype=float, na_value=np.nan)
        if not isinstance(score, RatingScore) or lengths.shape[1] < len(columns):
            return None
        codes = (1 + np.sign(-np.diff(lengths))) / 2 if evidence.scale.compares else lengths
        if not (known := ~np.isnan(codes[:, 0])).any():
            return None
        selection = decided(person).where(known, _NO_LENGTH).showing(**dict(zip(columns, lengths.T, strict=True)))
        return cls(score, RatingComparison(evidence.items, person, codes, selection))

    def figure(self) -> Figure:
        prefers = "longer" if self._prefers_longer else "shorter"
        meaning = f"The {self._score.name} of preferring {prefers} answers, which scores better than the reverse."
        found = self._comparison.estimate(replace(self._score, meaning=f"{meaning} {self._score.meaning}"))
        return found if found.value is None else LengthScore.of(found, prefers=prefers)

    def lead(self, judge: RatingComparison) -> Figure:
        """A judge's score less that of length, on the judge's own draws."""
        score = self._score
        judge = judge.where(~np.isnan(self._comparison.codes[:, 0]), _NO_LENGTH)
        length = replace(judge, codes=self._comparison.codes)
        meaning = "The judge's deciding score less what length alone scores on the same draws, paired by item."
        tally = score.tally(judge.ratings).beside(score.tally(length.ratings))
        return estimate(
            gap_between(score, meaning), tally, judge.selection.showing(**self._comparison.selection.columns)
        )
