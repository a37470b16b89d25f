"""Each further labeller against the reference and against the others, and each judge against both."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from stamp_dagster.core.figures import Count, Estimate, Figure, Figures, figures_behind, traced, under
from stamp_dagster.core.scale import Measure, exact
from stamp_dagster.core.selection import Selection
from stamp_dagster.core.subject import Subject
from stamp_dagster.scales.pass_fail import AC1, BALANCED_ACCURACY, PASS_FAIL
from stamp_dagster.scales.ratings import RatingScale, RatingScore
from stamp_dagster.stats import agreement
from stamp_dagster.stats.agreement import FALSE_FAIL, MISSED, Floats, ratio
from stamp_dagster.studies.intake.comparison import Comparison, Resampler
from stamp_dagster.studies.intake.evidence import Evidence, Marks, Person, entrants
from stamp_dagster.studies.intake.ratings import RatingComparison, decided
from stamp_dagster.studies.intake.scores import compare
from stamp_dagster.studies.intake.step_four import above
from stamp_dagster.studies.intake.subjects import scored
from stamp_dagster.studies.labelling.consensus import consensus_figures
from stamp_dagster.studies.labelling.plan import LabellingStudy
from stamp_dagster.studies.labelling.planner import planner_figures
from stamp_dagster.studies.rates.model_rates import pass_rate_figures

MOST_PAIRED = 6
"""Pairs grow as the square of a crowd, so only this many further labellers are set against each other."""
_THIS = "this labeller"
_REFERENCE = "the reference labeller"
_NOTHING_SHARED = f"No draw has a {PASS_FAIL.wording} from each of them."
_WHY_NOT = {
    BALANCED_ACCURACY: "It needs shared draws that the labeller failed and shared draws that they passed.",
    AC1: _NOTHING_SHARED,
}


class LabellerCount(Count):
    """The draws that one person labelled, and what the plan says about them."""

    labeller: str
    fails: int | None
    unsure: int
    name: str | None = None
    relation: str | None = None
    pay: str | None = None


def labeller_figures(study: LabellingStudy, evidence: Evidence, shadow: Figures) -> Figures:
    """Everything that the labels say beyond step four."""
    figures: Figures = {}
    for criterion in study.criteria:
        own = evidence.on(criterion)
        made = _people_figures(study, own) | consensus_figures(study, own)
        if criterion.scale is PASS_FAIL:
            made |= _pair_figures(study, own, [name for name in own.labels.names if name != study.reference])
            made |= planner_figures(study, own, figures_behind(criterion.id, shadow))
        figures |= criterion.own(made | pass_rate_figures(study, own))
    return figures


def _subject(study: LabellingStudy, labeller: str, against: str | None, *judges: str) -> Subject:
    return scored(study, "labellers", "labeller_scores", judges=judges, labellers=(labeller, against))


def _people_figures(study: LabellingStudy, evidence: Evidence) -> Figures:
    names = evidence.labels.names
    if len(names) < 2 and not study.plan.labellers:
        return {}
    figures: Figures = {}
    for name in sorted(names, key=lambda one: one != study.reference):
        second = evidence.person(name)
        own: Figures = {"labelled": _labelled(study, name, second)}
        if name != study.reference:
            first = evidence.reference(study, without=name)
            if isinstance(scale := evidence.scale, RatingScale):
                own |= _on_ratings(study, evidence, scale.deciding, first, second)
            else:
                own |= _on_piles(study, evidence, first, second)
        figures |= traced(under(f"labellers/{name}", own), _subject(study, name, study.reference))
    return figures


def _of_judge(study: LabellingStudy, judge: str, labeller: Person, figures: Figures) -> Figures:
    return traced(under(f"judges/{judge}", figures), _subject(study, str(labeller.name), study.reference, judge))


def _on_piles(study: LabellingStudy, evidence: Evidence, first: Person, second: Person) -> Figures:
    pair = _paired(study, evidence, first, second)
    figures = _against_the_first(pair, _THIS, _REFERENCE, weighted=first.weighted or second.weighted)
    for judge in entrants(study, PASS_FAIL):
        marks = evidence.judge(judge)
        scores = _scores(compare(evidence, second, marks, study.plan), "the judge", _THIS)
        figures |= _of_judge(study, judge, second, scores | ({} if marks.does_nothing else _strictness(pair, marks)))
    return figures


def _on_ratings(
    study: LabellingStudy, evidence: Evidence, score: RatingScore, first: Person, second: Person
) -> Figures:
    def estimate(comparison: RatingComparison, rater: str, reference: str) -> Figures:
        between = replace(score, meaning=f"{score.meaning} Here {rater} is set against {reference}.")
        return {score.name: comparison.estimate(between)}

    weights = _shared_weights(first, second)
    shared = _shared(decided(first), second, weights)
    pair = RatingComparison(evidence.items, replace(first, weights=weights), second.codes[:, np.newaxis], shared)
    figures = estimate(pair, _THIS, _REFERENCE)
    for judge in study.roster:
        own = RatingComparison.of(evidence.items, second, evidence.judge(judge), study.plan.intake.cut_draws)
        figures |= _of_judge(study, judge, second, estimate(own, "the judge", _THIS))
    return figures


def _shared_weights(first: Person, second: Person) -> Floats:
    """Rounds are taken in order, so the smaller of two chances is that of being labelled by both."""
    return np.maximum(first.weights, second.weights)


def _shared(labelled: Selection, second: Person, weights: Floats) -> Selection:
    shared = labelled & replace(second.labelled, columns={})
    return shared.showing(weight=weights, other_label=second.scale.values_of(second.codes))


def _paired(study: LabellingStudy, evidence: Evidence, first: Person, second: Person) -> Comparison:
    weights = _shared_weights(first, second)
    shared = _shared(first.labelled, second, weights)
    return Comparison(evidence.items, first.failed, second.failed, weights, shared, study.plan)


def _pair_figures(study: LabellingStudy, evidence: Evidence, names: list[str]) -> Figures:
    """Adjudicated labels are made from two people's, so only this says how well those two agree."""
    busiest = sorted(names, key=lambda name: -evidence.person(name).labelled.size)[:MOST_PAIRED]
    people = {name: evidence.person(name) for name in sorted(busiest)}
    figures: Figures = {}
    for first, second in combinations(people, 2):
        pair = _paired(study, evidence, people[first], people[second])
        if pair.counted.any():
            weighted = people[first].weighted or people[second].weighted
            for name, one in _against_the_first(pair, second, first, weighted=weighted).items():
                paired = one.but(pair=[second, first]).traced(_subject(study, second, first))
                figures[f"labellers/{second}/against/{first}/{name}"] = paired
    return figures


