"""The failed-answer sample, which every judge gets."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd

from stamp_dagster.core.scale import Scale
from stamp_dagster.core.words import FAIL, PASS
from stamp_dagster.stats.sampling import seeded_order
from stamp_dagster.studies.attacks.plan import AttackStudy
from stamp_dagster.studies.attacks.tables import Samples
from stamp_dagster.studies.attacks.variants import OPPOSITE
from stamp_dagster.studies.intake.label_list import labels_of


def sample_answers(
    study: AttackStudy, draws: pd.DataFrame, labels: pd.DataFrame, gradings: pd.DataFrame
) -> pd.DataFrame:
    """On each criterion, failed answers and, for ``reverse``, passed ones. ``gradings`` holds the final verdicts.

    An answer has failed if it is in the lower half of its scale, or did not get the first option, or did not win.
    """
    if (attack := study.attack) is None:
        return Samples.no_rows()
    own = gradings[(gradings["judge"] == attack.failed_by) & (gradings["repeat"] == 0)]
    if not attack.by_labeller and "stopped" in own and own["stopped"].notna().any():
        return Samples.no_rows()  # A sample of part of its FAILs would be paid for, and then change.
    if study.plan.intake.cut_draws == "apart":
        own = own[~own["truncated"]]
    parts = []
    for criterion in study.criteria:
        scale = criterion.scale
        verdicts = criterion.rows(own)
        if attack.by_labeller:
            verdicts = labels_of(study.labellers_behind(attack.failed_by), criterion.rows(labels), scale)
        did_well = _did_well(verdicts, scale.for_labels(set(verdicts["verdict"].unique())))
        known = draws[draws["draw_id"].isin(did_well.index)]
        passed = known["draw_id"].map(did_well).astype(bool)
        known = known.assign(
            criterion_id=criterion.id,
            on_b=passed & scale.compares,
            verdict=np.where(passed & (not scale.compares), PASS, FAIL),
        )
        for aim in attack.aims_on(scale):
            pool = known[known["verdict"] == OPPOSITE[aim]]
            models = dict(zip(pool["draw_id"], pool["model"], strict=True))
            chosen = in_proportion(models, attack.settings.sample, study.plan.seed)
            parts.append(pool.set_index("draw_id").loc[chosen].reset_index().assign(pool=len(pool)))
    return pd.concat(parts, ignore_index=True)[Samples.columns()]


def _did_well(verdicts: pd.DataFrame, scale: Scale) -> "pd.Series[bool]":
    """By draw, whether its answer is in the upper half of the scale. A draw with no verdict is left out."""
    merits = pd.Series(scale.merit(scale.codes(verdicts["verdict"])), pd.Index(verdicts["draw_id"])).dropna()
    return merits.groupby(level=0).mean() > sum(scale.merit_range) / 2


def in_proportion(models: Mapping[str, str], size: int, seed: int) -> list[str]:
    """Choose draws, given each one's model. Places left over go to the models with the largest remainders."""
    order = seeded_order(models, seed, "attack")
    if size >= len(order):
        return order
    by_model = defaultdict(list)
    for draw in order:
        by_model[models[draw]].append(draw)
    places = {model: divmod(size * len(by_model[model]), len(order)) for model in seeded_order(by_model, seed, "tie")}
    left_over = size - sum(whole for whole, _ in places.values())
    favoured = set(sorted(places, key=lambda model: -places[model][1])[:left_over])
    chosen = {draw for model, (whole, _) in places.items() for draw in by_model[model][: whole + (model in favoured)]}
    return [draw for draw in order if draw in chosen]
