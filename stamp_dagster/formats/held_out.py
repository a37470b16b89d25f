"""Finds which rows and records are held out. Where that is unclear, the file is refused."""

from dataclasses import replace
from typing import Any

import pandas as pd

from stamp_dagster.core.errors import InputError, Problems, quote
from stamp_dagster.formats import cells
from stamp_dagster.formats.damage import count_false, refuse_slid_text
from stamp_dagster.formats.marks import LONGEST_NAME, has_mark, hints_at_held_out, marks_in, may_hold_marks
from stamp_dagster.formats.sheets import Sheet, texts_of

_SHOWN_IDS = ("draw_id", "item_id", "model", "model_b")


def is_held_out(where: str, *values: Any) -> bool:
    """Whether any of these JSON values has a held-out mark, at any depth. An unclear mark is refused.

    A mark is a key such as ``held_out`` or ``isHoldout`` that is true, or a split or tag such as ``holdout``.
    """
    try:
        return has_mark(values)
    except ValueError as error:
        raise InputError(f"{where}: {error}") from None


def held_out_rows(sheet: Sheet, problems: Problems) -> "pd.Series[bool]":
    """The rows of a draws table that its ``held_out`` column, or a mark in any other, holds out."""
    _refuse_near_held_out(sheet, problems)
    held_out = _or_unclear(cells.convert(sheet, "held_out", cells.flag, problems))
    for header in sheet.headers:
        if not hints_at_held_out(header) and (more := marked_rows(sheet, header, problems) & ~held_out).any():
            what = f"a mark in column {quote(header)} holds out the draw. Set held_out too, or remove the mark."
            problems.warn(sheet.name, what, more.index[more])
            held_out |= more
    flags = sheet.cells["held_out"].str.strip()
    if (gaps := (flags == "") & ~held_out).any() and count_false(flags):
        what = "held_out is blank, though other rows say false. A blank is public: write true or false."
        problems.warn(sheet.name, what, gaps.index[gaps])
    for name in (one for one in _SHOWN_IDS if one in sheet.cells):
        refuse_slid_text(sheet.name, sheet.cells[name], held_out)
    return held_out


def held_out_flags(sheet: Sheet, problems: Problems) -> "pd.Series[str]":
    """As a ``held_out`` column that stands for every mark, so that the columns which hold them may be dropped."""
    return held_out_rows(sheet, problems).map({True: "true", False: ""})


def marked_rows(sheet: Sheet, header: str, problems: Problems) -> "pd.Series[bool]":
    """The rows that this column holds out, by its name and value or by a record in its cells."""
    column = sheet.cells[header]
    if not (texts := may_hold_marks(header, texts_of(column))):
        return pd.Series(False, column.index)
    part = replace(sheet, cells=column[column.isin(texts)].to_frame(), about_held_out=True)
    marked = cells.convert(part, header, lambda text: has_mark(marks_in(header, text)), problems)
    return _or_unclear(marked).reindex(column.index, fill_value=False)


def _or_unclear(flags: "pd.Series[Any]") -> "pd.Series[bool]":
    """A row whose mark can't be read counts as held out, so that no later message quotes it."""
    return flags.isna() | flags.astype(bool)


def _refuse_near_held_out(sheet: Sheet, problems: Problems) -> None:
    """A misspelt header would make every held-out item public."""
    for number, header in enumerate(sheet.headers, 1):
        if header != "held_out" and hints_at_held_out(header):
            column = quote(header) if len(header) <= LONGEST_NAME and header.isprintable() else number
            what = f"column {column} nearly spells held_out. Name it held_out, or something unlike it."
            problems.add(sheet.header_place, what)
