"""Step three: a judge's probabilities against the labels."""

from dataclasses import dataclass, replace
from math import fsum

import numpy as np

from stamp_dagster.core.figures import Figure, Figures, not_measured, traced
from stamp_dagster.core.scale import Measure, exact
from stamp_dagster.scales.ratings import CONCORDANCE
from stamp_dagster.stats.agreement import Floats, ratio
from stamp_dagster.stats.bootstrap import count_items
from stamp_dagster.studies.intake.comparison import Comparison, Resampler
from stamp_dagster.studies.intake.ratings import RatingComparison
from stamp_dagster.studies.intake.scores import Absent
from stamp_dagster.studies.intake.step_four import above

BINS = 10
_NO_PROBABILITY = "No labelled draw has a probability, so only the verdict counts."
# The sums that the Brier scores are made of.
_WEIGHT, _FAILS, _SQUARES = range(3)


@dataclass(frozen=True)
class Bin:
    """Draws with much the same probability. All but ``n`` are weighted sums."""

    n: int
    weight: float
    said: float
    failed: float


class CalibrationError(Figure):
    value: float
    bins: list[Bin]


def _base_rate_brier(sums: Floats) -> Floats:
    rate = ratio(sums[..., _FAILS], sums[..., _WEIGHT])
    return rate * (1 - rate)


def _base_rate_formula(sums: Floats) -> str:
    rate = f"{exact(sums[_FAILS])} / {exact(sums[_WEIGHT])}"
    return f"{rate} * (1 - {rate})"


_BRIER = Measure(
    statistic=lambda sums: ratio(sums[..., _SQUARES], sums[..., _WEIGHT]),
    meaning="The mean squared gap between the probability of FAIL and the label.",
    formula=lambda sums: f"{exact(sums[_SQUARES])} / {exact(sums[_WEIGHT])}",
    why_not=_NO_PROBABILITY,
)
_BASE_RATE = Measure(
    statistic=_base_rate_brier,
    meaning="The Brier score of always forecasting the FAIL rate.",
    formula=_base_rate_formula,
    why_not=_NO_PROBABILITY,
)
_GAIN = Measure(
    statistic=lambda sums: _BASE_RATE.statistic(sums) - _BRIER.statistic(sums),
    meaning="How far the judge's Brier score is below the base rate's.",
    formula=lambda sums: f"{_BASE_RATE.formula(sums)} - {_BRIER.formula(sums)}",
    why_not=_NO_PROBABILITY,
)


_AUC = replace(
    CONCORDANCE,
    meaning="The area under the ROC curve: the chance that a FAIL gets a higher probability of FAIL than a PASS does.",
    why_not="It needs probabilities on draws that the person failed and on draws that they passed.",
)


def calibration_figures(comparison: Comparison, probabilities: Floats) -> Figures:
    selection = comparison.selection.where(~np.isnan(probabilities), "no probability")
    selection = selection.showing(probability=probabilities)
    if not (kept := selection.counted).any():
        usable = Absent() if comparison.does_nothing else not_measured(_NO_PROBABILITY)
        return traced({"brier_gain": Absent(), "confidence_usable": usable}, selection=selection)
    said = probabilities[kept]
    failed = comparison.reference_failed[kept]
    weights = comparison.weights[kept]
    terms = np.stack([weights, weights * failed, weights * (said - failed) ** 2], axis=-1)
    scores = Resampler(selection, comparison.items, terms, comparison.plan)
    gain = scores.estimate(_GAIN)
    error = _calibration_error(said, weights * failed, weights, float(scores.sums[_WEIGHT]))

    intake = comparison.plan.intake
    piles = (count_items(comparison.items[kept][pile]) for pile in (failed, ~failed))
    if min(piles) < intake.min_items or gain.low is None:
        usable = not_measured("Too few items are labelled, so only the verdict counts.")
    else:
        usable = Figure(
            value=above(gain.low, 0) and not above(error.value, intake.max_calibration_error),
            meaning="Whether the gain's interval is above zero and the calibration error is within the plan's limit.",
            formula=f"{gain.low!r} > 0 and {error.value!r} <= {intake.max_calibration_error}",
        )
    figures = {
        "brier": scores.estimate(_BRIER),
        "brier_base_rate": scores.estimate(_BASE_RATE),
        "brier_gain": gain,
        "calibration_error": error,
        "confidence_usable": usable,
    }
    return traced(figures, selection=selection)


def area_under_curve(comparison: RatingComparison, probabilities: Floats) -> Figure:
    """It needs no threshold: only the order of the probabilities counts."""
    comparison = replace(comparison, codes=-probabilities[:, np.newaxis]).where(
        ~np.isnan(probabilities), "no probability"
    )
    if not comparison.selection.size:
        return Absent().traced(selection=comparison.selection)
    return replace(comparison, selection=comparison.selection.showing(probability=probabilities)).estimate(_AUC)


def _calibration_error(said: Floats, fail_weights: Floats, weights: Floats, total: float) -> CalibrationError:
    places = np.minimum((said * BINS).astype(int), BINS - 1)
    bins = [
        Bin(n=int(at.sum()), weight=fsum(weights[at]), said=fsum((weights * said)[at]), failed=fsum(fail_weights[at]))
        for at in (places == place for place in np.unique(places))
    ]
    gaps = " + ".join(f"abs({exact(one.said)} - {exact(one.failed)})" for one in bins)
    return CalibrationError(
        value=fsum(abs(one.said - one.failed) for one in bins) / total,
        n=len(said),
        bins=bins,
        meaning=f"The mean gap between forecast and observed FAILs, over {BINS} bins of equal width.",
        formula=f"({gaps}) / {exact(total)}",
    )
