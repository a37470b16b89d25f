"""Finds the item of each draw. An item that is split in two narrows every interval, and may leak a held-out one."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from difflib import SequenceMatcher

import pandas as pd

from stamp_dagster.core.errors import Problems
from stamp_dagster.core.table_options import TableOptions
from stamp_dagster.core.turns import adds_question
from stamp_dagster.core.words import fold
from stamp_dagster.formats import cells
from stamp_dagster.formats.conversations import read_conversation
from stamp_dagster.formats.sheets import Sheet, texts_of

_IF_DISTINCT = (
    "Spell them alike. If they are two items, say so with --exact-item-ids, or with exact_item_ids = true under "
    "[tables.draws] in the plan."
)
_MOST_SHOWN = 100


def find_items(sheet: Sheet, table: pd.DataFrame, options: TableOptions, problems: Problems) -> "pd.Series[str]":
    """Each draw's item: its ``item_id``, or else its question, or else the draw alone."""
    asked = table["messages"].fillna("").where(table["messages"] != "", table["question"])
    questions = asked.map({text: item_of(text) if text.strip() else "" for text in set(texts_of(asked))}).astype("str")
    if any(map(str.strip, texts_of(sheet.cells["item_id"]))):
        items = cells.convert(sheet, "item_id", cells.identifier, problems)
        _check_gaps(sheet, sheet.cells["item_id"], "item_id", problems, joins_rows=not options.exact_item_ids)
        _check_gaps(sheet, asked, "question", problems, joins_rows=False)
        if not options.exact_item_ids:
            _check_spellings(sheet, pd.DataFrame({"item": items, "question": questions}).dropna(), problems)
        return items
    _check_gaps(sheet, asked, "question", problems, joins_rows=not options.exact_item_ids)
    _check_tasks(sheet, table.assign(item=questions)[table["messages"].fillna("") != ""], problems)
    if alone := int((questions == "").sum()):
        which = "each draw" if alone == len(table) else f"each of {alone:,} draws"
        problems.warn(
            sheet.name,
            f"with no item_id or question, {which} counts as its own item. "
            "If several answer one question, the intervals are too narrow.",
        )
    return questions.where(questions != "", "draw-" + table["draw_id"].astype(str))


def item_of(question: str) -> str:
    words = " ".join(unicodedata.normalize("NFC", question).split())
    return "question-" + hashlib.sha256(words.encode(errors="replace")).hexdigest()[:16]


def _check_tasks(sheet: Sheet, draws: pd.DataFrame, problems: Problems) -> None:
    """A conversation names its item, and seals hold those names. So where it names one badly, this only warns."""
    tasks = draws.assign(task=list(map(_task, draws["question"], draws["messages"])))
    tasks = tasks[tasks["task"] != ""]
    if len(rows := tasks.index[tasks.groupby("task")["item"].transform("nunique") > 1]):
        what = (
            "these draws are runs on one task, but count as several items, since their later turns differ. The "
            "intervals are then too narrow, and holding out one does not hold out the others."
        )
        problems.warn(sheet.name, f"{what} Give each draw an item_id.", rows)
    if len(rows := tasks.index[tasks.groupby("item")["task"].transform("nunique") > 1]):
        what = "these draws ask different questions, but count as one item, since their messages are the same."
        problems.warn(sheet.name, f"{what} Give each draw an item_id.", rows)


def _task(question: str, messages: str) -> str:
    """All that was asked, without the steps that an agent took after the user's last words."""
    try:
        turns = read_conversation(messages).turns
    except ValueError:  # A scored sheet's messages may be any text.
        return ""
    end = max((n for n, turn in enumerate(turns, 1) if turn["role"] == "user" and turn["content"]), default=0)
    asked = [turn["content"] for turn in turns[:end]]
    if adds_question(question, turns):
        asked.append(question)
    return item_of("\n".join(asked)) if asked else ""


def _check_gaps(sheet: Sheet, column: "pd.Series[str]", name: str, problems: Problems, *, joins_rows: bool) -> None:
    """Where the column ``joins_rows`` into items, rows that lost their values would be taken for one item."""
    texts = set(texts_of(column))
    errors = column[column.isin(list(filter(cells.is_spreadsheet_error, texts)))]
    what = f"the {name} is a spreadsheet's error, such as #N/A"
    if joins_rows and errors.str.strip().str.upper().duplicated().any():
        problems.add(sheet.name, f"{what}, so these rows would count as one item. Correct each {name}.", errors.index)
    elif len(errors):
        problems.warn(sheet.name, f"{what}. Correct it.", errors.index)
    gaps = column.index[column.isin(set(filter(cells.is_placeholder, texts)) - set(errors))]
    if joins_rows and len(gaps) > 1:
        what = f"the {name} is a placeholder, such as nan or N/A, and rows with the same one count as one item."
        problems.warn(sheet.name, f"{what} If they are not, fill it in.", gaps)


def _check_spellings(sheet: Sheet, draws: pd.DataFrame, problems: Problems) -> None:
    by_spelling: dict[str, tuple[str, str]] = {}
    by_question: dict[tuple[str, str], str] = {}
    faults: dict[int, str] = {}
    distinct = draws.drop_duplicates("item")
    for row, item, question in distinct.astype(object).itertuples(name=None):
        other, its_question = by_spelling.setdefault("".join(fold(item).split()), (item, question))
        if other != item and (question == its_question or not (question and its_question)):
            faults[row] = _pair(sheet, item, "differs from", other) + " only in letter case or punctuation."
        elif question:
            # Ids with other digits, such as q1 and q2, are numbered apart and not misspelt.
            other = by_question.setdefault((question, re.sub(r"\D", "", item)), item)
            if other != item and _one_typo_apart(item, other):
                faults[row] = _pair(sheet, item, "nearly spells", other) + ", which has the same question."
        if len(faults) == _MOST_SHOWN:
            break
    for row, fault in faults.items():
        problems.add(sheet.name, f"{fault} {_IF_DISTINCT}", [row])
    if not faults and (rows := list(_items_asked_before(sheet, distinct))):
        problems.warn(
            sheet.name,
            "an earlier item has the same question under another item_id. If they are one item, the intervals "
            "are too narrow, and holding out one does not hold out the other.",
            rows,
        )


def _pair(sheet: Sheet, item: str, verb: str, other: str) -> str:
    return f"item_id {sheet.quote(item, 'here')} {verb} {sheet.quote(other, 'an earlier one')}"


def _one_typo_apart(one: str, other: str) -> bool:
    # A changed last letter is how variants are numbered: case-a and case-b.
    return one[:-1] != other[:-1] and SequenceMatcher(None, one[:100], other[:100]).ratio() >= 0.8


def _items_asked_before(sheet: Sheet, items: pd.DataFrame) -> Iterable[int]:
    """The first rows of items that ask just what an earlier one asks."""
    given = sheet.cells.loc[items.index, [name for name in ("context", "criterion") if name in sheet.cells]]
    asked = given.assign(question=items["question"])[items["question"] != ""]
    return asked.index[asked.duplicated()]
