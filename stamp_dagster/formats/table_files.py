"""Finds the table in a file: its sheet, separator and header."""

import re
from array import array
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import InputError, Problems, quote, suggest
from stamp_dagster.core.words import names_spelt, squash
from stamp_dagster.formats import limits
from stamp_dagster.formats.damage import refuse_damage
from stamp_dagster.formats.grids import FENCE, SEPARATORS, NumberedRow, delimited_rows, json_records
from stamp_dagster.formats.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, refuse_over
from stamp_dagster.formats.sheets import RawRows, Sheet
from stamp_dagster.formats.values import as_text
from stamp_dagster.formats.workbooks import workbook_sheets

SUFFIXES = (".csv", ".tsv", ".jsonl", ".xlsx")
ROWS_ABOVE_HEADER = 50
_BATCH_ROWS = 500
_RULE = re.compile(r"\s*(:?-{3,}:?\s*)?")
"""A cell of the line under a Markdown table's header."""


def read_sheet(
    source: Source, wanted: Collection[str], *, sheet: str | None = None, enough: Collection[str] = ()
) -> Sheet:
    """Read the table whose header names the ``wanted`` columns, or the most of them.

    Any sheet of a workbook that has the ``enough`` columns could be the one meant, so two such need a choice.
    """
    if source.suffix in (".jsonl", ".ndjson", ".json"):
        return sheet_of_records(source.name, json_records(source, as_typed=True))
    if source.suffix in (".xls", ".xlsb", ".ods", ".numbers", ".parquet"):
        raise InputError(f"{source.name}: {source.suffix} is not read. Save it as {', '.join(SUFFIXES)}.")
    if source.suffix in (".xlsx", ".xlsm") or source.data.startswith(b"PK\x03\x04"):
        return _from_workbook(source, wanted, sheet, enough)
    source.open()  # The search for the header passes over faults, and one in the encoding must be heard.
    headers = {one: _best_header(delimited_rows(source, one), wanted) for one in SEPARATORS}
    separator = max(headers, key=lambda one: headers[one].rank)
    rows = delimited_rows(source, separator, padded=headers[separator].padded)
    finished = source.data[-4:].rstrip(b"\0").endswith((b"\n", b"\r"))
    return _from_rows(source.name, rows, headers[separator], separator, finished=finished)


def sheet_of_records(name: str, records: Iterable[tuple[int, Mapping[Any, Any]]]) -> Sheet:
    """The table whose columns are the keys of these numbered records."""
    body = _ColumnBuilder(name)
    keys = dict[Any, None]()
    widths = array("q")
    for number, record in records:
        if not record.keys() <= keys.keys():
            keys.update(dict.fromkeys(record))
            refuse_over(MAX_COLUMNS, len(keys), name, "columns", "Remove some.")
        cells = list(map(as_text, map(record.get, keys)))
        if len(joined := "".join(cells)) > limits.MAX_CELL_CHARS:
            limits.refuse_long_cell(f"{name}, row {number}", max(map(len, cells)))
        if joined.strip():
            body.add(number, cells)
            widths.append(len(record))
    if not body.numbers:
        raise InputError(f"{name}: it is empty. If it is still being copied, wait; otherwise add rows.")
    partial = array("q", (number for number, width in zip(body.numbers, widths, strict=True) if width < len(keys)))
    return body.sheet(list(map(as_text, keys)), None, RawRows(partial=partial))


@dataclass(frozen=True)
class _HeaderGuess:
    named: int = 0
    width: int = 0
    number: int = 1
    padded: bool = False

    @property
    def rank(self) -> tuple[int, int, int]:
        # A title may spell one column's name, but it is narrower than the header below it.
        return self.named, self.width, -self.number


def _best_header(rows: Iterable[NumberedRow], wanted: Collection[str]) -> _HeaderGuess:
    names = set(map(squash, wanted))
    found = []
    with suppress(InputError):  # Under the wrong separator, good quoting looks broken.
        for number, cells in islice(rows, ROWS_ABOVE_HEADER + 1):
            too_wide = len(cells) > MAX_COLUMNS
            cells = cells[: MAX_COLUMNS + 1]
            named = len(names & {squash(cell) for cell in cells if len(cell) < 200})
            width = sum(bool(cell.strip()) for cell in cells)
            padded = any(cell[:1] == " " for cell in cells)
            found.append(_HeaderGuess(named, width, number, padded))
            if too_wide:
                break
    return max(found, key=lambda header: header.rank, default=_HeaderGuess())


def _from_workbook(source: Source, wanted: Collection[str], chosen: str | None, enough: Collection[str]) -> Sheet:
    grids = workbook_sheets(source)
    if chosen is not None:
        if not (matches := names_spelt(chosen, grids)):
            hint = suggest(chosen, grids) or f" Its sheets are {', '.join(map(quote, grids))}."
            raise InputError(f"{source.name}: it has no sheet {quote(chosen)}.{hint}")
        grids = {name: grids[name] for name in matches}
    headers = {name: _best_header(rows, wanted) for name, rows in grids.items()}
    most = max((header.named for header in headers.values()), default=0)
    needed = set(map(squash, enough))
    complete = [name for name, rows in grids.items() if needed and _best_header(rows, needed).named == len(needed)]
    fitting = complete or [name for name, header in headers.items() if header.width and header.named == most]
    if not fitting:
        raise InputError(f"{source.name}: it is empty. Add a header and a row for each draw.")
    if len(fitting) > 1:
        raise InputError(
            f"{source.name}: several sheets are filled ({', '.join(map(quote, fitting))}). "
            "Choose one with --sheet, or with sheet under this table's [tables] section in the plan."
        )
    return _from_rows(source.name, iter(grids[fitting[0]]), headers[fitting[0]], "", finished=True)


