"""Asks a judge at the checkpoint that step two chose, and marks the draws that it cuts."""

from collections.abc import Sequence

import pandas as pd

from stamp_dagster.calls.access import JudgeCalls
from stamp_dagster.calls.caller import Caller
from stamp_dagster.calls.cells import GradingCell, second_attempts
from stamp_dagster.core.attempts import last_attempts
from stamp_dagster.core.tables import Rows
from stamp_dagster.studies.grading.fit import chosen_checkpoint, mark_cuts
from stamp_dagster.studies.grading.tables import Attempts, Fit


def journalled(caller: Caller, cells: Sequence[GradingCell], fit: Rows[Fit]) -> Rows[Attempts] | None:
    """A judge's scored attempts, if the journal holds them all. It is asked only for those, so no call is made."""

    def read(stage: str, wanted: Sequence[GradingCell]) -> pd.DataFrame | None:
        return None if caller.missing(caller.calls(wanted)) else caller.ask(stage, wanted)

    if (first := read("gradings", cells)) is None or (second := read("retries", second_attempts(cells, first))) is None:
        return None
    return mark_cuts(last_attempts(first, second), fit)


def ask(calls: JudgeCalls, fit: Rows[Fit], cells: Sequence[GradingCell]) -> Rows[Attempts]:
    """An attempt for each cell, with the checkpoint that step two chose."""
    if not cells:
        return Attempts.no_rows()
    with calls.caller(chosen_checkpoint(calls.study, calls.judge, fit)) as caller:
        return mark_cuts(caller.ask(calls.stage, cells), fit)
