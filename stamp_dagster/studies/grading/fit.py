"""Step two, before any paid call: which draws would be cut, by whom, at each of a judge's checkpoints."""

from dataclasses import replace

import pandas as pd

from stamp_dagster.calls.caller import Caller
from stamp_dagster.calls.cells import GradingCell, is_shortened
from stamp_dagster.core.judge_file import JudgeFile
from stamp_dagster.core.study import Study
from stamp_dagster.studies.grading.stages import grading_cells
from stamp_dagster.studies.grading.tables import Fit
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.intake.step_one import ends_at_step_one

_KEY = ["draw_id", "criterion_id"]
_FLAGS = ["exact", "cut_by_us", "cut_by_model", "needless"]


def count_cuts(study: IntakeStudy, caller: Caller, draws: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    """A row for each checkpoint, criterion and draw to grade that the judge may see. Ties go to the first in the file.

    A pair is as long in one order as in the other.
    """
    cells = [] if ends_at_step_one(study, caller.name) else grading_cells(study, draws, labels)
    cells = [cell for cell in cells if caller.may_see(cell) and not cell.swapped]
    files = caller.file.by_checkpoint()
    cuts = {name: _at_checkpoint(replace(caller, file=file), cells) for name, file in files.items()}
    best = min(cuts, key=lambda name: int((cuts[name]["cut_by_us"] | cuts[name]["cut_by_model"]).sum()))
    parts = [table.assign(judge=caller.name, way=name, chosen=name == best) for name, table in cuts.items()]
    return pd.concat(parts, ignore_index=True)[Fit.columns()]


def _at_checkpoint(caller: Caller, cells: list[GradingCell]) -> pd.DataFrame:
    ours = [cell for cell in cells if is_shortened(cell.case, caller.file.shorten_to_chars)]
    uncut = replace(caller, file=caller.file.model_copy(update={"shorten_to_chars": 0}))
    needless = {cell.place: size.fits is True for cell, size in zip(ours, uncut.measure(ours), strict=True)}
    rows = [
        {
            "draw_id": cell.draw_id,
            "criterion_id": cell.criterion_id,
            "tokens": size.tokens,
            "exact": size.exact,
            "cut_by_us": cell.place in needless,
            "cut_by_model": size.fits is False,
            "needless": needless.get(cell.place, False),
        }
        for cell, size in zip(cells, caller.measure(cells), strict=True)
    ]
    return pd.DataFrame(rows, columns=[*_KEY, "tokens", *_FLAGS]).astype(dict.fromkeys(_FLAGS, bool))


def chosen_checkpoint(study: Study, judge: str, fit: pd.DataFrame) -> JudgeFile:
    """The judge's file, with the checkpoint and settings that step two chose."""
    chosen = fit.loc[fit["chosen"] & (fit["judge"] == judge), "way"]
    return study.judges[judge].by_checkpoint()[chosen.iloc[0]] if len(chosen) else study.judges[judge]


def mark_cuts(attempts: pd.DataFrame, fit: pd.DataFrame) -> pd.DataFrame:
    """Add the cuts that were counted beforehand, except where the reply shows that the judge saw it all."""
    cut = fit.loc[fit["chosen"] & fit["cut_by_model"], _KEY]
    counted = pd.MultiIndex.from_frame(attempts[_KEY]).isin(pd.MultiIndex.from_frame(cut))
    return attempts.assign(truncated=attempts["truncated"] | (counted & ~attempts["seen_whole"]))
