"""The steps in order: who goes on, and how each trial ends."""

import pandas as pd

from stamp_dagster.core.figures import Figures, prefix_of
from stamp_dagster.core.subject import Needs, Subject
from stamp_dagster.studies.intake.overall import overall_outcome
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.intake.scores import Unusable
from stamp_dagster.studies.intake.steadiness import Changed, changed_verdicts
from stamp_dagster.studies.intake.step_four import OUTCOME, Outcome, above
from stamp_dagster.studies.intake.step_one import ends_at_step_one

_TABLES = ("trial", "steadiness", "gradings", "retries", "draws")


def goes_on(study: IntakeStudy, judge: str, figures: Figures) -> bool:
    """Whether more may be paid for: for a seated judge whatever step four said, and a candidate that has not failed.

    A judge with calls still owed waits, so that nothing is bought for a trial that may yet fail.
    """
    if judge not in study.roster or ends_at_step_one(study, judge):
        return False
    if any(Unusable.of(figures[f"{prefix_of(one.id)}intake/{judge}/unusable"]).owed for one in study.criteria):
        return False
    outcome = Outcome.of(figures[f"intake/{judge}/outcome"])
    return judge in study.seated or not (outcome.value == "failed" or outcome.unfinished)


def step_five(study: IntakeStudy, judge: str, figures: Figures, scored: pd.DataFrame, repeats: pd.DataFrame) -> Figures:
    """A judge's steadiness, and its outcome once that is known. The tables may hold other judges' rows."""
    subject = Subject(family="steadiness", tables=_TABLES, judges=(judge,), needs=Needs(verdicts=(judge,)))
    made: Figures = {}
    for criterion in study.criteria:
        first, own = (criterion.rows(table[table["judge"] == judge]) for table in (scored, repeats))
        changed = changed_verdicts(first, own)
        if own.empty and judge in study.live and not goes_on(study, judge, figures):
            changed = changed.but(note="The trial did not get this far.")
        outcome = Outcome.of(figures[f"{prefix_of(criterion.id)}intake/{judge}/outcome"])
        if outcome.value == "passed":
            unfinished = bool(own["stopped"].notna().any())
            outcome = _after_repeats(study, outcome, changed, unfinished=unfinished).like(outcome)
        made |= criterion.own(
            {f"steadiness/{judge}/changed": changed.traced(subject), f"intake/{judge}/outcome": outcome}
        )
    return made | overall_outcome(study, judge, made)


def _after_repeats(study: IntakeStudy, outcome: Outcome, changed: Changed, *, unfinished: bool) -> Outcome:
    limit = study.plan.intake.max_changed_share
    if limit is None or changed.deterministic:
        return outcome
    if unfinished or changed.value is None or not changed.n:
        why = "Its repeats are not finished." if unfinished else f"The plan limits changed verdicts. {changed.note}"
        return Outcome(
            value="undecided", step=5, note=why, unfinished=unfinished, meaning=OUTCOME, formula="'undecided'"
        )
    formula = f"'failed' if {changed.value} / {changed.n} > {limit} else 'passed'"
    if above(changed.value / changed.n, limit):
        why = f"Its verdict changed on {changed.value} of {changed.n} draws, above the limit of {limit * 100:g}%."
        return Outcome(value="failed", step=5, note=why, meaning=OUTCOME, formula=formula)
    return outcome.but(step=5, formula=formula)
