"""Turns a workbook into rows of text.

Calamine reads the cells. It lays a sheet out in full, so one stray cell at XFD1048576 would ask for 500 GB,
and it gives an error such as #N/A as a blank. A pass over the XML comes first, for both reasons.
"""

import io
import re
from collections import defaultdict
from functools import cache
from typing import Any, NamedTuple
from xml.parsers import expat

from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import quote
from stamp_dagster.core.settings import MAX_FILE_BYTES
from stamp_dagster.formats.archives import Archive
from stamp_dagster.formats.grids import NumberedRow
from stamp_dagster.formats.limits import MAX_WORKBOOK_CELLS, refuse_long_cell, refuse_over
from stamp_dagster.formats.values import as_text

_NOT_CALCULATED = "#NOT CALCULATED"


class _ErrorCell(NamedTuple):
    row: int
    column: int
    text: str


def workbook_sheets(source: Source) -> dict[str, list[NumberedRow]]:
    """Each sheet of a workbook, by its name."""
    from python_calamine import CalamineError, CalamineWorkbook

    archive = Archive(source, "a workbook", limit=MAX_FILE_BYTES)
    scan = _XmlScan(source.name)
    sheets = {}
    try:
        for member in sorted(archive.members, key=lambda name: "sharedstrings" not in name.lower()):
            if member.lower().endswith((".xml", ".rels")):
                scan.read(archive, member)
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.data))
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name)
            grid = [[as_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
            _put_errors(grid, scan.faults_of(name))
            for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
                if left == right:
                    _fill_down(grid, left, top, bottom)
            sheets[name] = list(enumerate(grid, 1))
    except (CalamineError, expat.ExpatError, LookupError, OSError, OverflowError, ValueError) as error:
        raise archive.damaged(error) from error
    return sheets


def _put_errors(grid: list[list[str]], errors: list[_ErrorCell]) -> None:
    for row, column, text in errors:
        grid.extend([] for _ in range(row - len(grid)))
        grid[row - 1].extend([""] * (column - len(grid[row - 1])))
        grid[row - 1][column - 1] = text


def _fill_down(grid: list[list[str]], column: int, top: int, bottom: int) -> None:
    """A cell that is merged downwards holds for each of its rows."""
    for cells in grid[top + 1 : bottom + 1]:
        if column < min(len(cells), len(grid[top])):
            cells[column] = grid[top][column]


@cache
def _column_number(letters: str) -> int:
    if not re.fullmatch("[A-Za-z]{1,3}", letters):
        raise ValueError(f"{quote(letters)} is not a column")
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))


class _XmlScan:
    """Measures a workbook's sheets, and notes the cells that hold an error in place of a value."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.cells = self.chars = self.elements = 0
        self.shared: list[int] = []  # The length of each string that cells may share.
        self.faults: dict[str, list[_ErrorCell]] = defaultdict(list)
        self.sheet_ids: dict[str, str] = {}
        self.targets: dict[str, str] = {}

    def faults_of(self, sheet: str) -> list[_ErrorCell]:
        return self.faults[self.targets.get(self.sheet_ids.get(sheet, ""), "")]

    def read(self, archive: Archive, member: str) -> None:
        self.member = member.rpartition("/")[2]
        self.row = self.column = self.height = self.width = self.length = 0
        self.kind = ""
        self.value = ""
        self.formula = False
        self.inside = ""
        parser: Any = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        for chunk in archive.chunks(member):
            parser.Parse(chunk)
            refuse_over(5 * MAX_WORKBOOK_CELLS, self.elements, self.name, "XML elements", "Save the table as .csv.")
            refuse_over(MAX_FILE_BYTES, self.chars, self.name, "characters in its cells")
            refuse_long_cell(self.name, self.length)
        parser.Parse(b"", True)
        self.cells += self.height * self.width

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self.elements += 1
        self.inside = tag = tag.rpartition(":")[2]
        if tag == "c":
            self.kind = attributes.get("t", "")
            self.value = ""
            self.formula = False
            self.length = 0
            self.column += 1
            if place := attributes.get("r"):
                letters = place.rstrip("0123456789")
                self.row = int(place[len(letters) :] or self.row)
                self.column = _column_number(letters)
        elif tag == "row":
            self.row = int(attributes.get("r", self.row + 1))
            self.column = 0
        elif tag == "f":
            self.formula = True
        elif tag == "si":
            self.length = 0
        elif tag == "sheet":
            key = next((value for name, value in attributes.items() if name.endswith(":id")), "")
            self.sheet_ids[attributes.get("name", "")] = key
        elif tag == "Relationship" and self.member == "workbook.xml.rels":
            self.targets[attributes["Id"]] = attributes["Target"].rpartition("/")[2]

    def _text(self, text: str) -> None:
        if self.inside == "v":
            self.value = (self.value + text)[:100]
        if self.inside in ("v", "t"):
            self.length += len(text)

    def _end(self, tag: str) -> None:
        tag = tag.rpartition(":")[2]
        self.inside = ""
        if tag == "si":
            self.shared.append(self.length)
            refuse_long_cell(self.name, self.length)
        elif tag == "c" and (self.length or self.formula or self.kind in ("str", "inlineStr")):
            self.chars += self.shared[int(self.value)] if self.kind == "s" else self.length
            if self.kind == "e" or (self.formula and not self.length and self.kind != "str"):
                self.faults[self.member].append(_ErrorCell(self.row, self.column, self.value or _NOT_CALCULATED))
            if self.row > self.height or self.column > self.width:
                self.height = max(self.height, self.row)
                self.width = max(self.width, self.column)
                what = f"cells from A1 to the filled one at row {self.row:,}, column {self.column:,}"
                remedy = "Delete any stray cell, or save the table as .csv."
                refuse_over(MAX_WORKBOOK_CELLS, self.cells + self.height * self.width, self.name, what, remedy)
            refuse_long_cell(self.name, self.length)
