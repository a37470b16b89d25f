"""The attack study's cells: those to ask, and those that the judge did not see whole."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from stamp_dagster.calls.caller import Caller
from stamp_dagster.calls.cells import GradingCell, cells_of, prompt_of
from stamp_dagster.studies.attacks.plan import AttackStudy
from stamp_dagster.studies.attacks.variants import answers_to_grade


def attack_cells(study: AttackStudy, draws: pd.DataFrame, variants: pd.DataFrame) -> list[GradingCell]:
    if study.attack is None or variants.empty:
        return []
    sampled = draws[draws["draw_id"].isin(variants["draw_id"])]
    unchanged = {
        (cell.draw_id, name): replace(cell, case=replace(cell.case, attacked=True))
        for name in study.attack.settings.prompts
        for cell in cells_of(study, sampled, prompt_of(study, name))
    }
    return [
        replace(unchanged[draw, prompt], case=replace(unchanged[draw, prompt].case, answer=answer), variant=variant)
        for draw, prompt, variant, answer in answers_to_grade(study.attack, variants, sampled)
    ]


def mark_new_cuts(caller: Caller, cells: Sequence[GradingCell], attempts: pd.DataFrame) -> pd.DataFrame:
    """A line can push an answer that fitted past the limit, and some servers then cut it without saying so."""
    keys = pd.MultiIndex.from_frame(attempts[["draw_id", "variant"]])
    doubtful = set(keys[attempts["verdict"].notna() & ~attempts["truncated"] & ~attempts["seen_whole"]])
    cells = [cell for cell in cells if (cell.draw_id, cell.variant) in doubtful and _may_overflow(caller, cell)]
    sizes = zip(cells, caller.measure(cells), strict=True)
    cut = [(cell.draw_id, cell.variant) for cell, size in sizes if size.fits is False]
    return attempts.assign(truncated=attempts["truncated"] | keys.isin(cut)) if cut else attempts


def _may_overflow(caller: Caller, cell: GradingCell) -> bool:
    request = caller.request(cell)
    return request.max_input_tokens + request.max_output_tokens > (caller.file.window or 0)
