"""Turns delimited text and JSON into rows of text, whatever they were saved with."""

import csv
import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import InputError
from stamp_dagster.formats import limits
from stamp_dagster.formats.limits import MAX_ROW_CHARS, MAX_ROWS, refuse_over
from stamp_dagster.formats.marks import record_of
from stamp_dagster.formats.values import Fields

SEPARATORS = ",;\t|"
FENCE = re.compile(r"\s*```\w*\s*")
"""The line above and below a table that was copied from a chat or a README."""
NumberedRow = tuple[int, list[str]]
"""A row's number, as a spreadsheet shows it, and its cells."""

# A number keeps its spelling, so that 1.10 and 1e5 stay what they were.
_AS_TYPED = json.JSONDecoder(object_pairs_hook=record_of, parse_float=str, parse_constant=lambda _: None, strict=False)
_AS_NUMBERS = json.JSONDecoder(object_pairs_hook=record_of, parse_constant=lambda _: None, strict=False)


def delimited_rows(source: Source, separator: str, *, padded: bool = False) -> Iterator[NumberedRow]:
    """Split a file into rows. In a ``padded`` one, spaces after a separator belong to no cell."""
    csv.field_size_limit(limits.MAX_CELL_CHARS)
    number = chars = 0

    def lines() -> Iterator[str]:
        nonlocal chars
        for line in iter(partial(source.open().readline, MAX_ROW_CHARS + 1), ""):
            if (chars := chars + len(line)) > MAX_ROW_CHARS:
                refuse_over(MAX_ROW_CHARS, chars, f"{source.name}, row {number + 1}", "characters", "Shorten it.")
            yield line

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=padded, strict=True)
    try:
        for number, cells in enumerate(reader, 1):
            chars = 0
            yield number, cells
    except csv.Error as error:
        if "field limit" in str(error):
            why = limits.LONG_CELL
        elif "end of data" in str(error):
            why = "a quoted cell never closes. If the file is still being copied, wait; otherwise close it."
        else:
            why = 'text follows a closing quotation mark. Quote the whole cell, and write each " in it as "".'
        raise InputError(f"{source.name}, row {number + 1}: {why}") from error


def json_records(source: Source, *, as_typed: bool = False) -> Iterator[tuple[int, Fields]]:
    """The object on each line, or each object of a file that is one list, with its number."""
    decoder = _AS_TYPED if as_typed else _AS_NUMBERS
    if source.open().read(1_000).lstrip().startswith("["):
        for number, record in enumerate(json_document(source, decoder), 1):
            yield number, _object(record, source, number)
        return
    for number, line in enumerate(iter(partial(source.open().readline, MAX_ROW_CHARS + 1), ""), 1):
        if number > MAX_ROWS or len(line) > MAX_ROW_CHARS:
            refuse_over(MAX_ROWS, number, source.name, "rows")
            refuse_over(MAX_ROW_CHARS, len(line), f"{source.name}, row {number}", "characters", "Shorten it.")
        if not (line := line.strip()) or (line[0] != "{" and (FENCE.fullmatch(line) or line.startswith("//"))):
            continue
        try:
            record = decoder.decode(line.removesuffix(","))
        except (RecursionError, ValueError) as error:
            raise _not_json(f"{source.name}, row {number}", error, "Put one whole object on each line") from error
        yield number, _object(record, source, number)


def json_document(source: Source, decoder: json.JSONDecoder = _AS_NUMBERS) -> Any:
    refuse_over(limits.MAX_JSON_BYTES, len(source.data), source.name, "bytes of JSON")
    marks = sum(map(source.data.count, b",[{"))
    refuse_over(limits.MAX_JSON_VALUES, marks, source.name, "commas and opening brackets")
    try:
        return decoder.decode(source.text())
    except (RecursionError, ValueError) as error:
        line = f", line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise _not_json(source.name + line, error, "Export it again") from error


def _not_json(where: str, error: Exception, remedy: str) -> InputError:
    if isinstance(error, RecursionError):
        return InputError(f"{where}: its values are nested too deeply. Flatten them.")
    why = getattr(error, "msg", error)
    return InputError(f"{where}: this is not JSON ({why}). {remedy}; if the file is still being copied, wait.")


def _object(record: Any, source: Source, number: int) -> Fields:
    if not isinstance(record, dict):
        raise InputError(f"{source.name}, row {number}: this is not a JSON object. Give one object for each row.")
    return record
