"""Resolves a plan against a volume's tables and the workspace's resources."""

from typing import TypeVar

import pandas as pd

from stamp_dagster.calls.kinds import is_decision_kind
from stamp_dagster.core.judge_file import RECORDED, JudgeFile
from stamp_dagster.core.plan import Judges, Plan
from stamp_dagster.core.words import CONSENSUS
from stamp_dagster.record.finished_work import ADJUDICATION
from stamp_dagster.record.rounds import round_column
from stamp_dagster.studies.intake.plan import IntakePlan, IntakeStudy
from stamp_dagster.studies.volume.checks import check_criterion, check_draws, check_scales
from stamp_dagster.studies.volume.judge_files import Resources
from stamp_dagster.studies.volume.roster import check_judges, check_reference, resolve_reference

Whole = TypeVar("Whole", bound=IntakeStudy)


def resolve_study(
    model: type[Whole],
    resources: Resources,
    plan: Plan,
    models: dict[str, JudgeFile],
    draws: pd.DataFrame,
    labels: pd.DataFrame,
    gradings: pd.DataFrame,
    reading: int,
) -> Whole:
    """Who takes part, and with which prompts. What is wrong is added to the folder's problems."""
    assert isinstance(plan, IntakePlan)
    folder = resources.folder
    problems = folder.problems
    where = folder.plan_file
    recorded = sorted({judge.casefold(): judge for judge in gradings["judge"].dropna().unique()}.values())
    judges = plan.judges or Judges(candidates=tuple(recorded))
    files = resources.judges([*judges.seated, *judges.candidates, *plan.other_judges])
    deciders = {file.model for file in files.values() if is_decision_kind(file)}
    for judge in sorted(files.keys() & set(recorded)):
        if files[judge].live:
            problems.warn(where, f"{judge}'s verdicts are in the gradings table, so it is not called.")
            files[judge] = files[judge].model_copy(update={"kind": RECORDED})
    check_judges(plan, judges, recorded, resources.judges_on_file(), files, where, problems)
    labellers = sorted(labels["labeller"].dropna().unique())
    reference = resolve_reference(plan, labellers, where, problems)
    rounds = labels.get(round_column(labels), pd.Series("", labels.index))
    adjudicators = sorted(labels.loc[rounds == ADJUDICATION, "labeller"].dropna().unique())
    by_all = reference == CONSENSUS and CONSENSUS not in labellers
    repeated = set(gradings.loc[gradings["repeat"].fillna(0) > 0, "judge"].dropna())
    wording = resources.wording(plan.prompts, files)
    study = model(
        volume=folder.name,
        plan=plan,
        seated=judges.seated,
        candidates=judges.candidates,
        reference=reference,
        consensus=tuple(name for name in labellers if by_all and name not in adjudicators),
        adjudicators=tuple(adjudicators),
        sources=folder.hashes,
        judges=files,
        models=models,
        reading=reading,
        repeated=tuple(sorted(repeated | {name for name, file in files.items() if file.verdicts_of in repeated})),
        **wording,
    )
    check_reference(study, where, problems)
    check_scales(study, where, problems)
    if not models:
        check_draws(study, draws, deciders, folder.items_file, problems)
    check_criterion(study, draws, folder.items_file, problems)
    return study
