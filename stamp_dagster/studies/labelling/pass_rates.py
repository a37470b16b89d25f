"""Each answering model's pass rate: by a seated judge, by the labels, and by the judge corrected with the labels."""

from dataclasses import dataclass
from math import fsum, sqrt

import numpy as np
import pandas as pd

from stamp_dagster.core.figures import Estimate, Figures, not_measured
from stamp_dagster.core.selection import Selection
from stamp_dagster.core.subject import Needs, Subject
from stamp_dagster.stats.agreement import Ints
from stamp_dagster.stats.bootstrap import count_items
from stamp_dagster.stats.pass_rate import Rate, corrected_rate, plain_rate
from stamp_dagster.studies.intake.evidence import Evidence, Marks, Person
from stamp_dagster.studies.intake.plan import Intake
from stamp_dagster.studies.intake.step_four import above
from stamp_dagster.studies.intake.subjects import scored
from stamp_dagster.studies.labelling.plan import LabellingStudy

MOST_MODELS = 200
LEAST_GAIN = 0.05
UNNAMED = "(no model)"
_INTERVAL = "the interval is Wilson's, at the size that the variance between items is worth"


class PassRate(Estimate):
    draws: int | None = None
    """All of the model's, whether or not the judge has a verdict on them."""
    labels: int | None = None
    standard_error: float | None = None
    narrower_by: float | None = None
    """The share of the labels' own interval that the judge takes off."""
    adds_nothing: bool | None = None
    model: str
    judge: str | None = None


def pass_rate_figures(study: LabellingStudy, evidence: Evidence, models: "pd.Series[str]") -> Figures:
    """``models`` names each draw's model. A candidate's verdicts count in no rate."""
    if not study.seated or not (models != "").any():
        return {}

    def subject(*judges: str, needs: Needs | None = None) -> Subject:
        return scored(study, "pass_rate", "labeller_scores", judges=judges, needs=needs)

    codes, names = pd.factorize(models.where(models != "", UNNAMED), sort=True)
    if len(names) > MOST_MODELS:
        why = f"The model column holds {len(names):,} names, and pass rates are given for up to {MOST_MODELS}."
        return {"pass_rate/models": not_measured(why).traced(subject(needs=Needs()))}
    person = evidence.reference(study)
    only_a_sample = _is_only_the_sample(person)
    figures: Figures = {}
    for code, name in enumerate(map(str, names)):
        own = evidence.all_draws.where(codes == code, "another model's answer")
        model = _Model(name, own, evidence.items, person, study.plan.intake)
        alone = model.by_labels()
        figures[f"pass_rate/labels/{name}"] = alone.traced(subject())
        for judge in study.seated:
            marks = evidence.judge(judge)
            raw = model.raw(marks).but(judge=judge)
            figures[f"pass_rate/raw/{judge}/{name}"] = raw.traced(subject(judge, needs=Needs(verdicts=(judge,))))
            if only_a_sample:
                corrected = model.not_measured("The chances of selection point to draws that the volume does not hold.")
            else:
                corrected = model.corrected(marks, raw, alone)
            corrected = corrected.but(judge=judge).traced(subject(judge), own & person.all_draws & marks.all_draws)
            figures[f"pass_rate/corrected/{judge}/{name}"] = corrected
    return figures


def _is_only_the_sample(person: Person) -> bool:
    """Whether the draws are themselves an enriched sample, so that a judge's rate over them means nothing."""
    weights = person.weights[person.usable]
    draws = len(person.weights)
    all_labelled = person.answered.size == draws and bool((weights > 1).any())
    return all_labelled or fsum(weights) - draws > 4 * sqrt(fsum(weights * (weights - 1)))


@dataclass(frozen=True)
class _Model:
    """One answering model's draws, with the reference's labels."""

    name: str
    draws: Selection
    items: Ints
    person: Person
    intake: Intake

    def not_measured(self, why: str | None, n: int | None = None) -> PassRate:
        return PassRate(value=None, note=why, n=n, model=self.name)

    def _figure(self, rate: Rate, items: Ints, formula: str, meaning: str) -> PassRate:
        found = PassRate(
            value=rate.value,
            low=rate.low,
            high=rate.high,
            n=len(items),
            items=count_items(items),
            formula=formula,
            meaning=f"{meaning}; {_INTERVAL}.",
            model=self.name,
        )
        return found.on_one_item() if found.items == 1 else found

    def raw(self, judge: Marks) -> PassRate:
        selection = self.draws & judge.deciding(self.intake.cut_draws)
        if not len(graded := np.flatnonzero(selection.counted)):
            found = self.not_measured("The judge has no verdict that counts on this model's draws.", n=0)
        else:
            passed = ~judge.failed[graded]
            found = self._figure(
                plain_rate(self.items[graded], passed, np.ones(len(graded))),
                self.items[graded],
                f"{passed.sum()} / {len(graded)}",
                "The share of this model's draws that the judge passed, of those with a verdict",
            )
        return found.but(draws=self.draws.size).traced(selection=selection)

    def by_labels(self) -> PassRate:
        selection = self.draws & self.person.labelled
        labelled = np.flatnonzero(selection.counted)
        if count_items(self.items[labelled]) < self.intake.min_items:
            why = f"This model's draws have labels on fewer than {self.intake.min_items} items."
            return self.not_measured(why, n=len(labelled)).traced(selection=selection)
        passed = ~self.person.failed[labelled]
        weights = self.person.weights[labelled]
        return self._figure(
            plain_rate(self.items[labelled], passed, weights),
            self.items[labelled],
            f"{fsum(weights[passed])!r} / {fsum(weights)!r}",
            "The weighted share of this model's labelled draws that the reference labeller passed",
        ).traced(selection=selection)

    def corrected(self, judge: Marks, raw: PassRate, alone: PassRate) -> PassRate:
        if alone.low is None or alone.high is None or not raw.n:
            return self.not_measured(alone.note or raw.note)
        rows = np.flatnonzero(self.draws.counted)
        if above(1 - raw.n / len(rows), self.intake.max_unusable_share):
            # It may have graded only the labelled draws, and those are no fair sample of the rest.
            return self.not_measured(f"The judge has a verdict on only {raw.n:,} of this model's {len(rows):,} draws.")
        judged = np.where(judge.deciding(self.intake.cut_draws).counted[rows], ~judge.failed[rows], raw.number)
        person = self.person
        rate = corrected_rate(self.items[rows], judged, person.usable[rows], ~person.failed[rows], person.weights[rows])
        gain = 1 - (rate.high - rate.low) / (alone.high - alone.low)
        correction = f"{rate.trust!r} * ({rate.judge_on_all!r} - {rate.judge_on_labelled!r})"
        return self._figure(
            rate,
            self.items[rows],
            f"min(max({rate.by_labels!r} + {correction}, 0), 1)",
            "The labels' weighted pass rate, moved by how far the judge's rate on all of this model's draws is "
            "from its rate on the labelled ones (prediction-powered)",
        ).but(labels=alone.n, standard_error=rate.standard_error, narrower_by=gain, adds_nothing=gain < LEAST_GAIN)
