"""Finds rows whose cells are not where they were written, in a table where that could let held-out text out.

No message here quotes a cell: in a damaged file, any cell may be held-out text.
"""

import re
from collections.abc import Callable, Iterable
from functools import partial

import pandas as pd

from stamp_dagster.core.errors import InputError, Problems, place, quote
from stamp_dagster.core.words import is_phrase
from stamp_dagster.formats import marks
from stamp_dagster.formats.marks import FALSE, TRUE
from stamp_dagster.formats.sheets import Sheet, texts_of

_OPPOSITES = {"false": "true", "False": "True", "FALSE": "TRUE", "no": "yes", "No": "Yes", "NO": "YES", "0": "1"}
_SWALLOWED = (
    "a quoted cell seems to have swallowed other rows, one of them held out. Remove the stray quotation marks. "
    "If the cell is meant so, save the table as .jsonl or .xlsx."
)


def refuse_damage(sheet: Sheet) -> Sheet:
    """Refuse a table in which a held-out mark may have been lost, moved or swallowed."""
    problems = Problems()
    if sheet.raw.separator:
        _refuse_hidden_flag_column(sheet)
    for at, header in enumerate(sheet.headers):
        column = sheet.cells.iloc[:, at]
        is_flag = marks.hints_at_held_out(header)
        if not is_flag and not (sheet.raw.short or sheet.raw.multiline):
            continue
        # In a short row, the name of a split may be in any cell.
        strays = sheet.cells.loc[list(sheet.raw.short)].to_numpy().ravel() if marks.is_mark(header) else ()
        if not is_flag and not marks.speaks_of_held_out(header, [*texts_of(column), *strays]):
            continue
        refuse_swallowing_header(sheet)
        if sheet.raw.short:
            what = (
                "there are fewer cells than headers, so it is unclear whether the draw is held out. "
                "Give the row every cell, and quote any cell that holds a line break."
            )
            raise InputError(f"{place(sheet.name, sheet.raw.short)}: {what}")
        if is_flag:
            true = _true_spellings(column.unique())
            _check_blank_flags(sheet, column.str.strip(), true, problems)
            _check_joined_rows(sheet, column.isin(true), problems)
        check_quotes(sheet, at, true.__contains__ if is_flag else partial(_is_marked, header), problems)
    problems.raise_if_any()
    return sheet


def refuse_swallowing_header(sheet: Sheet) -> None:
    text = "".join(sheet.headers)
    if sheet.raw.separator and "\n" in text and text.count(sheet.raw.separator) >= max(1, len(sheet.headers) - 3):
        what = "the header seems to have swallowed rows. Remove its stray quotation marks, or its line breaks."
        raise InputError(f"{sheet.header_place}: {what}")


def check_quotes(sheet: Sheet, at: int, holds_out: Callable[[str], bool], problems: Problems) -> None:
    """Two stray quotation marks make one valid row of several. Column ``at`` tells which rows are held out."""
    raw = sheet.raw
    rows = sheet.cells.loc[list(raw.multiline)]
    width = len(sheet.headers)
    swallowers = []
    between_cells = re.compile(f"[{raw.separator or ','}]" + ("" if raw.padded else "(?! )"))  # Not prose's commas.
    # The row may have other faults, so its flag is sought beside its place, counted from either end.
    start = max(at - 1, 0)
    stop = min(at + 2, width)
    for number, row in zip(rows.index, rows.to_numpy().tolist(), strict=True):
        # Without its quotation marks, would it be rows of about the right width, one of them held out?
        text = raw.separator.join(cell if "\n" in cell or "\r" in cell else "" for cell in row)
        lines = [between_cells.split(line) for line in text.splitlines()]
        fewest = max(2 * width - 3, len(lines) * width / 2, width + len(lines))
        if fewest <= sum(map(len, lines)) <= len(lines) * width * 2:
            near = {one for line in lines for one in line[start:stop] + line[start - width : stop - width or None]}
            flags = near | {
                one.partition(raw.separator)[0] for one in near if not any(cell.startswith(one) for cell in row)
            }
            if any(map(holds_out, map(str.strip, flags) if raw.padded else flags)):
                swallowers.append(number)
    if swallowers:
        problems.add(sheet.name, _SWALLOWED, swallowers)