def _labelled(study: LabellingStudy, name: str, person: Person) -> Figure:
    described = study.plan.labellers.get(name)
    return LabellerCount(
        value=person.labelled.size,
        n=person.all_draws.size,
        meaning=f"The draws that this labeller marked {person.scale.wording}.",
        labeller=name,
        fails=int(person.failed.sum()) if person.scale is PASS_FAIL else None,
        unsure=int(person.unsure.sum()),
        **(described.model_dump() if described else {}),
    ).traced(selection=person.all_draws)


def _headline(comparison: Comparison, rater: str, reference: str) -> Figures:
    between = f"Here {rater} is set against {reference}."
    return {
        score.name: comparison.scores.estimate(
            replace(score, meaning=f"{score.meaning} {between}", why_not=_WHY_NOT.get(score, score.why_not))
        )
        for score in PASS_FAIL.scores_in("headline")
    }


def _scores(comparison: Comparison, rater: str, reference: str) -> Figures:
    return {
        "caught": comparison.caught(f"The FAILs of {reference} that {rater} failed too."),
        "false_fails": comparison.false_fails(f"The PASSes of {reference} that {rater} failed."),
        **_headline(comparison, rater, reference),
    }


def _against_the_first(pair: Comparison, second: str, first: str, *, weighted: bool) -> Figures:
    """``second`` and ``first`` are what the figures' meanings call the two."""
    disputed = Count(
        value=pair.counts.missed + pair.counts.false_fails,
        n=pair.selection.size,
        meaning="The draws that one passed and the other failed.",
    )
    disagreement = Measure(
        statistic=lambda sums: 1 - agreement.plain_agreement(sums),
        meaning=f"The share of draws on which {second} and {first} differ.",
        formula=lambda sums: f"({exact(sums[MISSED])} + {exact(sums[FALSE_FAIL])}) / {exact(sums.sum())}",
        why_not=_NOTHING_SHARED,
    )
    stricter_by = Measure(
        statistic=lambda sums: ratio(sums[..., FALSE_FAIL] - sums[..., MISSED], sums.sum(axis=-1)),
        meaning=f"{'This labeller' if second == _THIS else second}'s FAIL share less {first}'s, on the same draws.",
        formula=lambda sums: f"({exact(sums[FALSE_FAIL])} - {exact(sums[MISSED])}) / {exact(sums.sum())}",
        why_not=_NOTHING_SHARED,
    )
    figures = _scores(pair, second, first) | {
        "disputed": disputed.traced(selection=pair.selection),
        "disagreement": pair.scores.estimate(disagreement),
        "stricter_by": pair.scores.estimate(stricter_by),
    }
    if weighted:
        figures |= {f"{name}_unweighted": one for name, one in _headline(pair.unweighted(), second, first).items()}
    return figures


