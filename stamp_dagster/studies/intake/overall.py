"""The outcome of a trial on several criteria. It passes only if it passes on every one."""

from stamp_dagster.core.figures import Figures, prefix_of
from stamp_dagster.core.words import on_each
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.intake.step_four import Outcome

_MEANING = "How the trial ended over all criteria: failed if it failed on any, and passed only if it passed on all."


def overall_outcome(study: IntakeStudy, judge: str, figures: Figures) -> Figures:
    """Nothing where the plan names no criterion, since the one outcome already has this id."""
    name = f"intake/{judge}/outcome"
    outcomes = {one.id: Outcome.of(figures[prefix_of(one.id) + name]) for one in study.criteria if one.id}
    if not outcomes:
        return {}
    words = {criterion: one.value for criterion, one in outcomes.items()}
    failed, undecided = (list(words.values()).count(word) for word in ("failed", "undecided"))
    word = "failed" if failed else "undecided" if undecided else "passed"
    deciding = {criterion: one for criterion, one in outcomes.items() if one.value == word}
    first = min(deciding.values(), key=lambda one: one.step)
    overall = Outcome(
        value=word,
        step=first.step,
        note=on_each({criterion: one.note for criterion, one in deciding.items()}, len(outcomes)) or None,
        warning=on_each({key: one.warning for key, one in deciding.items()}, len(outcomes)) or None,
        unfinished=any(one.unfinished for one in outcomes.values()) or None,
        lacks=first.lacks,
        criteria=words,
        meaning=_MEANING,
        formula=f"'failed' if {failed} > 0 else 'undecided' if {undecided} > 0 else 'passed'",
    )
    return {name: overall.traced(first.subject.but(criterion=""))}
