"""Chooses what is to be labelled: a new round, or the draws that two labellers dispute."""

from collections import Counter

import pandas as pd

from stamp_dagster.core.errors import InputError, Problems, quote, suggest
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.volume import Volume
from stamp_dagster.core.words import FAIL
from stamp_dagster.formats.criteria import have_pairs
from stamp_dagster.record.round_labels import add_round_labels, refuse_mixing
from stamp_dagster.record.rounds import Adjudication, AgreedLabel, Round, label_record, text_hashes
from stamp_dagster.record.versions import keep_versions
from stamp_dagster.stats.rounds import sample_round
from stamp_dagster.stats.sampling import seeded_order
from stamp_dagster.studies.labelling.names import labeller_name
from stamp_dagster.studies.labelling.plan import LabellingStudy


def failed_by_a_judge(gradings: pd.DataFrame) -> set[str]:
    """By recorded or live verdicts. A stale one does no harm: the chances are true whatever was flagged."""
    return set(gradings.loc[gradings["verdict"] == FAIL, "draw_id"])


def draw_round(
    workspace: Workspace, volume: Volume[LabellingStudy], size: int, flagged: set[str], by: str | None = None
) -> Round:
    """Record a round of ``size`` new draws, not counting any that ``by`` has labelled in the labels table.

    Each criterion is sampled with the same seed and the same flags, so all get the same draws unless one came late.
    """
    _require_text(volume)
    plan = volume.study.plan
    rounds = label_record(workspace, volume.study.volume).rounds
    if by is not None:
        refuse_mixing(by, volume.labels, adjudicates=False)
    tasks = volume.draws
    with rounds.locked():
        earlier = rounds.read()
        taken = tasks["draw_id"].isin({task for one in earlier for task in one.draws})
        free = tasks["draw_id"].isin(volume.labels.loc[volume.labels["labeller"] == by, "draw_id"])
        if (taken | free).all():
            raise InputError(f"Every draw of {volume.study.volume} is already labelled or in a round. Add more draws.")
        number = len(earlier) + 1
        enrichment = plan.labelling.enrichment
        chances = dict(earlier[-1].chances) if earlier else {}
        chosen: dict[str, list[str]] = {}
        for _, own in tasks.assign(taken=taken, free=free).groupby("criterion_id", sort=False):
            task_of = dict(zip(own["draw"], own["draw_id"], strict=True))
            drawn = sample_round(
                dict(zip(own["draw"], own["item_id"], strict=True)),
                flagged=flagged,
                size=size,
                enrichment=enrichment,
                seed=plan.seed,
                number=number,
                chances={draw: chances[task] for draw, task in task_of.items() if task in chances},
                taken=own.loc[own["taken"], "draw"].tolist(),
                free=own.loc[own["free"], "draw"].tolist(),
            )
            chances |= {task_of[draw]: chance for draw, chance in drawn.chances.items()}
            for draw in drawn.draws:
                chosen.setdefault(draw, []).append(task_of[draw])
        draws = tuple(task for own_tasks in chosen.values() for task in own_tasks)
        new = Round(number=number, size=size, seed=plan.seed, enrichment=enrichment, draws=draws, chances=chances)
        rounds.add(new)
    return new


def ask_to_adjudicate(
    workspace: Workspace, volume: Volume[LabellingStudy], between: tuple[str, str], name: str
) -> Adjudication:
    """Record that ``name`` is to settle what two labellers dispute. Their own labels stay as they are."""
    _require_text(volume)
    record = label_record(workspace, volume.study.volume)
    work = record.work()
    name = labeller_name(name, work)
    refuse_mixing(name, volume.labels, adjudicates=True)
    if len({*between, name}) < 3 or (name in work and not work[name].adjudications):
        raise InputError("An adjudication needs two labellers, and a name of its own that no labeller has.")
    problems = Problems()
    labels = add_round_labels(workspace, volume.study.volume, volume.draws, volume.labels, {}, problems, between)
    problems.raise_if_any()
    known = Counter(labels["labeller"])
    for one in between:
        if one not in known:
            remedy = suggest(one, known) or " See `stamp label status`."
            raise InputError(f"{quote(one)} has no label in the labels table and no finished round.{remedy}")
    first, second = (labels[labels["labeller"] == one] for one in between)
    both = first.merge(second, on="draw_id", suffixes=("_1", "_2"), validate="1:1").set_index("draw_id")
    if both.empty:
        raise InputError(f"{' and '.join(map(quote, between))} have labelled no draw in common. Name another pair.")
    same = both[both["verdict_1"] == both["verdict_2"]]
    texts = text_hashes(volume.draws)
    moments = pd.concat([pd.to_datetime(same[at], utc=True, format="ISO8601") for at in ("at_1", "at_2")], axis=1)
    latest = [None if pd.isna(at) else at.isoformat() for at in moments.max(axis="columns")]
    chances = both[["selection_probability_1", "selection_probability_2"]].min(axis="columns").dropna()
    agreed = zip(same.index, same["verdict_1"], latest, strict=True)
    task = Adjudication(
        labeller=name,
        between=between,
        disputed=tuple(seeded_order(both.index.difference(same.index), volume.study.plan.seed, "adjudication")),
        agreed={draw: AgreedLabel(verdict, texts[draw], at) for draw, verdict, at in agreed},
        chances=dict(zip(chances.index, chances.tolist(), strict=True)),
    )
    keep_versions(workspace, volume.study.volume, {})
    record.adjudications.add(task)
    return task


def _require_text(volume: Volume[LabellingStudy]) -> None:
    if volume.study.models and volume.draws.empty:
        name = volume.study.volume
        raise InputError(f"{name} has no prose answer to label yet. `stamp run {name}` collects them.")
    for column in ("answer", "answer_b") if have_pairs(volume.study.criteria) else ("answer",):
        if not volume.draws[column].str.strip().any():
            raise InputError(
                f"assets/{volume.study.volume}: no draw has an {column}, so there is nothing to show a labeller. "
                f"Add question and {column} columns to the draws table."
            )
