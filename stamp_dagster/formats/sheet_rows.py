"""A sheet may give a draw several rows: one for each criterion, or for each order of a pair. This joins them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from stamp_dagster.core.errors import Problems, quote
from stamp_dagster.core.scale import Scale
from stamp_dagster.core.words import is_phrase, squash
from stamp_dagster.formats import cells
from stamp_dagster.formats.columns import name_columns
from stamp_dagster.formats.criteria import SWAPPED, criteria_in, criterion_ids
from stamp_dagster.formats.draws import OPTIONAL, PAIR_COLUMNS, name_pair_columns
from stamp_dagster.formats.marks import hints_at_held_out, is_mark
from stamp_dagster.formats.sheets import Sheet
from stamp_dagster.scales.pass_fail import PASS_FAIL

_OF_A_DRAW = {squash(name) for name in ("draw_id", *OPTIONAL, *PAIR_COLUMNS, "length", "length_b")}


@dataclass(frozen=True)
class SheetRows:
    keys: pd.DataFrame
    """For each row: the first row of its ``draw``, its criterion, its order and its chance of selection."""
    criteria: dict[str, str]
    """The text of each that a column names."""
    draws: Sheet
    """A row for each draw."""

    @classmethod
    def of(cls, sheet: Sheet, scale: Scale, named: Sequence[str], problems: Problems) -> Self:
        """``named`` are the criteria that the user gave, if any."""
        sheet = _with_criterion_ids(name_pair_columns(sheet) if scale.compares else sheet, scale)
        ids = (list(named) or criteria_in(sheet, header)) if (header := sheet.find("criterion_id")) else []
        own = ["selection_probability"]
        if ids:
            own.append("criterion_id")
        if scale.compares:
            own.append(SWAPPED)
        sheet = name_columns(sheet, [], own, Problems())
        chances = cells.convert(sheet, "selection_probability", cells.chance, problems)
        keys = pd.DataFrame(
            {
                "selection_probability": chances.astype(float),
                "criterion_id": criterion_ids(sheet, ids, problems) if ids else "".join(named[:1]),
                SWAPPED: scale.compares and cells.convert(sheet, SWAPPED, cells.flag, problems).astype(bool),
            }
        )
        rest = sheet.cells.drop(columns=own)
        texts = dict.fromkeys(ids, "")
        if ids and (header := sheet.find("criterion")):
            wordings = rest[header].str.strip().groupby(keys["criterion_id"])
            # A plan's text is shown with every draw, so it can't come from one that only held-out rows have.
            if (wordings.nunique() == 1).all() and (wordings.size().nunique() == 1 or not sheet.private):
                texts |= wordings.first().to_dict()  # type: ignore[arg-type]
                rest = rest.drop(columns=header)
        sheet = sheet.with_cells(rest)
        if len(ids) < 2 and not keys[SWAPPED].any():
            return cls(keys.assign(draw=keys.index), texts, sheet)
        first = _first_rows(sheet, ordered=bool(keys[SWAPPED].any()), problems=problems)
        return cls(keys.assign(draw=first), texts, joined_rows(sheet, first, problems))


def _with_criterion_ids(sheet: Sheet, scale: Scale) -> Sheet:
    """A ``criterion`` column of short names is read as ids. On PASS and FAIL it is always each draw's own text."""
    if scale is PASS_FAIL or sheet.find("criterion_id") or not (header := sheet.find("criterion")):
        return sheet
    names = sheet.cells[header]
    if any(map(is_phrase, names.unique())):
        return sheet
    if sheet.private:  # Ids are published, so none may be the own text of some draws.
        draws = sheet.cells[sheet.find("draw_id") or sheet.find("answer") or header]
        if draws.groupby(names.map(squash)).nunique().min() < draws.nunique():
            return sheet
    return sheet.with_cells(sheet.cells.rename(columns={header: "criterion_id"}))


def _first_rows(sheet: Sheet, *, ordered: bool, problems: Problems) -> "pd.Series[int]":
    """Rows are of one draw if they have its id or, lacking ids, all of its text."""
    rows = sheet.cells.index.to_series()
    if header := sheet.find("draw_id"):
        same = [sheet.cells[header].str.strip()]
    elif sheet.find("answer"):
        same = [sheet.cells[one] for one in sheet.headers if squash(one) in _OF_A_DRAW]
    else:
        if ordered:
            problems.add(sheet.name, "nothing says which two rows are one pair. Add a draw_id column.")
        return rows
    return rows.groupby(same).transform("first")


def joined_rows(sheet: Sheet, first: "pd.Series[int]", problems: Problems) -> Sheet:
    """A draw's own columns must agree between its rows, or be blank. Any other keeps all of its values."""
    draws = sheet.cells.loc[first.unique()].copy()
    for header in sheet.headers:
        filled = pd.DataFrame({"draw": first, "text": sheet.cells[header]})
        filled = filled[filled["text"].str.strip() != ""].drop_duplicates()
        differs = filled["draw"].duplicated(keep=False)
        is_own = squash(header) in _OF_A_DRAW or is_mark(header) or hints_at_held_out(header)
        if differs.any() and is_own and header != sheet.find("draw_id"):
            what = f"one draw's rows differ in column {quote(header)}. Make them alike, or give each its own draw_id."
            problems.add(sheet.name, what, filled.index[differs])
        texts = filled.drop_duplicates("draw").set_index("draw")["text"]
        if not is_own:
            texts.update(filled[differs].groupby("draw")["text"].agg("\n".join))
        draws[header] = texts.reindex(draws.index, fill_value="")
    return replace(sheet, cells=draws)
