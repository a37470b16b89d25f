"""The cells that each stage of the intake asks for, and a recorded judge's rows in the same shape."""

from dataclasses import replace

import pandas as pd

from stamp_dagster.calls.cells import GradingCell, cells_of, prompt_of
from stamp_dagster.core.attempts import attempts_table
from stamp_dagster.core.causes import fixed_causes
from stamp_dagster.core.words import BLANK, HALTED, WITHHELD
from stamp_dagster.studies.grading.draw_choice import draws_to_grade, draws_to_repeat
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.volume.tables import Gradings

_RECORDED = [*Gradings.columns(), "reason", "model"]


def _cells(study: IntakeStudy, draws: pd.DataFrame, labels: pd.DataFrame, *, repeated: bool) -> list[GradingCell]:
    prompt = prompt_of(study, study.plan.intake.prompt)
    cells = []
    for criterion in study.criteria:
        graded = draws_to_grade(study, draws, criterion.rows(labels))
        cells += cells_of(study, draws_to_repeat(study, graded) if repeated else graded, prompt, criterion)
    return cells


def grading_cells(study: IntakeStudy, draws: pd.DataFrame, labels: pd.DataFrame) -> list[GradingCell]:
    return _cells(study, draws, labels, repeated=False)


def steadiness_cells(study: IntakeStudy, draws: pd.DataFrame, labels: pd.DataFrame) -> list[GradingCell]:
    """The scored grading is the first repeat, so these start from the second."""
    cells = _cells(study, draws, labels, repeated=True)
    return [replace(cell, repeat=n) for n in range(1, study.plan.intake.steadiness_repeats) for cell in cells]


def recorded_attempts(recorded: pd.DataFrame, draws: pd.DataFrame) -> pd.DataFrame:
    """A cause in a user's file can take a draw out of a denominator only if the draw is held out."""
    table = attempts_table(recorded[[column for column in _RECORDED if column in recorded]])
    public = ~table["draw_id"].isin(draws.loc[draws["held_out"], "draw_id"])
    not_theirs = (table["cause"] == HALTED) | ((table["cause"] == WITHHELD) & public)
    causes = table["cause"].mask(not_theirs, BLANK)
    return table.assign(cause=causes.where(public, fixed_causes(causes)))  # Figures count the causes by name.
