"""Step one: a dated file that answers every question. "Unknown" is an answer; silence is not."""

import re

from stamp_dagster.calls.kinds import terms_of
from stamp_dagster.core.figures import Count
from stamp_dagster.core.judge_file import JudgeFile
from stamp_dagster.core.subject import Subject
from stamp_dagster.studies.intake.plan import IntakeStudy

_DECISION_MODELS = re.compile(r"(?:^|[/\s])(?:(?:open-?)?jev|laya|clef)(?:$|[-_.:@\s\d])", re.IGNORECASE)


class Gaps(Count):
    gaps: list[str]


def gaps(file: JudgeFile | None) -> list[str]:
    """The keys that the file leaves unanswered."""
    if file is None:
        return ["the file itself"]
    answers: dict[str, object] = {
        "filed": file.filed,
        "maker": file.maker,
        "weights_published": file.weights_published,
        "licence": file.licence,
        "context_tokens": file.context_tokens,
        "published": "".join(file.published or ()),
    }
    if not terms_of(file).local:
        answers |= {"price": file.price, "data_terms": file.data_terms}
        if terms := file.data_terms:
            answers["data_terms.checked"] = terms.checked
            if terms.status != "unknown":
                answers |= {"data_terms.quote": terms.quote, "data_terms.source": terms.source}
    return [key for key, answer in answers.items() if answer is None or not str(answer).strip()]


def count_gaps(study: IntakeStudy, judge: str) -> Gaps:
    found = gaps(study.judges[judge])
    figure = Gaps(value=len(found), meaning="Questions that its file leaves unanswered.", gaps=found)
    return figure.traced(Subject(family="file", tables=("shadow_scores",), judges=(judge,)))


def ends_at_step_one(study: IntakeStudy, judge: str) -> bool:
    """In an exploratory volume a gap is only a warning."""
    return study.binding and bool(gaps(study.judges.get(judge)))


def is_decision_model(model: str) -> bool:
    return bool(_DECISION_MODELS.search(model))
