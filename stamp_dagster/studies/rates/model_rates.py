"""Each answering model's rate: by a seated judge, by the labels, and by the judge corrected with the labels."""

from math import fsum

import numpy as np

from stamp_dagster.core.figures import Estimate, Figures, not_measured
from stamp_dagster.core.scale import Scale, exact
from stamp_dagster.core.subject import Needs
from stamp_dagster.scales.pass_fail import PASS_FAIL
from stamp_dagster.stats.pass_rate import Rate
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.intake.subjects import scored
from stamp_dagster.studies.rates.answerers import Answerer, Answerers, Estimator, places_of
from stamp_dagster.studies.rates.ranks import rank_figures

MOST_MODELS = 200
LEAST_GAIN = 0.05
_INTERVAL = "the interval is Wilson's, at the size that the variance between items is worth"
_OF_PASSES: dict[Estimator, str] = {
    "raw": "The share of this model's draws that the judge passed, of those with a verdict",
    "labels": "The weighted share of this model's labelled draws that the reference labeller passed",
}
_MEANINGS: dict[Estimator, str] = {
    "raw": "This model's {rate} by the judge, on the draws with a verdict",
    "labels": "This model's weighted {rate} by the reference labeller, on the labelled draws",
    "corrected": "The labels' weighted {rate}, moved by how far the judge's rate on all of this model's draws is "
    "from its rate on the labelled ones (prediction-powered)",
}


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


def pass_rate_figures(study: IntakeStudy, evidence: Evidence) -> Figures:
    """On one criterion. A candidate's verdicts count in no rate."""
    if not (study.seated and evidence.scale.rate_name):
        return {}
    if (models := len(places_of(evidence))) > MOST_MODELS:
        why = f"The model column holds {models:,} names, and pass rates are given for up to {MOST_MODELS}."
        return {
            "pass_rate/models": not_measured(why).traced(scored(study, "pass_rate", "labeller_scores", needs=Needs()))
        }
    figures: Figures = {}
    for judge in study.seated:
        answerers = Answerers(study, evidence, judge)
        for name, model in answerers.models.items():
            figures[f"pass_rate/labels/{name}"] = rate_figure(answerers, model, "labels")
            figures[f"pass_rate/raw/{judge}/{name}"] = rate_figure(answerers, model, "raw")
            figures[f"pass_rate/corrected/{judge}/{name}"] = rate_figure(answerers, model, "corrected")
        figures |= rank_figures(answerers)
    return figures


def rate_figure(answerers: Answerers, model: Answerer, estimator: Estimator) -> PassRate:
    """In the units of its scale."""
    rate, n, why_not = model.rate_by(estimator)
    judge = None if estimator == "labels" else answerers.judge
    figure = PassRate(value=None, note=why_not, n=n, model=model.name, judge=judge)
    if rate:
        scale = answerers.scale(estimator)
        value, low, high = (scale.merit_range[0] + scale.merit_span * one for one in (rate.value, rate.low, rate.high))
        meaning = (scale is PASS_FAIL and _OF_PASSES.get(estimator)) or _MEANINGS[estimator].format(
            rate=scale.rate_name
        )
        formula = _in_units(scale, _formula(model, estimator, rate))
        figure = figure.but(value=value, low=low, high=high, items=len(rate.items), formula=formula)
        figure = figure.but(meaning=f"{meaning}; {_INTERVAL}.")
        figure = figure.on_one_item() if figure.items == 1 else figure
        if estimator == "corrected":
            figure = figure.but(standard_error=scale.merit_span * rate.standard_error, **_gain(model, rate))
    figure = figure.but(draws=len(model.rows)) if estimator == "raw" else figure
    return figure.traced(answerers.subject(estimator), answerers.selection(estimator, model))


def _formula(model: Answerer, estimator: Estimator, rate: Rate) -> str:
    if estimator == "raw":
        judged = model.judged[~np.isnan(model.judged)]
        return f"{exact(fsum(judged))} / {len(judged)}"
    if estimator == "labels":
        labelled = ~np.isnan(model.labels)
        return f"{fsum((model.weights * model.labels)[labelled])!r} / {fsum(model.weights[labelled])!r}"
    correction = f"{rate.trust!r} * ({rate.judge_on_all!r} - {rate.judge_on_labelled!r})"
    return f"min(max({rate.by_labels!r} + {correction}, 0), 1)"


def _in_units(scale: Scale, share: str) -> str:
    worst, _ = scale.merit_range
    return share if scale.merit_range == (0, 1) else f"{exact(worst)} + {exact(scale.merit_span)} * {share}"


def _gain(model: Answerer, rate: Rate) -> dict[str, object]:
    alone, labels, _ = model.rate_by("labels")
    assert alone
    gain = 1 - (rate.high - rate.low) / (alone.high - alone.low)
    return {"labels": labels, "narrower_by": gain, "adds_nothing": gain < LEAST_GAIN}