def _strictness(pair: Comparison, judge: Marks) -> Figures:
    """Is the judge stricter than both people, or does the second take its side against the first?"""
    shared = pair.selection & judge.deciding(pair.plan.intake.cut_draws)
    people = (("reference", _REFERENCE, pair.reference_failed), ("labeller", _THIS, pair.judge_failed))
    gaps = {
        f"stricter_than_{name}": _mean(
            pair,
            judge.failed.astype(float) - failed,
            shared,
            f"The judge's FAIL share less {who}'s, on the draws that both people labelled.",
            _NOTHING_SHARED,
        )
        for name, who, failed in people
    }
    backed = _mean(
        pair,
        pair.judge_failed.astype(float),
        shared.where(judge.failed & ~pair.reference_failed, "not one of the judge's false FAILs"),
        "The share of the judge's false FAILs that this labeller failed too.",
        "The judge has no false FAIL on the draws that both people labelled.",
    )
    return {**gaps, "false_fails_backed": backed, "strictness": _finding(*gaps.values()).traced(selection=shared)}


def _mean(pair: Comparison, values: Floats, selection: Selection, meaning: str, why_not: str) -> Estimate:
    mean = Measure(
        statistic=lambda sums: ratio(sums[..., 0], sums[..., 1]),
        meaning=meaning,
        formula=lambda sums: " / ".join(map(exact, sums)),
        why_not=why_not,
    )
    terms = np.stack([pair.weights * values, pair.weights], axis=-1)[selection.counted]
    return Resampler(selection, pair.items, terms, pair.plan).estimate(mean)


def _finding(first: Estimate, second: Estimate) -> Figure:
    if first.low is None or first.high is None or second.low is None or second.high is None:
        return Estimate(value=None, note=first.note, n=first.n, single_item=first.single_item)
    lowest = min(first.low, second.low)
    highest = max(first.high, second.high)
    return Figure(
        value="stricter" if above(lowest, 0) else "more lenient" if above(0, highest) else "not shown",
        n=first.n,
        formula=f"'stricter' if {lowest} > 1e-12 else 'more lenient' if {highest} < -1e-12 else 'not shown'",
        meaning="Whether the intervals of the judge's FAIL share less each person's are on the same side of zero.",
    )
