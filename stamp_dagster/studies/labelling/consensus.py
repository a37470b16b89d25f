"""All of a criterion's labellers together: how far they agree, and whether a judge could stand in for one of them."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from stamp_dagster.core.figures import Estimate, Figure, Figures, not_measured, traced, under
from stamp_dagster.core.scale import exact
from stamp_dagster.core.selection import Selection
from stamp_dagster.scales.ratings import SHARE, TalliedScore
from stamp_dagster.stats import labellers as statistics
from stamp_dagster.stats.agreement import Floats, Ints
from stamp_dagster.stats.jackknife import Tally
from stamp_dagster.stats.paired import ALPHA
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.intake.label_list import LabelList
from stamp_dagster.studies.intake.ratings import estimate
from stamp_dagster.studies.intake.subjects import scored
from stamp_dagster.studies.labelling.plan import LabellingStudy

LEAST_DRAWS = 30
"""A labeller with fewer is not left out, as the alt-test's authors advise."""
PASSING_RATE = 0.5


class Alpha(Estimate):
    labellers: int
    metric: str


class WinningRate(Figure):
    value: float
    passed: bool
    epsilon: float
    p_values: dict[str, float]
    """By labeller, after the correction."""


def consensus_figures(study: LabellingStudy, evidence: Evidence) -> Figures:
    names = [name for name in evidence.labels.names if name not in study.adjudicators]
    if len(names) < 2:
        return {}
    labels = evidence.labels.by(names)
    figures = {
        "consensus/alpha": _alpha(evidence, labels).traced(
            scored(study, "consensus", "labeller_scores", labellers=names)
        )
    }
    for judge in study.roster if len(names) > 2 else ():
        subject = scored(study, "alt_test", "labeller_scores", judges=(judge,), labellers=names)
        figures |= traced(under(f"alt_test/{judge}", _alt_test(study, evidence, labels, judge)), subject)
    return figures


def _alpha(evidence: Evidence, labels: LabelList) -> Figure:
    numeric = labels.scale.is_numeric
    metric = "interval" if numeric else "nominal"
    shared = labels.votes.cast > 1
    weights = labels.most_weights
    score = TalliedScore(
        name="alpha",
        title="Alpha",
        statistic=partial(statistics.alpha, numeric=numeric),
        meaning=f"Krippendorff's {metric} alpha among the labellers: 1 if they always agree, and 0 at chance.",
        formula=lambda sums: (
            f"1 - ({exact(sums[0])} - 1) * {exact(sums[1])} / "
            f"{exact(float(statistics.expected_disagreement(sums, numeric=numeric)))}"
        ),
        why_not="It needs draws with two labels or more, and more than one value among those.",
        least=-1,
    )
    selection = evidence.all_draws.where(shared, "fewer than two labels").showing(
        labels=labels.votes.cast, weight=weights
    )
    tally = Tally.of(evidence.items[shared], (labels.votes.alpha_terms() * weights[:, np.newaxis])[shared])
    return Alpha.of(estimate(score, tally, selection), labellers=len(labels.names), metric=metric)


@dataclass(frozen=True)
class _Contest:
    """A judge against one labeller, on each draw that both graded and that has another label."""

    draws: Ints
    judge_wins: Floats
    labeller_wins: Floats


def _contests(labels: LabelList, verdicts: Floats, counts: Selection) -> dict[str, _Contest]:
    """Of a pair, the judge's alignment is its mean over both orders."""
    votes = labels.votes
    labels = labels.usable
    kept = counts.counted[labels.draws]
    draws = labels.draws[kept]
    own = labels.codes[kept]
    labeller = votes.alignment(draws, own, own)
    judge = np.nanmean([votes.alignment(draws, own, order[draws]) for order in verdicts.T], axis=0)
    wins = (statistics.wins(judge, labeller), statistics.wins(labeller, judge))
    rows = pd.Series(draws).groupby(pd.Series(labels.labellers[kept]), observed=True).indices
    return {
        str(name): _Contest(draws[at], wins[0][at], wins[1][at]) for name, at in rows.items() if len(at) >= LEAST_DRAWS
    }


def _alt_test(study: LabellingStudy, evidence: Evidence, labels: LabelList, judge: str) -> Figures:
    marks = evidence.judge(judge)
    intake = study.plan.intake
    shared = marks.deciding(intake.cut_draws).where(labels.votes.cast > 1, "fewer than two labels")
    on_one_scale = labels.scale is evidence.scale
    if not (contests := _contests(labels, marks.codes, shared) if on_one_scale else {}):
        why = f"No labeller has {LEAST_DRAWS} draws that another labeller and the judge graded on the same scale."
        return traced(dict.fromkeys(("winning_rate", "advantage"), not_measured(why)), selection=shared)
    weights = labels.most_weights
    contested = np.concatenate([one.draws for one in contests.values()])
    selection = shared.where(
        np.isin(range(len(evidence)), contested), f"its labellers have under {LEAST_DRAWS} such draws"
    )
    p_values = [
        statistics.p_below(one.labeller_wins - one.judge_wins, weights[one.draws], intake.alt_test_epsilon)
        for one in contests.values()
    ]
    corrected = dict(zip(contests, statistics.benjamini_yekutieli(p_values), strict=True))
    rejected = sum(p <= ALPHA for p in corrected.values())
    rate = WinningRate(
        value=rejected / len(contests),
        n=selection.size,
        passed=rejected / len(contests) >= PASSING_RATE,
        epsilon=intake.alt_test_epsilon,
        p_values=corrected,
        meaning="The share of labellers whom the judge could stand in for, by the alt-test. One half passes. The test "
        "treats draws as independent.",
        formula=f"{rejected} / {len(contests)}",
    )
    return {
        "winning_rate": rate.traced(selection=selection),
        "advantage": _advantage(evidence.items, weights, contests, selection),
    }


def _advantage(items: Ints, of_draws: Floats, contests: dict[str, _Contest], selection: Selection) -> Figure:
    """Each labeller's draws are scaled to the same total weight, so the mean over labellers is one weighted mean."""
    weights = [of_draws[one.draws] for one in contests.values()]
    tally = Tally.of_mean(
        items[np.concatenate([one.draws for one in contests.values()])],
        np.concatenate([one.judge_wins for one in contests.values()]),
        np.concatenate([own / own.sum() for own in weights]),
    )
    score = TalliedScore(
        **SHARE,
        name="advantage",
        title="Advantage",
        meaning="The share of draws on which the judge is at least as near the other labellers as the one left out, "
        "averaged over labellers.",
    )
    return estimate(score, tally, selection)