def _from_rows(name: str, rows: Iterator[NumberedRow], found: _HeaderGuess, separator: str, *, finished: bool) -> Sheet:
    header_row = found.number
    *above, header = [cells for _, cells in islice(rows, header_row)] or [[]]
    width = len(header)
    refuse_over(MAX_COLUMNS, width, name, "columns", "Remove some.")
    if not "".join(header).strip():
        raise InputError(
            f"{name}: it is empty, or has no header in its first {ROWS_ABOVE_HEADER + 1} rows. "
            "If it is still being copied, wait; otherwise add a header."
        )
    fenced = any(FENCE.fullmatch("".join(cells)) for cells in above)
    last_named = max(place for place, text in enumerate(header, 1) if text.strip())
    body = _ColumnBuilder(name)
    cell_count = 0
    too_long = []
    too_short = array("q")
    lacks_named_cell = array("q")
    multiline = array("q")
    for number, cells in rows:
        size = len(cells)
        if (cell_count := cell_count + size) > MAX_CELLS or number > MAX_ROWS:
            refuse_over(MAX_ROWS, number, name, "rows")
            refuse_over(MAX_CELLS, cell_count, name, "cells")
        if cells == header or not (joined := "".join(cells)).strip():
            continue
        if fenced and FENCE.fullmatch(joined):
            fenced = False
            continue
        if number == header_row + 1 and width > 1 and size == width and all(map(_RULE.fullmatch, cells)):
            continue
        if size < width:
            too_short.append(number)
            if separator and size < last_named:
                lacks_named_cell.append(number)
        elif size > width and "".join(cells[width:]).strip():
            too_long.append(number)
        if separator and ("\n" in joined or "\r" in joined):
            multiline.append(number)
        body.add(number, cells if size <= width else cells[:width])
    problems = Problems()
    if too_long:
        problems.add(name, "there are more cells than headers. Quote any cell that holds the separator.", too_long)
    if not finished and too_short and too_short == body.numbers[-1:]:
        why = "the file stops in the middle of this row. If it is still being copied, wait; otherwise finish it."
        problems.add(name, why, too_short)
    problems.raise_if_any()
    # A last line with no end, and a blank last cell, may have been cut just after a separator.
    cut = body.numbers[-1:] if not finished and body.numbers and not cells[-1] else ()
    raw = RawRows(separator, found.padded, lacks_named_cell, cut, multiline, above[-1] if above else ())
    return body.sheet(header, header_row, raw)


class _ColumnBuilder:
    """Gathers rows as columns, with one copy of each text: millions of rows repeat a few verdicts and names."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.numbers = array("q")
        self._batch: list[list[str]] = []
        self._columns: list[list[NDArray[np.object_]]] = []
        self._texts: dict[str, str] = {}

    def add(self, number: int, cells: list[str]) -> None:
        self.numbers.append(number)
        self._batch.append(cells)
        if len(self._batch) == _BATCH_ROWS:
            self._store(0)

    def _store(self, least_width: int) -> None:
        rows = len(self.numbers)
        batch = self._batch
        self._batch = []
        parts = list(zip_longest(*batch, fillvalue=""))
        width = max(least_width, len(parts), len(self._columns))
        refuse_over(MAX_ROWS, rows, self.name, "rows")
        refuse_over(MAX_CELLS, rows * width, self.name, "cells")
        self._columns += [[np.full(rows - len(batch), "", dtype=object)] for _ in range(width - len(self._columns))]
        for column, part in zip_longest(self._columns, parts):
            part = part or ("",) * len(batch)
            column.append(np.fromiter(map(self._texts.setdefault, part, part), dtype=object, count=len(part)))
        distinct = len(self._texts)
        refuse_over(limits.MAX_DISTINCT_CELLS, distinct, self.name, "different values", "Remove unused columns.")

    def sheet(self, header: list[str], header_row: int | None, raw: RawRows) -> Sheet:
        """Name the columns. One with neither a header nor a value is dropped."""
        self._store(len(header))
        self._texts.clear()
        columns = {}
        names = []
        for place, (text, parts) in enumerate(zip(header, self._columns, strict=True), 1):
            values = np.concatenate(parts)
            parts.clear()
            if text.strip() or any(map(str.strip, values)):
                columns[place] = pd.array(values, dtype="str", copy=False)
                names.append(text.strip() or f"column_{place}")
        cells = pd.DataFrame(columns, index=pd.Index(np.array(self.numbers)), copy=False)
        return refuse_damage(Sheet(self.name, cells.set_axis(names, axis="columns"), header_row, raw))
