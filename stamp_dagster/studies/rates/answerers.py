"""Each answering model's draws as arrays, and its three rates: by a judge, by the labels, and by both."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import fsum, sqrt
from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from stamp_dagster.core.scale import Codes, Scale
from stamp_dagster.core.selection import Selection
from stamp_dagster.core.subject import Needs, Subject
from stamp_dagster.stats.agreement import Bools, Floats, Ints, ratio
from stamp_dagster.stats.bootstrap import count_items
from stamp_dagster.stats.pass_rate import Rate, corrected_rate, plain_rate
from stamp_dagster.studies.intake.evidence import Evidence, Person
from stamp_dagster.studies.intake.plan import Intake, IntakeStudy
from stamp_dagster.studies.intake.step_four import above
from stamp_dagster.studies.intake.subjects import scored

NO_MODEL = "(no model)"
Estimator = Literal["corrected", "raw", "labels"]
"""The judge corrected with the labels, the judge alone, or the labels alone."""
_NO_VERDICT = "The judge has no verdict that counts on this model's draws."


class RateOrReason(NamedTuple):
    """A rate from 0 to 1, or why there is none."""

    rate: Rate | None
    n: int | None = None
    why_not: str | None = None


@dataclass(frozen=True, eq=False)
class Answerer:
    """Each array has an element for each of the model's draws. A merit runs from 0 to 1, and is NaN if not known."""

    name: str
    rows: Ints
    """Their places among the volume's draws."""
    items: Ints
    judged: Floats
    labels: Floats
    weights: Floats
    intake: Intake
    only_a_sample: bool

    def on(self, kept: Bools) -> Self:
        if kept.all():
            return self
        arrays = ("rows", "items", "judged", "labels", "weights")
        return replace(self, **{name: getattr(self, name)[kept] for name in arrays})

    def rate_by(self, estimator: Estimator) -> RateOrReason:
        if estimator == "corrected":
            return self._corrected
        return self._raw if estimator == "raw" else self._by_labels

    @cached_property
    def judges_mean(self) -> float | None:
        """The raw rate's value, without the work of its interval."""
        verdicts = self.judged[~np.isnan(self.judged)].tolist()
        return fsum(verdicts) / len(verdicts) if verdicts else None

    @cached_property
    def _raw(self) -> RateOrReason:
        graded = ~np.isnan(self.judged)
        if not (n := int(graded.sum())):
            return RateOrReason(None, 0, _NO_VERDICT)
        return RateOrReason(plain_rate(self.items[graded], self.judged[graded], np.ones(n)), n)

    @cached_property
    def _by_labels(self) -> RateOrReason:
        labelled = ~np.isnan(self.labels)
        n = int(labelled.sum())
        if why_not := self._lack_of_labels():
            return RateOrReason(None, n, why_not)
        return RateOrReason(plain_rate(self.items[labelled], self.labels[labelled], self.weights[labelled]), n)

    @cached_property
    def _corrected(self) -> RateOrReason:
        if self.only_a_sample:
            return RateOrReason(None, why_not="The chances of selection point to draws that the volume does not hold.")
        if (why_not := self._lack_of_labels()) or self.judges_mean is None:
            return RateOrReason(None, why_not=why_not or _NO_VERDICT)
        n = len(self.rows)
        graded = ~np.isnan(self.judged)
        verdicts = int(graded.sum())
        if above(1 - verdicts / n, self.intake.max_unusable_share):
            # It may have graded only the labelled draws, and those are no fair sample of the rest.
            why_not = f"The judge has a verdict on only {verdicts:,} of this model's {n:,} draws."
            return RateOrReason(None, why_not=why_not)
        judged = np.where(graded, self.judged, self.judges_mean)
        return RateOrReason(corrected_rate(self.items, judged, ~np.isnan(self.labels), self.labels, self.weights), n)

    def _lack_of_labels(self) -> str | None:
        if count_items(self.items[~np.isnan(self.labels)]) < self.intake.min_items:
            return f"This model's draws have labels on fewer than {self.intake.min_items} items."
        return None


