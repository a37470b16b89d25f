"""Turns finished rounds and adjudications into rows of a volume's labels."""

from collections.abc import Collection, Sequence

import pandas as pd

from stamp_dagster.core.criterion import Criterion
from stamp_dagster.core.errors import InputError, Problems, quote
from stamp_dagster.core.settings import Workspace
from stamp_dagster.record.finished_work import FinishedWork, RoundLabel, finished_work, work_hash
from stamp_dagster.record.rounds import (
    LabelRecord,
    label_record,
    round_column,
    text_hashes,
)
from stamp_dagster.record.settlements import REOPENED, SettlementReview, VerdictsByDraw, review_settlement, some_ids
from stamp_dagster.record.tasks import by_draw, by_task, tasks_of


def refuse_mixing(name: str, table: pd.DataFrame, *, adjudicates: bool) -> None:
    """Refuse a labeller whose rows in the labels table can't be weighted together with rows from the record."""
    for other in table["labeller"].dropna().unique():
        if other != name and other.casefold() == name.casefold():
            raise InputError(f"{quote(name)} and {quote(other)} differ only in letter case. Spell them alike.")
    own = table[table["labeller"] == name]
    if adjudicates and len(own):
        raise InputError(f"{quote(name)} is in the labels table. An adjudication needs a name of its own.")
    if (own["selection_probability"] < 1).any():
        raise InputError(
            f"The labels table gives {quote(name)}'s labels a selection_probability, but not what chance the other "
            "draws had, so they can't be combined with a round. Use another name for one of the two, or clear that "
            "column, so that each of those labels stands for its own draw alone."
        )


def review_settlements(
    record: LabelRecord, volume: str, finished: dict[str, FinishedWork], draws: pd.DataFrame, table: pd.DataFrame
) -> dict[str, SettlementReview]:
    """By adjudicator. They are taken in the order that they were set up, since one may settle another."""
    finished = {name: own for name, own in finished.items() if not own.withdrawn}
    names = dict.fromkeys(task.labeller for task in record.adjudications.read() if task.labeller in finished)
    if not names:
        return {}
    present = set(draws["draw_id"])
    public = set(draws.loc[~draws["held_out"], "draw_id"])
    verdicts: dict[str, VerdictsByDraw] = {}
    for name in {one for adjudicator in names for one in (adjudicator, *finished[adjudicator].between)}:
        in_table = table[table["labeller"] == name]
        rows = finished[name].rows if name in finished else []
        in_record = {row.draw_id: row.verdict for row in rows if row.draw_id in present}
        verdicts[name] = dict(zip(in_table["draw_id"], in_table["verdict"], strict=True)) | in_record
    reviews = {}
    for name in names:
        reviews[name] = review_settlement(volume, name, finished[name].between, finished[name].ruled, verdicts, public)
        verdicts[name] = {**verdicts[name], **dict.fromkeys(reviews[name].reopened, REOPENED)}
    return reviews


def with_round_labels(
    workspace: Workspace,
    volume: str,
    criteria: Sequence[Criterion],
    draws: pd.DataFrame,
    table: pd.DataFrame,
    sources: dict[str, str],
    problems: Problems,
) -> pd.DataFrame:
    """``add_round_labels``, for tables that go by draws and criteria."""
    if not finished_work(label_record(workspace, volume)):
        return table
    tasks = tasks_of(criteria, draws, table)
    return by_draw(add_round_labels(workspace, volume, tasks, by_task(table), sources, problems), tasks)


