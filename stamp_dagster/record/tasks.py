"""Labelling goes by tasks: a draw on one criterion. Where the plan names none, a task is a draw, and has its id.

Rounds, sheets and labels in the record all hold tasks' ids, in their ``draw_id``.
"""

from collections.abc import Sequence
from typing import Any, TypeVar

import pandas as pd

from stamp_dagster.core.criterion import Criterion
from stamp_dagster.record.rounds import SHOWN

Ids = TypeVar("Ids", str, "pd.Series[str]")


def task_id(criterion: Criterion, draw_id: Ids) -> Ids:
    return f"{criterion.id}/" + draw_id if criterion.id else draw_id


def tasks_of(criteria: Sequence[Criterion], draws: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    """A row for each task, like a draw's, with the ``draw`` that it is of and the ``scale`` that its label is on."""
    parts = []
    for criterion in criteria:
        scale: Any = criterion.scale.for_labels(set(criterion.rows(labels)["verdict"].unique()))
        own = criterion.as_asked(draws)[["item_id", "held_out", *SHOWN, "answer_b"]].assign(
            draw_id=task_id(criterion, draws["draw_id"]),
            draw=draws["draw_id"],
            criterion_id=criterion.id,
            scale=scale,
        )
        parts.append(own)
    return pd.concat(parts, ignore_index=True)


def by_task(labels: pd.DataFrame) -> pd.DataFrame:
    named = labels["criterion_id"] != ""
    return labels.assign(draw_id=labels["draw_id"].mask(named, labels["criterion_id"] + "/" + labels["draw_id"]))


def by_draw(labels: pd.DataFrame, tasks: pd.DataFrame) -> pd.DataFrame:
    """Undoes ``by_task``."""
    own = tasks.set_index("draw_id").reindex(labels["draw_id"])
    return labels.assign(draw_id=own["draw"].to_numpy(), criterion_id=own["criterion_id"].to_numpy())
