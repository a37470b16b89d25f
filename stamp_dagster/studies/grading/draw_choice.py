"""Which draws live judges are asked about. Every judge gets the same ones, less what its terms forbid."""

import pandas as pd

from stamp_dagster.stats.sampling import seeded_order
from stamp_dagster.studies.intake.plan import IntakeStudy


def _sample(draws: pd.DataFrame, size: int, seed: int, purpose: str) -> pd.DataFrame:
    return draws[draws["draw_id"].isin(seeded_order(draws["draw_id"].tolist(), seed, purpose)[:size])]


def draws_to_grade(study: IntakeStudy, draws: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    intake = study.plan.intake
    if intake.grade == "labelled":
        draws = draws[draws["draw_id"].isin(labels["draw_id"])]
    return draws if intake.sample is None else _sample(draws, intake.sample, study.plan.seed, "grade")


def draws_to_repeat(study: IntakeStudy, graded: pd.DataFrame) -> pd.DataFrame:
    return _sample(graded, study.plan.intake.steadiness_draws, study.plan.seed, "steadiness")