def add_round_labels(
    workspace: Workspace,
    volume: str,
    draws: pd.DataFrame,
    table: pd.DataFrame,
    sources: dict[str, str],
    problems: Problems,
    only: Collection[str] | None = None,
) -> pd.DataFrame:
    """The labels table with the finished work added, all by task. The hash of that work goes into ``sources``."""
    record = label_record(workspace, volume)
    where = f"record/labels/{volume}"
    if not (finished := finished_work(record)):
        return table
    sources[where] = work_hash(finished)
    reviews = review_settlements(record, volume, finished, draws, table)
    for name, own in finished.items():
        if own.withdrawn:
            problems.warn(where, f"the name {name} was withdrawn, with its finished labels ({len(own.rows):,}).")
    finished = {name: own for name, own in finished.items() if not own.withdrawn and (only is None or name in only)}
    if not finished:
        return table
    column = round_column(table)
    present = set(draws["draw_id"])
    parts = []
    labelled = draws[draws["draw_id"].isin({row.draw_id for own in finished.values() for row in own.rows})]
    texts = text_hashes(labelled)
    scales = dict(zip(labelled["draw_id"], labelled["scale"], strict=True))
    for name, own in finished.items():
        with problems.gathering():
            refuse_mixing(name, table, adjudicates=bool(own.between))
        in_table = set(table.loc[table["labeller"] == name, "draw_id"])
        for fault in _faults(name, own, volume, present, texts, in_table):
            problems.add(where, fault)
        standing = (row for row in own.rows if texts.get(row.draw_id) == row.text)
        if off := [row.draw_id for row in standing if not scales[row.draw_id].is_label(row.verdict)]:
            problems.add(where, f"{name}'s labels of {some_ids(off)} are off the scale. Restore them from a backup.")
        reached = record.rounds.read()[own.rounds - 1].chances if own.rounds else present
        review = reviews.get(name, SettlementReview([], []))
        caveats = _caveats(name, own, present, len(present.difference(reached, in_table)), len(in_table))
        for caveat in caveats + review.caveats:
            problems.warn(where, caveat)
        kept = present.difference(review.reopened)
        rows = pd.DataFrame([row for row in own.rows if row.draw_id in kept], columns=RoundLabel._fields)
        parts.append(rows.drop(columns="text").rename(columns={"round": column}).assign(labeller=name))
    # Whatever chose the table's labels, they are certain once given, and a round samples what they leave.
    chances = table["selection_probability"].mask(table["labeller"].isin(finished), 1.0)
    merged = pd.concat([table.assign(selection_probability=chances), *parts], ignore_index=True)
    extras = [one for one in merged if one not in ("draw_id", "labeller", "verdict", "at", "selection_probability")]
    return merged.fillna(dict.fromkeys(extras, "")).astype({"selection_probability": float})


def _faults(
    name: str, own: FinishedWork, volume: str, present: set[str], texts: dict[str, str], in_table: set[str]
) -> list[str]:
    again = f"run `stamp label serve {volume}` as {quote(name)}"
    redo = f"run `stamp label adjudicate` again, then {again}" if own.between else again
    faults = {
        f"changed after {quote(name)} labelled them. Restore their text, or {redo} to label them afresh": [
            row.draw_id for row in own.rows if texts.get(row.draw_id, row.text) != row.text
        ],
        f"have a label from {quote(name)} both here and in the labels table. Take them out of the table": [
            row.draw_id for row in own.rows if row.draw_id in in_table
        ],
        f"were chosen for {quote(name)}, and now lack their label. To give it, {again}": [
            draw for draw in own.skipped if draw in present and draw not in in_table
        ],
    }
    return [f"these draws ({some_ids(ids)}) {what}." for what, ids in faults.items() if ids]


def _caveats(name: str, own: FinishedWork, present: set[str], unreached: int, in_table: int) -> list[str]:
    gone = sum(row.draw_id not in present for row in own.rows)
    public_only = own.rounds and not own.whole_rounds
    caveats = {
        f"{name}'s labels on draws that are no longer in the volume are left out ({gone:,}).": gone,
        f"{name}'s rounds were drawn before {unreached:,} of the draws were added, and say nothing of those. "
        "Draw another round.": unreached,
        f"{name}'s labels in the labels table ({in_table:,}) each stand for their own draw alone, and the rounds "
        "stand for the other draws.": in_table,
        f"{name} was sent no held-out item, so their labels speak for public items only.": public_only,
        f"{name} settles {' and '.join(own.between)}, and repeats them where they agree. It is independent of "
        "neither.": own.between,
    }
    return [caveat for caveat, applies in caveats.items() if applies]