def refuse_slid_text(name: str, column: "pd.Series[str]", held_out: "pd.Series[bool]") -> None:
    """Ids and names are shown even for a held-out draw, so a phrase that has slid among them must not pass."""
    if not held_out.any():
        return
    lone = column[held_out & ~column.duplicated(keep=False)]
    rows = lone.index[_are_phrases(lone)]
    if 0 < 2 * len(rows) <= len(column) and _are_phrases(column[~held_out]).sum() <= 1:
        what = (
            f"column {quote(str(column.name))} holds a phrase, unlike its other rows, and the draw is held out. "
            "If a cell has slid, put it back. Otherwise write it without spaces."
        )
        raise InputError(f"{place(name, rows)}: {what}")


def count_false(flags: "pd.Series[str]") -> int:
    return int(flags.str.casefold().isin(FALSE).sum())


def _refuse_hidden_flag_column(sheet: Sheet) -> None:
    """A damaged header can lose the name held_out to a quoted cell, or to another row."""
    if any(map(marks.hints_at_held_out, re.split(f"[{sheet.raw.separator}\n]", "\n".join(sheet.headers)))):
        refuse_swallowing_header(sheet)
        return
    # A split may be called holdout, and so may a category that several rows share.
    columns = (column for header, column in sheet.cells.items() if len(column) and not marks.is_mark(str(header)))
    below = (_names_flag(column.iloc[0]) and (column == column.iloc[0]).sum() == 1 for column in columns)
    if any(map(_names_flag, sheet.raw.above)) or any(below):
        what = "a row next to the header names held_out, and the header does not. Make the header one row."
        raise InputError(f"{sheet.header_place}: {what}")


def _names_flag(text: str) -> bool:
    return len(text) <= len("is_held_out") and marks.hints_at_held_out(text)


def _is_marked(header: str, text: str) -> bool:
    return marks.may_have_mark(marks.marks_in(header, text))


def _are_phrases(column: "pd.Series[str]") -> "pd.Series[bool]":
    return column.map(is_phrase).astype(bool)


def _check_joined_rows(sheet: Sheet, held_out: "pd.Series[bool]", problems: Problems) -> None:
    """Where a line break is lost before a quoted cell of two lines, its first line joins the row above."""
    if not sheet.raw.separator:
        return
    firsts = sheet.cells.iloc[:, 0][held_out]
    lasts_above = sheet.cells.iloc[:, -1].shift(fill_value="")[held_out]
    joined = firsts.str.fullmatch('[^"]*"') & lasts_above.str.fullmatch('[^"]*"[^"]*')
    if joined.any():
        what = "this held-out row seems to begin in the row above. Put a line break before its first quotation mark."
        problems.add(sheet.name, what, joined.index[joined])


def _true_spellings(flags: Iterable[str]) -> set[str]:
    """How this table writes true. If its only true flag is the one that was lost, its false ones tell."""
    spelt = {flag.strip() for flag in flags}
    opposites = {_OPPOSITES[one] for one in spelt if one in _OPPOSITES}
    return {one for one in spelt if one.casefold() in TRUE} or opposites or {"true", "True", "TRUE"}


def _check_blank_flags(sheet: Sheet, flags: "pd.Series[str]", true: set[str], problems: Problems) -> None:
    """A blank flag in a whole row is public, unless something shows that the row did have a flag."""
    if not (blank := flags == "").any():
        return
    # Where the table's habit is to say false, a blank is a gap.
    if explicit := count_false(flags) >= max(2, int(blank.sum())):
        gaps = sheet.cells[blank & sheet.cells.index.isin(sheet.raw.partial)]
        if rows := [number for number, *row in gaps.itertuples() if not any(map(_is_marked, gaps.columns, row))]:
            what = "the row lacks the held-out flag that other rows have, so it is unclear. Give it true or false."
            problems.add(sheet.name, what, rows)
    if not sheet.raw.separator:  # A cell can slide only in delimited text.
        return
    for at in range(len(sheet.headers)):
        column = sheet.cells.iloc[:, at]
        if (slid := blank & column.isin([*true, *(f'{one}"' for one in true)])).any():
            others = {text.strip().casefold() for text in column[~slid].unique()} - {""}
            is_number = column[slid].str.isdigit().all()
            belongs_here = others & FALSE or (is_number and any(map(str.isdigit, others)))
            # A column that is true in several rows and blank in the rest may be a flag of its own.
            if not belongs_here and (others - TRUE or (not others and (explicit or slid.sum() == 1))):
                what = f"the held-out flag is blank, and seems to have slid to column {at + 1}. Write true or false."
                problems.add(sheet.name, what, sheet.cells.index[slid])
