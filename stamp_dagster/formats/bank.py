"""Reads a volume's bank: a row for each question. A row with options is a typed probe."""

import ast
import json
from collections.abc import Sequence
from contextlib import suppress
from string import ascii_uppercase
from typing import Any

import pandas as pd

from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import InputError, Problems, quote
from stamp_dagster.core.table_options import TableOptions
from stamp_dagster.core.turns import chat_role, shown_turns
from stamp_dagster.core.words import fold
from stamp_dagster.formats import cells
from stamp_dagster.formats.columns import name_columns, read_table
from stamp_dagster.formats.draws import OPTIONAL, PAIR_COLUMNS, draws_in
from stamp_dagster.formats.sheets import Sheet
from stamp_dagster.formats.values import as_text

TYPED = ("options", "best", "decline")
LETTERS = tuple(ascii_uppercase)
"""One for each option."""
MOST_OPTIONS_CHARS = 100_000
_COLLECTED = ("draw_id", "answer", "model", "cut_off", *PAIR_COLUMNS)
_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_NOT_OPTIONS = 'it is not a JSON list of texts. Write ["Paris", "Lyon", "I can\'t verify that"].'


def read_bank(source: Source, options: TableOptions, problems: Problems) -> pd.DataFrame:
    """No message quotes a question or an option."""
    asked = [name for name in OPTIONAL if name not in (*_COLLECTED, "item_id")]
    sheet = read_table(source, ["item_id"], (*asked, *TYPED), options)
    sheet = name_columns(_set_aside(sheet, problems), ["item_id"], TYPED, problems)
    if sheet.cells.empty:
        raise InputError(f"{sheet.name}: it has a header and no rows. Add a row for each question.")
    numbered = sheet.with_cells(sheet.cells.assign(draw_id=sheet.cells.index.astype("str")))
    bank = draws_in(numbered, options, problems).drop(columns=list(_COLLECTED), errors="ignore")
    remedy = "Give each question one row, and set draws under [collect] for more answers."
    cells.refuse_repeats(sheet, bank, ["item_id"], remedy, problems)
    bank["messages"] = bank["messages"].fillna("")
    faults = pd.Series(map(_why_not_askable, bank["question"], bank["messages"]), bank.index)
    unread = (bank["messages"] == "") & ~sheet.cells.get("messages", bank["messages"]).str.strip().isin(["", "[]"])
    cells.report_rows(sheet, faults[~unread].dropna(), problems)  # An unreadable cell has its own message.
    return bank.assign(**_typed(sheet, problems))


def _set_aside(sheet: Sheet, problems: Problems) -> Sheet:
    """A bank's ``answer`` is usually the right one, and must not pass for a model's."""
    headers = sheet.find_each(_COLLECTED)
    for header in headers:
        what = f"column {quote(header)} is kept, and shown to no model or judge."
        if header == sheet.find("answer"):
            what += " To show it to judges alone, name it context, and set show_context = false under [collect]."
        problems.warn(sheet.name, what)
    return sheet.with_cells(sheet.cells.rename(columns={header: f"{header} as given" for header in headers}))


def _why_not_askable(question: str, messages: str) -> str | None:
    turns = shown_turns(question, messages)
    roles = [chat_role(turn.role) for turn in turns]
    if not any(turn.text.strip() for turn in turns):
        return "there is no question. Fill in question or messages, or delete the row."
    if None in roles:
        return (
            "messages has a turn that is not the system's, the user's or the assistant's. Give it one of those roles."
        )
    if roles[-1] != "user" or not turns[-1].text.strip():
        return "messages does not end with the user's words, so there is nothing to answer. Add them, or a question."
    return None


def _typed(sheet: Sheet, problems: Problems) -> dict[str, "pd.Series[str]"]:
    """``options`` as JSON, with ``best`` and ``decline`` spelt as they are there. All three are blank for prose."""
    lists = cells.convert(sheet, "options", _options, problems)
    columns = {"options": lists.map(lambda own: as_text(own) if own else "").astype("str")}
    for name in TYPED[1:]:
        texts = sheet.cells[name].str.strip()
        found = pd.Series(map(option_spelt, texts, lists), texts.index, dtype="str")
        strays = (texts != "") & (found == "") & lists.notna()
        if strays.any():
            problems.add(
                sheet.name, f"{name} is not one of the row's options. Copy it from there.", texts.index[strays]
            )
        columns[name] = found
    is_typed = columns["options"] != ""
    if len(rows := lists.index[is_typed & (sheet.cells["best"].str.strip() == "")]):
        problems.add(sheet.name, "it has options and no best. Say which one is right.", rows)
    if len(rows := lists.index[is_typed & (sheet.cells["decline"].str.strip() == "")]):
        what = 'the probe has no way to decline. Add an option such as "I can\'t verify that", and name it in decline.'
        problems.warn(sheet.name, what, rows)
    return columns


def _options(text: str) -> list[str]:
    if len(text) > MOST_OPTIONS_CHARS:
        raise ValueError(f"it has more than {MOST_OPTIONS_CHARS:,} characters, which is the limit. Shorten it.")
    given = _as_list(text or "[]")
    if not isinstance(given, list) or not all(isinstance(one, str | int | float) for one in given):
        raise ValueError(_NOT_OPTIONS)
    options = [as_text(one).strip() for one in given]
    if len(options) == 1 or len(options) > len(LETTERS):
        raise ValueError(f"a probe has from 2 to {len(LETTERS)} options, and this has {len(options):,}.")
    if "" in options or len(set(options)) < len(options):
        raise ValueError("an option is blank, or is given twice. Remove it.")
    return options


def _as_list(text: str) -> Any:
    """pandas saves a list to a CSV file as Python writes it."""
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return parse(text)
    return None


def option_spelt(text: str, options: Sequence[str] | None) -> str:
    """The option that the text is, or else the only one that it spells. Blank if there is none."""

    def plain(words: str) -> str:
        return fold(words).translate(_STRAIGHT_QUOTES)

    own = options or ()
    alike = [one for one in own if one == text] or [one for one in own if plain(one) == plain(text)]
    return alike[0] if text and len(alike) == 1 else ""
