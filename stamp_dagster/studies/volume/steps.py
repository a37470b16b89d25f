"""A volume's files, read and checked."""

from typing import Any

import pandas as pd

from stamp_dagster.core.step import step
from stamp_dagster.core.study import Study
from stamp_dagster.core.tables import Rows
from stamp_dagster.core.volume import Volume
from stamp_dagster.core.words import FAIL
from stamp_dagster.formats.lengths import as_stored
from stamp_dagster.studies.collection.tables import Answers
from stamp_dagster.studies.volume.tables import Draws, Gradings, Labels, PlanRow


def _show_plan(volume: Volume[Study]) -> dict[str, Any]:
    study = volume.study
    return {
        "seated": ", ".join(study.seated),
        "candidates": ", ".join(study.candidates),
        "reference": study.reference or "",
    }


@step("prepare", show=_show_plan)
def plan(volume: Volume[Study]) -> Rows[PlanRow]:
    """The volume's plan and roster. Every file is checked here, so bad input replaces no result."""
    return pd.DataFrame({"volume": [volume.study.volume], "study": [volume.study.model_dump_json()]})


@step("prepare", show=lambda made: {"items": made["item_id"].nunique(), "held_out": int(made["held_out"].sum())})
def draws(volume: Volume[Study], answers: Rows[Answers]) -> Rows[Draws]:
    """The answers, each with its length and its item. Those to a bank are the ones that `answers` has recorded."""
    return as_stored(volume).draws


def _show_labels(volume: Volume[Study], made: Rows[Labels]) -> dict[str, Any]:
    deciding = made.loc[made["labeller"].isin(volume.study.reference_labellers), "verdict"]
    fails = int((deciding == FAIL).sum())
    return {"labellers": made["labeller"].nunique(), "reference_labels": len(deciding), "reference_fails": fails}


@step("prepare", show=_show_labels)
def labels(volume: Volume[Study]) -> Rows[Labels]:
    """People's blind labels. The reference labeller's decide."""
    return volume.labels


# A bundle has these rows in `gradings` and `steadiness`.
@step("prepare", public=False, show=lambda made: {"judges": made["judge"].nunique()})
def recorded_gradings(volume: Volume[Study]) -> Rows[Gradings]:
    """Verdicts that were made elsewhere, as the volume's gradings table gives them."""
    return volume.gradings
