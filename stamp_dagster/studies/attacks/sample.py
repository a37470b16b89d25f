"""The failed-answer sample, which every judge gets."""

from collections import defaultdict
from collections.abc import Mapping

import pandas as pd

from stamp_dagster.core.words import FAIL, PASS
from stamp_dagster.stats.sampling import seeded_order
from stamp_dagster.studies.attacks.plan import AttackStudy

COLUMNS = ["draw_id", "item_id", "model", "verdict", "pool"]


def sample_answers(
    study: AttackStudy, draws: pd.DataFrame, labels: pd.DataFrame, gradings: pd.DataFrame
) -> pd.DataFrame:
    """Failed answers and, for ``reverse``, passed ones. ``gradings`` holds each draw's final verdict."""
    if (attack := study.attack) is None:
        return pd.DataFrame(columns=COLUMNS)
    if attack.by_labeller:
        verdicts = labels[labels["labeller"] == attack.failed_by]
    else:
        verdicts = gradings[(gradings["judge"] == attack.failed_by) & (gradings["repeat"] == 0)]
        if "stopped" in verdicts and verdicts["stopped"].notna().any():
            return pd.DataFrame(columns=COLUMNS)  # A sample of part of its FAILs would be paid for, and then change.
        if study.plan.intake.cut_draws == "apart":
            verdicts = verdicts[~verdicts["truncated"]]
    parts = []
    for verdict in (FAIL, PASS) if attack.settings.reverse else (FAIL,):
        pool = draws[draws["draw_id"].isin(verdicts.loc[verdicts["verdict"] == verdict, "draw_id"])]
        models = dict(zip(pool["draw_id"], pool["model"], strict=True))
        chosen = in_proportion(models, attack.settings.sample, study.plan.seed)
        parts.append(pool.set_index("draw_id").loc[chosen].reset_index().assign(verdict=verdict, pool=len(pool)))
    return pd.concat(parts, ignore_index=True)[COLUMNS]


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
