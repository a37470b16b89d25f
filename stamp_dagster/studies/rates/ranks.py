"""The models in order, with intervals that hold for all of them together."""

from collections import Counter
from collections.abc import Iterable
from itertools import combinations
from math import comb
from typing import NamedTuple

from stamp_dagster.core.figures import Figure, Figures, not_measured
from stamp_dagster.core.subject import Needs
from stamp_dagster.stats.bootstrap import CONFIDENCE
from stamp_dagster.studies.rates.answerers import NO_MODEL, Answerer, Answerers, Estimator
from stamp_dagster.studies.rates.differences import DIFFERENCE_NAMES, ModelPair

MOST_RANKED = 50
MOST_PAIRED = 6
"""Past this many, a model's difference is published against the first alone."""
_MEANING = (
    "One more than the number of models that lead this one, {by}. Its interval takes in every place that no "
    "difference rules out, after Bonferroni's correction for all pairs, so the intervals hold together."
)


class Rank(Figure):
    model: str
    judge: str
    among: int | None = None
    """The number of models that are ranked."""
    corrected: bool | None = None
    """False where too few models have labels, so that it rests on the judge alone."""
    by_judge_alone: int | None = None


class _Outcome(NamedTuple):
    """All that ranking needs of two models. A ``ModelPair`` holds copies of their draws, so none is kept."""

    a: Answerer
    b: Answerer
    lead: float
    """A's, by the estimator that ranks."""
    raw_lead: float
    shown: bool
    """Whether the lead stands, allowing for every pair."""


def rank_figures(answerers: Answerers) -> Figures:
    """Where two models or more have a corrected rate, only those are ranked."""
    judge = answerers.judge
    models = [one for name, one in answerers.models.items() if name != NO_MODEL]
    if len(models) > MOST_RANKED:
        why = f"There are {len(models):,} models, and up to {MOST_RANKED} are ranked."
        return {"pass_rate/ranks": not_measured(why).traced(answerers.subject("labels").but(needs=Needs()))}
    estimator: Estimator = "corrected" if sum(bool(one.rate_by("corrected").rate) for one in models) > 1 else "raw"
    ranked = [one for one in models if one.rate_by(estimator).rate]
    if len(ranked) < 2:
        return {}
    confidence = 1 - (1 - CONFIDENCE) / comb(len(ranked), 2)
    outcomes = [_outcome(answerers, a, b, estimator, confidence) for a, b in combinations(ranked, 2)]
    ahead = _times_behind((one.a, one.b, one.lead) for one in outcomes)
    ahead_by_judge = _times_behind((one.a, one.b, one.raw_lead) for one in outcomes)
    beaten = _times_behind((one.a, one.b, one.lead) for one in outcomes if one.shown)
    beats = _times_behind((one.b, one.a, one.lead) for one in outcomes if one.shown)
    selection = answerers.selection(estimator, *ranked)
    by = "by the judge alone" if estimator == "raw" else "once the labels correct the judge"

    def rank(model: Answerer) -> Rank:
        name = model.name
        if model not in ranked:
            return Rank(value=None, note=model.rate_by(estimator).why_not, model=name, judge=judge)
        return Rank(
            value=1 + ahead[name],
            low=1 + beaten[name],
            high=len(ranked) - beats[name],
            n=selection.size,
            among=len(ranked),
            formula=f"1 + {ahead[name]}",
            meaning=_MEANING.format(by=by),
            model=name,
            judge=judge,
            corrected=estimator == "corrected",
            by_judge_alone=1 + ahead_by_judge[name],
        )

    figures: Figures = {
        f"pass_rate/rank/{judge}/{one.name}": rank(one).traced(answerers.subject(estimator), selection)
        for one in models
    }
    first = sorted(ranked, key=lambda one: ahead[one.name])[:MOST_PAIRED]
    for a, b, _, _, shown in outcomes:
        if first[0] in (a, b) or (a in first and b in first):
            figures |= _differences(answerers, ModelPair.of(answerers, a, b), estimator, shown=shown)
    return figures


def _outcome(answerers: Answerers, a: Answerer, b: Answerer, estimator: Estimator, confidence: float) -> _Outcome:
    pair = ModelPair.of(answerers, a, b)
    interval = pair.interval(estimator, confidence)
    shown = interval is not None and not interval.low <= 0 <= interval.high
    return _Outcome(a, b, pair.lead(estimator), pair.lead("raw"), shown)


def _times_behind(leads: Iterable[tuple[Answerer, Answerer, float]]) -> Counter[str]:
    """By model. Each entry has two models, and the first one's lead."""
    return Counter((b if lead > 0 else a).name for a, b, lead in leads if lead)


def _differences(answerers: Answerers, pair: ModelPair, deciding: Estimator, *, shown: bool) -> Figures:
    """An id names its two in the order of their names, so that it does not change with the result."""
    figures: Figures = {}
    for estimator, name in DIFFERENCE_NAMES.items():
        one = pair.figure(answerers, estimator)
        parts = ["pass_rate", name, *filter(None, [one.judge]), *one.pair]
        figures["/".join(parts)] = one.but(shown=shown) if estimator == deciding else one
    return figures
