"""Each answer's length: its characters or, where there is no text, the draws table's ``length`` column."""

import re
from dataclasses import replace

import pandas as pd

from stamp_dagster.core.errors import Problems
from stamp_dagster.core.own_columns import with_columns, with_derived_columns
from stamp_dagster.core.volume import Study_co, Volume
from stamp_dagster.core.words import find_name
from stamp_dagster.formats.criteria import have_pairs
from stamp_dagster.formats.draws import PAIR_COLUMNS
from stamp_dagster.scales import criteria_of

_LENGTH_OF = {"answer": "length", "answer_b": "length_b"}
_WHOLE = re.compile(r"(\d{1,3}(?:[., \u00a0\u202f]\d{3}){1,3})|(\d{1,12})(?:[.,]0*)?")


def as_stored(volume: Volume[Study_co]) -> Volume[Study_co]:
    """With each draw's lengths and its side of a split. A seal covers the draws as they were read, without these."""
    draws = with_lengths(volume.draws, pairs=have_pairs(criteria_of(volume.study.plan.criteria)))
    return replace(volume, draws=with_derived_columns(draws, split=volume.sides) if volume.study.split else draws)


def with_lengths(draws: pd.DataFrame, *, pairs: bool) -> pd.DataFrame:
    if pairs:
        return with_derived_columns(draws, length=_lengths(draws, "answer"), length_b=_lengths(draws, "answer_b"))
    draws = with_derived_columns(draws, length=_lengths(draws, "answer"))
    return with_columns(draws, **dict.fromkeys(PAIR_COLUMNS, ""), length_b=pd.Series(index=draws.index, dtype="Int64"))


def warn_of_lengths(where: str, draws: pd.DataFrame, problems: Problems, *, pairs: bool) -> None:
    for answer in _LENGTH_OF if pairs else ["answer"]:
        given = _given(draws, answer)
        if len(rows := given.index[(given != "") & given.map(_whole).isna()]):
            problems.warn(where, f"{_LENGTH_OF[answer]} is not a whole number, so the draw has no length.", rows)


def _given(draws: pd.DataFrame, answer: str) -> "pd.Series[str]":
    """The user's own cells, for the draws with no text. Empty if there is no such column."""
    header = find_name(_LENGTH_OF[answer], draws.columns)
    return draws.loc[draws[answer] == "", header].str.strip() if header else pd.Series(dtype="str")


def _whole(text: str) -> int | None:
    return int(re.sub(r"\D", "", found[1] or found[2])) if (found := _WHOLE.fullmatch(text)) else None


def _lengths(draws: pd.DataFrame, answer: str) -> "pd.Series[int]":
    """An empty answer has length 0 only where others have text, and nothing else gives its length."""
    characters = draws[answer].str.replace("\r\n", "\n").str.len().astype("Int64")
    if len(given := _given(draws, answer)):
        return characters.mask(characters == 0, given.map(_whole).astype("Int64"))
    return characters if characters.any() else characters.mask(characters == 0)
