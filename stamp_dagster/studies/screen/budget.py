"""What the second, paid screen asks."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from stamp_dagster.calls.caller import Caller
from stamp_dagster.calls.cells import GradingCell, cells_of
from stamp_dagster.calls.prompts import SCREEN
from stamp_dagster.core.volume import Volume
from stamp_dagster.studies.screen.pairs import with_both_answers
from stamp_dagster.studies.screen.plan import ScreenStudy


def screening_cells(study: ScreenStudy, draws: pd.DataFrame) -> list[GradingCell]:
    prompt = replace(SCREEN, version=study.versions["screen/prompt"])
    draws = with_both_answers(draws)
    answered = draws[draws["answer"].str.strip() != ""]
    return [replace(cell, variant="screen") for cell in cells_of(study, answered, prompt)]


def cells_to_budget_for(
    volume: Volume[ScreenStudy], caller: Caller, fits: Mapping[str, pd.DataFrame], *, on_trial: bool
) -> list[GradingCell]:
    return screening_cells(volume.study, volume.draws) if caller.name == volume.study.plan.screen.judge else []
