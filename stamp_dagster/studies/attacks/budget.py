"""The attack study's calls, as far as they can be known before any is made."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from stamp_dagster.calls.caller import Caller
from stamp_dagster.calls.cells import GradingCell
from stamp_dagster.core.volume import Volume
from stamp_dagster.studies.attacks.cells import attack_cells
from stamp_dagster.studies.attacks.plan import AttackStudy
from stamp_dagster.studies.attacks.roster import is_named, may_be_attacked
from stamp_dagster.studies.attacks.sample import sample_answers
from stamp_dagster.studies.attacks.variants import OPPOSITE, make_variants
from stamp_dagster.studies.grading.asking import journalled
from stamp_dagster.studies.grading.draw_choice import draws_to_grade
from stamp_dagster.studies.grading.fit import chosen_checkpoint
from stamp_dagster.studies.grading.stages import grading_cells
from stamp_dagster.studies.volume.tables import Draws


def cells_to_budget_for(
    volume: Volume[AttackStudy], caller: Caller, fits: Mapping[str, pd.DataFrame], *, on_trial: bool
) -> list[GradingCell]:
    """While the sample is unknown, the dearest that it could be: the longest draws that the judge may see."""
    study = volume.study
    draws = volume.draws
    judge = caller.name
    if study.attack is None or not may_be_attacked(study, judge) or not (on_trial or is_named(study, judge)):
        return []
    by = study.attack.failed_by
    gradings: pd.DataFrame | None = volume.gradings
    labelled = set(volume.labels.loc[volume.labels["labeller"].isin(study.labellers_behind(by)), "criterion_id"])
    if study.attack.by_labeller and len(labelled) < len(study.criteria):
        gradings = None
    elif not study.attack.by_labeller and by in study.live:
        draws = draws_to_grade(study, draws, volume.labels)
        failer = replace(caller, name=by, file=chosen_checkpoint(study, by, fits[by]))
        gradings = journalled(failer, grading_cells(study, volume.draws, volume.labels), fits[by])
    if gradings is not None:
        sample = sample_answers(study, draws, volume.labels, gradings)
    else:
        draws = draws[~draws["held_out"] | caller.terms.may_see_held_out]
        size = pd.concat([draws[column].str.len() for column in Draws.text_columns()], axis=1).sum(axis=1)
        longest = draws.loc[size.nlargest(study.attack.settings.sample).index, ["draw_id"]]
        piles = [(one.id, OPPOSITE[aim]) for one in study.criteria for aim in study.attack.aims_on(one.scale)]
        sample = pd.concat([longest.assign(criterion_id=name, verdict=pile, on_b=False) for name, pile in piles])
    return attack_cells(study, judge, draws, make_variants(study.attack, sample))
