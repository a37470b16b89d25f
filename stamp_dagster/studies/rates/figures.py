"""Whether a judge grades its own model's answers. The rates and ranks are in `labeller_scores`."""

import re

import pandas as pd

from stamp_dagster.core.figures import Count, Figures
from stamp_dagster.core.judge_file import UNKNOWN, JudgeFile
from stamp_dagster.core.selection import Selection
from stamp_dagster.core.subject import Subject
from stamp_dagster.core.tables import Rows
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.intake.reuse import bare_model
from stamp_dagster.studies.volume.tables import Draws

_DATE = re.compile(r"[-@]\d{4}-?\d\d-?\d\d$")


class OwnAnswers(Count):
    judge: str
    models: list[str]


def figures(study: IntakeStudy, draws: Rows[Draws]) -> Figures:
    names = draws[["model", "model_b"]]
    answering = {name: _models(name, study.models.get(name)) for name in {*names["model"], *names["model_b"]} - {""}}
    made: Figures = {}
    for judge in study.roster:
        own = _models(judge, study.judges.get(judge))
        if same := sorted(name for name, models in answering.items() if models & own):
            is_own = names.isin(same).any(axis="columns").to_numpy()
            meaning = "Draws with an answer from the judge's own model. Models tend to favour their own answers."
            found = OwnAnswers(value=int(is_own.sum()), n=len(draws), meaning=meaning, judge=judge, models=same)
            subject = Subject(family="pass_rate", tables=("figures", "draws"), judges=(judge,))
            selection = Selection(pd.Index(draws["draw_id"])).showing(own=is_own)
            made[f"pass_rate/own_answers/{judge}"] = found.traced(subject, selection)
    return made


def _models(name: str, file: JudgeFile | None) -> set[str]:
    """What its file calls its model, or else its own name. A dated version is the same model."""
    named = {one.model for one in file.by_checkpoint().values()} - {"", UNKNOWN} if file else set()
    return {_DATE.sub("", bare_model(one)) for one in named or {name}}
