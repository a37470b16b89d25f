"""Checks that a volume's judges can grade its draws, on each of its criteria."""

from collections.abc import Collection

import pandas as pd

from stamp_dagster.calls.kinds import kind_named
from stamp_dagster.core.errors import Problems, quote
from stamp_dagster.core.words import DO_NOTHING
from stamp_dagster.formats.criteria import have_pairs
from stamp_dagster.scales.pass_fail import PASS_FAIL
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.intake.step_one import is_decision_model

_SHARED_BY_ITEMS = 10


def check_draws(
    study: IntakeStudy, draws: pd.DataFrame, deciders: Collection[str], where: str, problems: Problems
) -> None:
    """``deciders`` are the models that judges' files show to be decision models."""
    names = {name for name, file in study.judges.items() if file.model and file.model in deciders}
    known = {name.casefold() for name in (*deciders, *names)}
    pairs = have_pairs(study.criteria)
    models = draws[["model", *["model_b"] * pairs]]
    for model in pd.unique(models.to_numpy().ravel()):
        if model and (is_decision_model(model) or model.casefold() in known):
            rows = draws[(models == model).any(axis="columns")]
            # In a held-out row, the cell may be text that has slid there.
            named = "the model" if rows["held_out"].all() else quote(model)
            what = (
                f"{named} is a decision model. It picks among options and writes no prose, so it is never "
                "scored as an answerer, nor ranked beside models that write. Remove its draws."
            )
            problems.add(where, what, rows.index)
    live = study.called
    if live and not draws["answer"].any():
        problems.add(
            where, "no draw has an answer, so there is nothing for a live judge to grade. Add an answer column."
        )
    elif live and pairs and not draws["answer_b"].any():
        problems.add(where, "no draw has an answer_b, so a live judge has no pair to compare. Add that column.")


def check_criterion(study: IntakeStudy, draws: pd.DataFrame, where: str, problems: Problems) -> None:
    prompted = any(_is_shown_criterion(study, name) for name in study.called)
    bare = draws.index[draws["criterion"].str.strip() == ""].unique()
    if prompted and not study.plan.criteria and len(bare) and (study.models or draws["answer"].any()):
        problems.add(
            where, "there is no criterion to grade by. Add a criterion column, or criterion in the plan.", bare
        )


def _is_shown_criterion(study: IntakeStudy, judge: str) -> bool:
    """A prompt of the user's may have its rubric written into it."""
    file = study.judges[judge]
    names = [file.prompt] if file.prompt else study.plan.prompts
    texts = (file.system + study.templates.get(name, "{criterion}") for name in names)
    return kind_named(file.kind).prompted and any("{criterion}" in text for text in texts)


def check_scales(study: IntakeStudy, where: str, problems: Problems) -> None:
    """Whether every judge and prompt can serve every criterion."""
    for name in study.live if len(study.criteria) > 1 else ():
        if kind_named(study.judges[name].kind).prompted and not _is_shown_criterion(study, name):
            problems.warn(where, f"{name}'s prompt has no {{criterion}}, so it is asked the same on every criterion.")
    for criterion in (one for one in study.criteria if one.scale is not PASS_FAIL):
        if DO_NOTHING in map(str.casefold, study.roster):
            problems.add(where, f"{DO_NOTHING} is scored on {criterion.id}, unasked. Give your judge another name.")
        for name in study.live:
            if not kind_named(kind := study.judges[name].kind).any_scale:
                what = f"{name} is of kind {kind}, which gives only PASS or FAIL, and so can't judge {criterion.id}."
                problems.add(where, f"{what} Take it off the roster.")
        for name, template in study.templates.items():
            if criterion.scale.compares and "{answer_b}" not in template:
                what = f"the prompt {name} has no {{answer_b}}, so a judge would see half of each pair. Add it."
                problems.add(where, what)


def warn_of_pooled_criteria(
    draws: pd.DataFrame, labels: pd.DataFrame, where: str, problems: Problems, *, sheet: bool = False
) -> None:
    """A judge that is good on one criterion can hide, in a pooled figure, that it is poor on another.

    In a volume each item may have a criterion of its own. So, unless it is a ``sheet``, this speaks only where
    an item has several, or where several are each shared by enough items to be scored apart.
    """
    labelled = draws[draws["draw_id"].isin(labels["draw_id"])]
    pairs = labelled[["item_id"]].assign(criterion=labelled["criterion"].str.strip()).drop_duplicates()
    items = pairs.loc[pairs["criterion"] != "", "criterion"].value_counts()
    if len(items) > 1 and (sheet or pairs["item_id"].duplicated().any() or (items >= _SHARED_BY_ITEMS).sum() > 1):
        problems.warn(
            where,
            f"{len(items):,} criteria are pooled in each figure, which can hide one that a judge is poor at. "
            f"To score them apart, name each in a criterion_id column{'' if sheet else ', and under [criteria]'}.",
        )
