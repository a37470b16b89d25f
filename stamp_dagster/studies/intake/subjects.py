"""The subjects of figures that set scored gradings against labels."""

from collections.abc import Iterable

from stamp_dagster.core.subject import Needs, Subject
from stamp_dagster.studies.intake.plan import IntakeStudy

GRADED = ("fit", "gradings", "retries")
"""The tables that hold a judge's scored verdicts."""


def scored(
    study: IntakeStudy,
    family: str,
    *made_by: str,
    judges: Iterable[str] = (),
    labellers: Iterable[str | None] | None = None,
    needs: Needs | None = None,
    entrant: str = "",
) -> Subject:
    """By default it is about the reference's labels, and needs those and its judges' verdicts.

    The do-nothing judge has no rows and needs no verdict, so it is left out of ``judges``.
    """
    graders = tuple(dict.fromkeys(judge for judge in judges if judge in study.roster))
    people = [study.reference] if labellers is None else labellers
    return Subject(
        family=family,
        entrant=entrant,
        tables=(*made_by, *(GRADED if graders else ()), "labels", "draws"),
        judges=graders,
        labellers=tuple(dict.fromkeys(name for one in people for name in study.labellers_behind(one))),
        needs=needs or Needs(labels=True, verdicts=graders),
    )


def trial_subject(
    study: IntakeStudy, judge: str, *later: str, against: Iterable[str] = (), needs_labels: bool = True
) -> Subject:
    """Of a figure under ``intake/<judge>/``. ``later`` are the tables of the steps after the fourth."""
    on_trial = judge in study.roster
    needs = Needs(labels=needs_labels, verdicts=(judge,) if on_trial else ())
    made_by = (*(later if on_trial else ()), "shadow_scores")
    return scored(study, "intake", *made_by, judges=(judge, *against), needs=needs, entrant=judge)
