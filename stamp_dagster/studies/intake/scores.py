"""A judge's counts and scores against a person."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from stamp_dagster.core.figures import Count, Figure, Figures
from stamp_dagster.core.scale import Scale
from stamp_dagster.core.selection import Selection
from stamp_dagster.scales.pass_fail import PASS_FAIL
from stamp_dagster.stats.agreement import Bools
from stamp_dagster.studies.intake.comparison import Comparison
from stamp_dagster.studies.intake.evidence import Evidence, Marks, Person
from stamp_dagster.studies.intake.plan import IntakePlan

CAUGHT = "Draws that the person failed and the judge failed too."
FALSE_FAILS = "Draws that the person passed and the judge failed."
UNUSABLE = "Draws with no usable verdict: of the labelled ones, or of all while there are no labels."
CUT = "Draws that the judge saw only in part: of the labelled ones, or of all while there are no labels."
_DECIDING = PASS_FAIL.deciding


class PileCount(Count):
    """A count within one of the person's piles."""

    items: int
    """The items that the whole pile falls on."""


class AffectedInPile(NamedTuple):
    affected: int
    size: int


class Affected(Count):
    """Draws that are cut or unusable: in all and, on PASS and FAIL, in each of the person's piles."""

    n: int
    fails: AffectedInPile | None = None
    passes: AffectedInPile | None = None


class Unusable(Affected):
    by_cause: dict[str, int]
    owed: int
    """Calls that a halt or an outage has left to be made."""


class Absent(Figure):
    """Stands for a score that a judge does not have here. It is not published, but a bar on it says what it lacks."""

    value: None = None


def compare(evidence: Evidence, person: Person, judge: Marks, plan: IntakePlan) -> Comparison:
    """Set a judge against a person, on the labelled draws where its verdict counts."""
    selection = person.labelled & judge.deciding(plan.intake.cut_draws)
    return Comparison(evidence.items, person.failed, judge.failed, person.weights, selection, plan, judge.does_nothing)


def count_piles(comparison: Comparison) -> Figures:
    failed = comparison.reference_failed
    return {
        "caught": PileCount.of(comparison.caught(CAUGHT), items=comparison.items_in(failed)),
        "false_fails": PileCount.of(comparison.false_fails(FALSE_FAILS), items=comparison.items_in(~failed)),
    }


def score_judge(comparison: Comparison, person: Person, judge: Marks) -> Figures:
    """Every score of the scale that exists for one judge, and "not measured" for the rest."""
    estimate = comparison.scores.estimate
    figures: Figures = {
        score.name: estimate(score, other_seeds=score is _DECIDING) for score in PASS_FAIL.scores_in("part", "headline")
    }
    # The do-nothing judge's score is known without sampling, so neither interval has any width.
    small_sample = figures[_DECIDING.name] if judge.does_nothing else comparison.small_sample()
    figures[f"{_DECIDING.name}_small_sample"] = small_sample
    figures |= {score.name: estimate(score) for score in PASS_FAIL.scores_in("other")}
    figures |= _best_and_worst_case(comparison, person, judge)
    if person.weighted:
        estimate = comparison.unweighted().scores.estimate
        figures |= {f"{score.name}_unweighted": estimate(score) for score in PASS_FAIL.scores_in("headline")}
    return figures | _scores_on_cut_draws(comparison, person, judge)


def cut_draws_of(labelled: Selection, judge: Marks) -> Selection:
    return judge.with_verdict(labelled & judge.all_draws).where(judge.cut, "seen whole, and this is about cut draws")


def _scores_on_cut_draws(comparison: Comparison, person: Person, judge: Marks) -> Figures:
    cut = cut_draws_of(person.labelled, judge)
    name = f"{_DECIDING.name}_on_cut"
    if not cut.size:
        return {name: Absent().traced(selection=cut)}
    comparison = replace(comparison, selection=cut)
    return {
        "caught_on_cut": comparison.caught(CAUGHT),
        "false_fails_on_cut": comparison.false_fails(FALSE_FAILS),
        name: comparison.scores.estimate(_DECIDING),
    }


def count_cut(scale: Scale, person: Person, judge: Marks) -> Affected:
    return _in_piles(scale, judge.cut, person, _scope(person, judge), CUT)


def count_unusable(scale: Scale, person: Person, judge: Marks) -> Unusable:
    scope = _scope(person, judge)
    by_cause = dict(sorted(Counter(judge.cause[scope.counted & judge.lost]).items()))
    return Unusable.of(_in_piles(scale, judge.lost, person, scope, UNUSABLE), by_cause=by_cause, owed=judge.owed)


def _scope(person: Person, judge: Marks) -> Selection:
    """The labelled draws that a judge was offered; while there are no labels, all that it was offered."""
    return ((person.labelled if person.usable.any() else person.all_draws) & judge.offered).showing(cut=judge.cut)


def _in_piles(scale: Scale, affected: Bools, person: Person, scope: Selection, meaning: str) -> Affected:
    counted = scope.counted

    def part(pile: Bools) -> AffectedInPile:
        return AffectedInPile(int((affected & counted & pile).sum()), int((counted & pile).sum()))

    whole = part(counted)
    found = Affected(value=whole.affected, n=whole.size, meaning=meaning).traced(selection=scope)
    if scale is not PASS_FAIL:
        return found
    return found.but(fails=part(person.failed), passes=part(person.usable & ~person.failed))


def _best_and_worst_case(comparison: Comparison, person: Person, judge: Marks) -> Figures:
    """The deciding score if every unusable verdict had been right, and if every one had been wrong."""
    offered = judge.not_set_apart(person.labelled & judge.offered, comparison.plan.intake.cut_draws)
    figures: Figures = {}
    for name, were, guess in (("best", "right", person.failed), ("worst", "wrong", ~person.failed)):
        case = replace(comparison, judge_failed=np.where(judge.usable, judge.failed, guess), selection=offered)
        meaning = f"{_DECIDING.title} if every unusable verdict had been {were}."
        figures[f"{_DECIDING.name}_{name}_case"] = case.scores.point(_DECIDING, meaning)
    return figures
