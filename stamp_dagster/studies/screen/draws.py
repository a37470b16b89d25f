"""Screens a table of draws, and counts what was found."""

import json

import pandas as pd

from stamp_dagster.studies.screen.answers import screen_answer
from stamp_dagster.studies.screen.pairs import with_both_answers


def screen_draws(draws: pd.DataFrame) -> pd.DataFrame:
    """The flags, then a row with no kind for each other draw that was screened. A draw with no answer has no row."""
    draws = with_both_answers(draws)
    answered = draws[draws["answer"] != ""] if draws["answer"].str.strip().any() else draws.iloc[:0]
    flagged: list[tuple[str, str | None, int | None, int | None]] = []
    clean = flagged.copy()
    for draw_id, answer, question, messages in answered[["draw_id", "answer", "question", "messages"]].to_numpy():
        if flags := screen_answer(answer, _asked(question, messages)):
            flagged += [(draw_id, flag.kind.value, flag.start, flag.end) for flag in flags]
        else:
            clean.append((draw_id, None, None, None))
    table = pd.DataFrame(flagged + clean, columns=["draw_id", "kind", "start", "end"])
    return table.astype({"draw_id": "str", "kind": "str", "start": "Int64", "end": "Int64"})


def _asked(question: str, messages: str) -> str:
    """The model's own turns are left out, or it could write itself an excuse."""
    turns = json.loads(messages or "[]")
    return "\n".join([*(turn["content"] for turn in turns if turn["role"].lower() in ("system", "user")), question])


def flags_only(screen_flags: pd.DataFrame) -> pd.DataFrame:
    return screen_flags[screen_flags["kind"].notna()]
