"""How many of its questions each model answered, and how many of those answers were cut off."""

import pandas as pd

from stamp_dagster.core.figures import Count, Figures, traced, under
from stamp_dagster.core.selection import Selection
from stamp_dagster.core.study import Study
from stamp_dagster.core.subject import Needs, Subject
from stamp_dagster.core.tables import Rows
from stamp_dagster.core.words import WITHHELD
from stamp_dagster.studies.collection.tables import Answers


class Answered(Count):
    model: str
    withheld: int
    by_cause: dict[str, int]
    """Of those that got no answer."""
    answered_as: list[str]


def subject_of(family: str, model: str) -> Subject:
    return Subject(family=family, tables=("answers", "bank"), models=(model,), needs=Needs(answers=(model,)))


def asked(own: Rows[Answers], outside: str) -> Selection:
    """Of one model's rows."""
    rows = Selection(pd.Index(own["draw_id"]), outside=outside)
    return rows.where((own["cause"] != WITHHELD).to_numpy(), "withheld from the model by its data terms")


def with_answer(own: Rows[Answers], selection: Selection) -> Selection:
    return selection.where(own["cause"].isna().to_numpy(), "no answer", own["cause"].to_numpy(dtype=object))


def figures(study: Study, answers: Rows[Answers]) -> Figures:
    made: Figures = {}
    for model in study.models:
        own = answers[answers["model"] == model]
        offered = asked(own, "another model's answer").showing(cause=own["cause"].to_numpy(dtype=object))
        given = with_answer(own, offered).showing(cut_off=own["cut_off"].to_numpy())
        answered = Answered(
            value=given.size,
            n=offered.size,
            meaning="The draws on which the model gave an answer, of those that its data terms let it be asked.",
            model=model,
            withheld=len(own) - offered.size,
            by_cause=dict(sorted(own.loc[offered.counted, "cause"].value_counts().items())),
            answered_as=sorted(set(own["answered_as"]) - {""}),
        )
        meaning = "Its answers that reached max_tokens. They are graded as they stand."
        cut_off = Count(value=int(own["cut_off"].sum()), n=given.size, meaning=meaning)
        counts = {"answered": answered.traced(selection=offered), "cut_off": cut_off.traced(selection=given)}
        made |= traced(under(f"answers/{model}", counts), subject_of("answers", model))
    return made
