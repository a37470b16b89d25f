"""Reads a column of text as ids, numbers or flags, and reports each value that is none."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from stamp_dagster.core.errors import Problems, quote
from stamp_dagster.core.words import fold
from stamp_dagster.formats.marks import FALSE, TRUE
from stamp_dagster.formats.sheets import Sheet, texts_of

NO_NUMBER = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-"})
_PLACEHOLDERS = NO_NUMBER - {""}
_NUMBER = re.compile(r"([+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?)\s?(%?)")
_SPREADSHEET_ERROR = re.compile(
    r"#(N/A|NAME\?|NOT CALCULATED|GETTING_DATA|(DIV/0|NULL|NUM|REF|VALUE|SPILL|CALC|FIELD|BLOCKED|CONNECT|BUSY|ERROR)!)"
    r"|Err:\d{3}",
    re.IGNORECASE,
)
_MOST_FAULTS = 5_000


def convert(sheet: Sheet, column: str, read: Callable[[str], Any], problems: Problems) -> "pd.Series[Any]":
    """Apply ``read`` to each distinct cell. Where it raises ``ValueError``, report the rows and give None."""
    cells = sheet.cells[column]
    texts = texts_of(cells)
    values: dict[str, Any] = dict.fromkeys(texts)
    faults: dict[str, str] = {}
    for text in values:
        try:
            values[text] = read(text.strip())
        except ValueError as error:
            faults[text] = f"column {quote(column)}: {_unquoted(sheet, str(error), text.strip())}"
            if len(faults) == _MOST_FAULTS:
                problems.add(sheet.name, f"column {quote(column)} has so many faults that the rest was not checked.")
                break
    if faults:
        report_rows(sheet, cells[cells.isin(faults)].map(faults), problems)
    converted = np.fromiter(map(values.__getitem__, texts), dtype=object, count=len(texts))
    return pd.Series(converted, index=cells.index, dtype=object, copy=False)


def _unquoted(sheet: Sheet, message: str, text: str) -> str:
    """Readers quote the cell, as typed or as an id. They need not know whether it may be held out."""
    for form in (text, unicodedata.normalize("NFC", text)):
        message = message.replace(quote(form), sheet.quote(form))
    return message


def report_rows(sheet: Sheet, faults: "pd.Series[str]", problems: Problems) -> None:
    problems.add_each(sheet.name, zip(faults.index, faults.tolist(), strict=True))


def refuse_repeats(sheet: Sheet, table: pd.DataFrame, key: Sequence[str], remedy: str, problems: Problems) -> None:
    keys = table[list(key)]
    if not (twice := keys.duplicated(keep=False)).any() or (repeated := keys[twice].dropna()).empty:
        return
    if len(repeated) > _MOST_FAULTS or sheet.private:
        problems.add(sheet.name, f"{len(repeated):,} rows repeat a {' and '.join(key)}. {remedy}", repeated.index)
        return
    faults = [
        ", ".join(f"{name} {quote(str(value))}" for name, value in zip(key, values, strict=True))
        + f" is repeated. {remedy}"
        for values in repeated.itertuples(index=False)
    ]
    report_rows(sheet, pd.Series(faults, index=repeated.index, dtype="str"), problems)


def identifier(text: str) -> str:
    """An id stays as typed, so ``007`` is not ``7``. Only the two encodings of an accent are made one."""
    if not text:
        raise ValueError("it is blank. Fill it in, or delete the row.")
    return unicodedata.normalize("NFC", text)


def is_yes_or_no(text: str) -> bool:
    return fold(text) in TRUE | FALSE


def is_spreadsheet_error(text: str) -> bool:
    return _SPREADSHEET_ERROR.fullmatch(text.strip()) is not None


def is_placeholder(text: str) -> bool:
    return len(text) < 20 and text.strip().casefold() in _PLACEHOLDERS


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def flag(text: str) -> bool:
    if text and not is_yes_or_no(text):
        raise ValueError(f"{quote(text)} is not true or false. Correct it or leave it blank.")
    return fold(text) in TRUE


def number(text: str) -> float:
    """Read a decimal point or a decimal comma, and a percentage."""
    found = _NUMBER.fullmatch(text) or _NUMBER.fullmatch(fold(text).replace("\u2212", "-"))
    if not found:
        raise ValueError(f"{quote(text)} is not a number. Correct it or leave it blank.")
    return float(found[1].replace(",", ".")) / (100 if found[2] else 1)


def number_in(text: str) -> float | None:
    return number(text) if is_number(fold(text)) else None


def probability(text: str) -> float | None:
    if text.lower() in NO_NUMBER:
        return None
    if not 0 <= (value := number(text)) <= 1:
        raise ValueError(f"{quote(text)} is not a probability from 0 to 1. Correct it or leave it blank.")
    return value


def chance(text: str) -> float | None:
    if (value := probability(text)) is not None and value < 1e-9:
        raise ValueError("a labelled draw can't have had no chance of selection. Give its real chance.")
    return value


def count(text: str) -> int:
    value = number(text) if text else 0.0
    if not (0 <= value < 1_000 and value.is_integer()):
        raise ValueError(f"{quote(text)} is not a whole number from 0 to 999. Correct it or leave it blank.")
    return int(value)
