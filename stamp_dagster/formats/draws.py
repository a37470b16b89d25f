"""Reads a volume's draws."""

from operator import attrgetter
from typing import Any

import pandas as pd

from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import Problems, quote
from stamp_dagster.core.table_options import FIRST_READING, KEEPS_FIRST_READING, LATEST_READING, TableOptions
from stamp_dagster.core.turns import adds_question
from stamp_dagster.formats import cells
from stamp_dagster.formats.columns import name_columns, read_table, rename_synonyms
from stamp_dagster.formats.conversations import first_reading, read_conversation
from stamp_dagster.formats.held_out import held_out_rows
from stamp_dagster.formats.items import find_items
from stamp_dagster.formats.sheets import Sheet

OPTIONAL = ("item_id", "held_out", "question", "messages", "context", "answer", "criterion", "model", "category")
PAIR_COLUMNS = ("answer_b", "model_b")
"""Read only in a volume of pairs."""


def read_draws(
    source: Source, options: TableOptions, problems: Problems, reading: int = LATEST_READING, *, pairs: bool = False
) -> pd.DataFrame:
    sheet = read_table(source, ["draw_id"], (*OPTIONAL, *PAIR_COLUMNS, "length"), options)
    return draws_in(name_pair_columns(sheet) if pairs else sheet, options, problems, reading)


def name_pair_columns(sheet: Sheet) -> Sheet:
    """Beside ``answer_b``, people often write ``answer_a``."""
    sheet = rename_synonyms(sheet, {"answer": ["answer_a"], "model": ["model_a"]})
    return name_columns(sheet, [], PAIR_COLUMNS, Problems())


def draws_in(sheet: Sheet, options: TableOptions, problems: Problems, reading: int = LATEST_READING) -> pd.DataFrame:
    of_pairs = [name for name in PAIR_COLUMNS if name in sheet.cells]
    sheet = name_columns(sheet, ["draw_id"], [*OPTIONAL, *of_pairs], problems)
    if sheet.cells.empty:
        problems.add(sheet.name, "it has a header and no rows. Add a row for each draw.")
    held_out = held_out_rows(sheet, problems)
    reader = first_reading if reading == FIRST_READING else read_conversation
    read = cells.convert(sheet, "messages", reader, problems).dropna()
    table = sheet.cells.assign(
        draw_id=cells.convert(sheet, "draw_id", cells.identifier, problems),
        messages=read.map(attrgetter("cell")),
        model=sheet.cells["model"].str.strip(),
        category=sheet.cells["category"].str.strip(),
    )
    cells.refuse_repeats(sheet, table, ["draw_id"], "Give each draw its own id.", problems)
    table["item_id"] = find_items(sheet, table.assign(messages=read.map(attrgetter("words"))), options, problems)
    table["held_out"] = table["item_id"].isin(table.loc[held_out, "item_id"])
    _warn_of_unshown(sheet, read, table["held_out"], problems)
    if reading == FIRST_READING:
        _warn_of_first_reading(sheet, read, problems)
    return table


def _warn_of_unshown(sheet: Sheet, read: "pd.Series[Any]", held_out: "pd.Series[bool]", problems: Problems) -> None:
    """A key is named only where a public draw has it."""
    unshown = {row: one.unshown for row, one in zip(read.index, read, strict=True) if one.unshown}
    if unshown:
        named = sorted({key for row, keys in unshown.items() if not held_out[row] for key in keys})
        keys = f" ({', '.join(quote(key, 30) for key in named[:10])})" if named else ""
        what = f"some keys in messages{keys} are shown to no judge or labeller. Put what they should see in content."
        problems.warn(sheet.name, what, unshown)


def _warn_of_first_reading(sheet: Sheet, read: "pd.Series[Any]", problems: Problems) -> None:
    asked = zip(read.index, read, sheet.cells.loc[read.index, "question"], strict=True)
    if rows := [row for row, one, text in asked if one.partial or (one.turns and adds_question(text, one.turns))]:
        problems.warn(
            sheet.name,
            "judges are not shown all of these draws' conversations, such as their tool calls or a question beside "
            f"the messages. {KEEPS_FIRST_READING} These draws are then graded again, at a cost, and those with tool "
            "calls need new labels.",
            rows,
        )
