"""What the two screens flagged, as the UI lists it. A held-out draw's text is left out."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from stamp_dagster.core.words import FAIL
from stamp_dagster.report.tables import Table
from stamp_dagster.report.text import shortened, visible
from stamp_dagster.studies.screen.draws import flags_only
from stamp_dagster.studies.screen.pairs import with_both_answers
from stamp_dagster.studies.screen.report import MOST_ROWS, flag_table

ANSWER_CHARS = 2000
_REST = "`stamp sql` has them all"


def _spans(draws: pd.DataFrame, made: pd.DataFrame) -> dict[str, Any]:
    flags = flags_only(made)
    return {} if flags.empty else {"flagged text": flag_table(draws, flags, {}, _REST)}


def _answers(draws: pd.DataFrame, made: pd.DataFrame) -> dict[str, Any]:
    """A judge flags a whole answer, and its reason may quote it."""
    flags = made.loc[made["verdict"] == FAIL, ["draw_id", "reason"]]
    shown = flags.head(MOST_ROWS).merge(with_both_answers(draws)[["draw_id", "answer", "held_out"]], on="draw_id")
    rows = [
        [draw, *(["(held out)"] * 2 if held_out else [_readable(answer), _readable(reason)])]
        for draw, reason, answer, held_out in shown.to_numpy()
    ]
    note = f"These are the first {MOST_ROWS} of {len(flags):,} flags. {_REST}." if len(flags) > MOST_ROWS else ""
    table = Table.of("flags", "Flagged answers", ["Draw", "Answer", "The judge's reason"], rows, note)
    return {"flagged text": table} if rows else {}


def _readable(text: str) -> str:
    return shortened(visible(text[: ANSWER_CHARS + 1]), ANSWER_CHARS)


FLAGGED: dict[str, Callable[..., dict[str, Any]]] = {"screen_flags": _spans, "judge_screen_flags": _answers}
"""By step. Each takes what a step's ``show`` may."""
