"""The judges' verdicts as they stand, recorded or live."""

from collections.abc import Callable

import pandas as pd

from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.volume import Volume
from stamp_dagster.studies.labelling.plan import LabellingStudy

LastStored = Callable[..., list[pd.DataFrame]]
"""The warehouse's ``last_stored``."""


def latest_gradings(workspace: Workspace, volume: Volume[LabellingStudy], last_stored: LastStored) -> pd.DataFrame:
    """The roster's scored gradings: the volume's own, and for a live judge what the last run stored."""
    study = volume.study
    recorded = set(volume.gradings["judge"])
    asked = [judge for judge in study.roster if judge not in recorded]
    stored = last_stored(workspace, study.volume, ("gradings", "retries"), asked)
    table = pd.concat([volume.gradings, *stored], ignore_index=True)
    table = table[table["judge"].isin(study.roster) & (table["repeat"] == 0)]
    # A retry's verdict takes the place of an unusable one.
    return table.sort_values("verdict", na_position="last", kind="stable").drop_duplicates(
        ["draw_id", "criterion_id", "swapped", "judge"]
    )
