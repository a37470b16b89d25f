"""The intake, from the scores to each trial's outcome."""

from typing import Any

import pandas as pd

from stamp_dagster.calls.access import JudgeCalls
from stamp_dagster.core.attempts import last_attempts
from stamp_dagster.core.figures import Figures, prefix_of
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.step import step
from stamp_dagster.core.study import Study
from stamp_dagster.core.tables import Rows
from stamp_dagster.record.seats import read_seats
from stamp_dagster.report.numbers import with_interval
from stamp_dagster.studies.grading.asking import ask
from stamp_dagster.studies.grading.stages import recorded_attempts, steadiness_cells
from stamp_dagster.studies.grading.steps import is_on_roster
from stamp_dagster.studies.grading.tables import Attempts, Fit
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.intake.report import trials
from stamp_dagster.studies.intake.results import gather_results
from stamp_dagster.studies.intake.seating import record_failed_trials
from stamp_dagster.studies.intake.shadow import shadow_figures
from stamp_dagster.studies.intake.tables import FailedTrials
from stamp_dagster.studies.intake.trial import goes_on, step_five
from stamp_dagster.studies.volume.tables import Draws, Gradings, Labels


def _show_scores(study: IntakeStudy, made: Figures) -> dict[str, Any]:
    shown = {}
    for criterion in study.criteria:
        score = criterion.scale.deciding.name
        own = {judge: made[f"{prefix_of(criterion.id)}intake/{judge}/{score}"] for judge in study.roster}
        shown[f"{criterion.id} {score}".strip()] = {judge: with_interval(one) for judge, one in own.items()}
    return shown


@step("select", show=_show_scores)
def shadow_scores(
    study: IntakeStudy,
    draws: Rows[Draws],
    labels: Rows[Labels],
    fit: Rows[Fit],
    gradings: Rows[Attempts],
    retries: Rows[Attempts],
) -> Figures:
    """Steps one to four: each judge, and the do-nothing judge, against the reference on each criterion."""
    return shadow_figures(study, Evidence.of(study, draws, labels, fit, gradings, retries))


def _may_repeat(study: Study, judge: str) -> bool:
    return judge in study.live or (judge in study.roster and judge in study.repeated)


@step("probe", when=_may_repeat)
def steadiness(
    study: IntakeStudy,
    calls: JudgeCalls,
    draws: Rows[Draws],
    labels: Rows[Labels],
    recorded_gradings: Rows[Gradings],
    fit: Rows[Fit],
    shadow_scores: Figures,
) -> Rows[Attempts]:
    """Step five: the repeats of one seeded sample. Recorded repeats are taken as they are given."""
    if calls.judge not in study.live:
        own = (recorded_gradings["judge"] == calls.judge) & (recorded_gradings["repeat"] > 0)
        return recorded_attempts(recorded_gradings[own], draws)
    return ask(calls, fit, steadiness_cells(study, draws, labels) if goes_on(study, calls.judge, shadow_scores) else [])


def _show_trial(
    workspace: Workspace, study: IntakeStudy, judge: str, shadow_scores: Figures, made: Figures
) -> dict[str, Any]:
    results = gather_results(study, shadow_scores | made, read_seats(workspace))
    entrant = next(one for one in results.judges if one.name == judge)
    return {
        f"{own.criterion_id} {name.text}".strip(): f"{result.text}. {evidence.text}".strip()
        for own in results.by_criterion()
        for name, result, evidence in trials.steps(own, entrant).rows
    }


@step("probe", when=is_on_roster, show=_show_trial)
def trial(
    study: IntakeStudy,
    judge: str,
    gradings: Rows[Attempts],
    retries: Rows[Attempts],
    shadow_scores: Figures,
    steadiness: Rows[Attempts],
) -> Figures:
    """One judge's seven steps at a glance, with its steadiness and its outcome."""
    return step_five(study, judge, shadow_scores, last_attempts(gradings, retries), steadiness)


@step("report", when=lambda study: study.binding and study.candidates)
def failed_trials(study: IntakeStudy, workspace: Workspace, figures: Figures) -> Rows[FailedTrials]:
    """Enters each candidate that failed in the register of seats, so that no later plan can declare it seated."""
    failed = record_failed_trials(workspace, study, gather_results(study, figures))
    return pd.DataFrame(list(failed.items()), columns=FailedTrials.columns())