class Answerers:
    """A volume's models on one criterion, as one judge and the reference saw them."""

    def __init__(self, study: IntakeStudy, evidence: Evidence, judge: str) -> None:
        self.study = study
        self.judge = judge
        self.evidence = evidence
        self.person = evidence.reference(study)
        self.marks = evidence.judge(judge)
        intake = study.plan.intake
        self.deciding = self.marks.deciding(intake.cut_draws)
        judged = np.where(self.deciding.counted, _merits(evidence.scale, self.marks.codes), np.nan)
        labels = _merits(self.person.scale, self.person.codes[:, np.newaxis])
        only_a_sample = _is_only_the_sample(self.person, evidence.items)
        self._names = {name: evidence.draws[name].to_numpy() for name in _columns(evidence)}
        self.models: dict[str, Answerer] = {}
        for name, (rows, second) in places_of(evidence).items():
            self.models[name] = Answerer(
                name,
                rows,
                items=evidence.items[rows],
                judged=np.where(second, 1 - judged[rows], judged[rows]),
                labels=np.where(second, 1 - labels[rows], labels[rows]),
                weights=self.person.weights[rows],
                intake=intake,
                only_a_sample=only_a_sample,
            )

    def scale(self, estimator: Estimator) -> Scale:
        """Labels of PASS and FAIL correct a judge's scores to a pass rate."""
        return self.evidence.scale if estimator == "raw" else self.person.scale

    def subject(self, estimator: Estimator) -> Subject:
        judges = () if estimator == "labels" else (self.judge,)
        needs = Needs(labels=estimator != "raw", verdicts=judges)
        return scored(self.study, "pass_rate", "labeller_scores", judges=judges, needs=needs)

    def selection(self, estimator: Estimator, *models: Answerer, why_not: str = "another model's answer") -> Selection:
        own = np.zeros(len(self.evidence), dtype=bool)
        own[np.concatenate([one.rows for one in models])] = True
        draws = self.evidence.all_draws.where(own, why_not)
        if models[1:] or self.evidence.scale.compares:
            draws = draws.showing(**self._names)
        if estimator == "corrected":
            return draws & self.person.all_draws & self.marks.all_draws
        return draws & (self.deciding if estimator == "raw" else self.person.labelled)


def _columns(evidence: Evidence) -> list[str]:
    return ["model", *["model_b"] * evidence.scale.compares]


def places_of(evidence: Evidence) -> dict[str, tuple[Ints, Bools]]:
    """By model, its draws and whether its answer is a pair's second. A pair of its own answers says nothing of it."""
    names = evidence.draws[_columns(evidence)].to_numpy()
    if not (names != "").any():
        return {}
    names = np.where(names == "", NO_MODEL, names)
    rows = np.flatnonzero(names[:, 0] != names[:, 1]) if evidence.scale.compares else np.arange(len(names))
    cells = pd.Series(names[rows].ravel())
    width = names.shape[1]
    places = {str(name): np.asarray(at) for name, at in cells.groupby(cells).indices.items()}
    return {name: (rows[at // width], at % width == 1) for name, at in sorted(places.items())}


def _merits(scale: Scale, codes: Codes) -> Floats:
    """``codes`` has a column for each order, and a pair's merit is the mean of those that are usable."""
    merits = (scale.merit(codes) - scale.merit_range[0]) / scale.merit_span
    return ratio(np.nansum(merits, axis=1), (~np.isnan(merits)).sum(axis=1))


def _is_only_the_sample(person: Person, items: Ints) -> bool:
    """Whether the draws are themselves an enriched sample, so that a judge's rate over them means nothing."""
    weights = person.weights[person.usable]
    draws = len(person.weights)
    all_labelled = person.answered.size == draws and bool((weights > 1).any())
    # The weights add up to about the number of draws. They stray further where whole items were chosen.
    spreads = np.bincount(items[person.usable], np.sqrt(weights * (weights - 1)))
    return all_labelled or fsum(weights) - draws > 4 * sqrt(fsum(spreads**2))
