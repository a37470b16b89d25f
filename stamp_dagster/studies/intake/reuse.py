"""Used labels can't confirm twice: noting what each judge is scored on, and finding it again at a seal."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import compress

import pandas as pd

from stamp_dagster.core.criterion import Criterion
from stamp_dagster.core.judge_file import RECORDED, UNKNOWN, JudgeFile
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.split import TEST
from stamp_dagster.core.volume import Volume
from stamp_dagster.core.words import UNSURE, WITHHELD, counted, listed
from stamp_dagster.formats.lengths import as_stored
from stamp_dagster.record.used_labels import Label, digest_of, draw_digests, keep_use, used_before, uses_by_volume
from stamp_dagster.studies.intake.plan import IntakeStudy


def note_use(
    workspace: Workspace,
    study: IntakeStudy,
    judge: str,
    draws: pd.DataFrame,
    labels: pd.DataFrame,
    attempts: pd.DataFrame,
) -> None:
    """Call this before the judge is scored on these attempts. It is scored against every labeller."""
    answered = attempts[attempts["stopped"].isna() & (attempts["cause"] != WITHHELD)]
    for criterion in study.criteria:
        values = _values(study, criterion.rows(labels))
        labelled = draws[draws["draw_id"].isin(values.index)]
        scored = labelled["draw_id"].isin(criterion.rows(answered)["draw_id"])
        if scored.any():
            used = dict(compress(_labels(criterion, labelled, values), scored))
            keep_use(workspace, study.volume, judge, known_as(study, judge), used)


def earlier_uses(workspace: Workspace, volume: Volume[IntakeStudy]) -> dict[str, dict[str, int]]:
    """By judge and then by volume, how many of the labels that would decide here its model was scored on there.

    Where labels may still arrive after a seal, any draw could get one, so all of them count.
    """
    study = volume.study
    if not (study.roster and (uses := uses_by_volume(workspace))):
        return {}
    volume = as_stored(volume.on(TEST))
    found: dict[str, Counter[str]] = {judge: Counter() for judge in study.roster}
    for criterion in study.criteria:
        own = criterion.rows(volume.labels)
        values = _values(study, own[own["labeller"].isin(study.reference_labellers)])
        may_arrive = values.empty or study.plan.labels_to_come or study.consensus
        draws = volume.draws if may_arrive else volume.draws[volume.draws["draw_id"].isin(values.index)]
        labels = dict(_labels(criterion, draws, values))
        for judge, counts in found.items():
            # Verdicts that were recorded under its name, with no model given, may well have been this model's.
            identities = (*known_as(study, judge), *_by_name(RECORDED, judge, study.judges.get(judge)))
            counts.update({name: len(shared) for name, shared in used_before(uses, identities, labels).items()})
    return {judge: dict(counts) for judge, counts in found.items() if counts}


def about_uses(judge: str, uses: dict[str, int]) -> str:
    where = listed([f"{counted(n, 'draw')} in {volume}" for volume, n in uses.items()])
    return f"{judge}'s model has already been scored on labels that decide here: {where}."


def _values(study: IntakeStudy, labels: pd.DataFrame) -> "pd.Series[str]":
    """One label for each draw that has any: the reference's, where there is one."""
    usable = labels[labels["verdict"] != UNSURE]
    ranked = usable.assign(other=~usable["labeller"].isin(study.reference_labellers)).sort_values(["other", "labeller"])
    return ranked.drop_duplicates("draw_id").set_index("draw_id")["verdict"]


def _labels(criterion: Criterion, draws: pd.DataFrame, values: "pd.Series[str]") -> Iterator[tuple[str, Label]]:
    """Each draw's hash, with its label."""
    asked = criterion.as_asked(draws)
    wordings = map(cache(digest_of), asked["criterion"].tolist())
    said = values.reindex(asked["draw_id"]).fillna("").tolist()
    return zip(draw_digests(asked), map(cache(Label), wordings, said), strict=True)


def bare_model(model: str) -> str:
    return model.casefold().rpartition("/")[2].removesuffix(":latest")


def known_as(study: IntakeStudy, judge: str) -> tuple[str, ...]:
    """By its model, less any gateway's prefix. Without one, by its name and by its rules or its function."""
    file = study.judges.get(judge) or JudgeFile(kind=RECORDED)
    models = {bare_model(one.model) for one in file.by_checkpoint().values()}
    if named := sorted(models - {"", UNKNOWN}):
        return tuple(f"model {model}" for model in named)
    known = list(_by_name(file.kind, judge, file))
    if file.rule:
        known.append(f"rules {digest_of(*(one.pattern + one.verdict for one in file.rule), file.otherwise)}")
    if file.function:
        known += [f"function {file.function}", f"function {study.code.get(judge)}:{file.function.partition(':')[2]}"]
    return tuple(known)


def _by_name(kind: str, judge: str, file: JudgeFile | None) -> Iterator[str]:
    names = dict.fromkeys([judge, *([file.verdicts_of, file.tuned_from] if file else [])])
    return (f"{kind} judge {name.casefold()}" for name in names if name)
