"""DataFrames as sheets, and figures as DataFrames."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from stamp_dagster.api.arguments import wrong_type
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.results import Results
from stamp_dagster.core.words import FAIL, PASS, squash
from stamp_dagster.formats.sheets import Sheet
from stamp_dagster.formats.values import as_text

BOOLEANS = frozenset({"true", "false"})
_OUTCOME = re.compile(r"(?:criteria/([^/]+)/)?intake/(.+)/outcome")
_DECIDING = ("concordance", "accuracy", "balanced_accuracy")
_COUNTS = ("caught", "false_fails", "unusable")


def as_frame(given: object, argument: str) -> pd.DataFrame:
    """With its rows numbered from 0, and a named index as a column."""
    if not isinstance(given, pd.DataFrame):
        raise wrong_type(argument, "a pandas DataFrame", given)
    named = [name for name in given.index.names if name is not None and name not in given.columns]
    table = (given.reset_index(named) if named else given).reset_index(drop=True)
    return table.set_axis([as_text(name).strip() for name in table], axis="columns")


def as_sheet(table: pd.DataFrame) -> Sheet:
    cells = table.astype(object).where(table.notna(), "").map(_as_cell).astype("str")
    return Sheet("DataFrame", cells, header_row=None)


def _as_cell(value: Any) -> str:
    return as_text(value.tolist() if isinstance(value, np.ndarray | np.bool_) else value)


def boolean_verdicts(pass_words: Iterable[str], fail_words: Iterable[str]) -> dict[bool, str]:
    """True is PASS, unless the user's words give either boolean the other meaning."""
    is_reversed = "true" in map(squash, fail_words) or "false" in map(squash, pass_words)
    return {not is_reversed: PASS, is_reversed: FAIL}


def with_booleans_as(verdicts: Mapping[bool, str], column: "pd.Series[Any]") -> "pd.Series[Any]":
    return column.astype(object).map(lambda one: verdicts[bool(one)] if isinstance(one, bool | np.bool_) else one)


def as_table(results: Results) -> pd.DataFrame:
    entries = {name: one.entry() for name, one in results.figures.items()}
    table = pd.DataFrame(list(entries.values()), index=pd.Index(list(entries), name="figure_id"))
    first = ["value", "low", "high", "n", "note"]
    table = table.reindex(columns=[*first, *(name for name in table if name not in first)])
    table["value"] = pd.Series([entry["value"] for entry in entries.values()], index=table.index, dtype=object)
    return table.astype({"low": float, "high": float, "n": "Int64"})


def summary(figures: pd.DataFrame) -> pd.DataFrame:
    """A row for each judge, from what ``score`` or ``load_figures`` gave: its outcome, and the score that decides it.

    With named criteria there is a row for each judge and criterion, and ``overall`` is the outcome on them all.
    """
    if not (isinstance(figures, pd.DataFrame) and figures.index.name == "figure_id"):
        raise InputError("figures takes the table that score or load_figures gives.")
    outcomes = [found for name in figures.index if (found := _OUTCOME.fullmatch(name))]
    by_criterion = [found for found in outcomes if found[1]]
    rows = []
    for found in by_criterion or outcomes:
        row = {"judge": found[2], "criterion": found[1]} | _about(figures, found[0].removesuffix("outcome"))
        rows.append(row | {"overall": figures["value"].get(f"intake/{found[2]}/outcome")})
    index = ["judge", "criterion"] if by_criterion else ["judge"]
    columns = ["outcome", "overall"] if by_criterion else ["outcome"]
    columns += ["score", "value", "low", "high", "n"]
    columns += [name for name in _COUNTS if any(name in row for row in rows)]
    table = pd.DataFrame(rows, columns=[*index, *columns, "exploratory", "note"]).set_index(index)
    return table.astype({"value": float} | {name: "Int64" for name in ("n", *_COUNTS) if name in table})


def _about(figures: pd.DataFrame, prefix: str) -> dict[str, Any]:
    outcome = figures.loc[f"{prefix}outcome"].dropna()
    said = " ".join(filter(None, [outcome.get("note"), outcome.get("warning")]))  # type: ignore[list-item]
    row = {"outcome": outcome.get("value"), "exploratory": outcome.get("exploratory"), "note": said}
    if score := next((name for name in _DECIDING if prefix + name in figures.index), None):
        row |= {"score": score} | {name: figures.loc[prefix + score, name] for name in ("value", "low", "high", "n")}
    return row | {name: figures.loc[prefix + name, "value"] for name in _COUNTS if prefix + name in figures.index}
