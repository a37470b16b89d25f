"""Writes the blind sheet for someone working elsewhere."""

import csv
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

import regex
import xlsxwriter  # type: ignore[import-untyped]

from stamp_dagster.core import csv_cells
from stamp_dagster.core.disk import saving
from stamp_dagster.core.errors import InputError, quote
from stamp_dagster.core.scale import Scale
from stamp_dagster.record.rounds import SheetRow
from stamp_dagster.scales.pass_fail import PASS_FAIL
from stamp_dagster.studies.labelling.session import Card, Session

_CELL_CHARS = 16_000  # Excel holds 32,767 UTF-16 units in a cell, and a character may take two.


@dataclass(frozen=True)
class SheetExport:
    batch: str
    rows: int
    kept_back: int
    asks_for: str


def export_sheet(session: Session, path: Path) -> SheetExport:
    """Write what is left of the labeller's first unfinished round."""
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise InputError(f"{path}: a sheet is .xlsx or .csv. Give the file one of those endings.")
    if path.exists():
        raise InputError(f"{path}: it exists, and may hold labels. Choose another name.")
    who = quote(session.labeller)
    batches = session.batches()
    batch = next((one for one in batches if one.left), None)
    if batch is None and any(one.kept_back for one in batches):
        raise InputError(f"Only held-out draws are left for {who}. Add --held-out to let them leave.")
    if batch is None:
        raise InputError(f"{who} has nothing left to label. Draw another round.")
    # The prefix stops a spreadsheet from reading an id as a number.
    ids = {f"row-{secrets.token_hex(6)}": draw for draw in batch.left}
    cards = {opaque: session.card(draw) for opaque, draw in ids.items()}
    scales = [card.scale for card in cards.values()]
    write = _write_csv if path.suffix.lower() == ".csv" else partial(_write_workbook, scales)
    with saving(path) as draft:
        write(draft, _grid(cards))
        session.begin()
        rows = {opaque: SheetRow(draw, session.texts[draw], cards[opaque].swapped) for opaque, draw in ids.items()}
        session.record_sent(rows)
    asks_for, *others = {scale.label_wording for scale in scales}
    return SheetExport(batch.title, len(ids), batch.kept_back, "what each row's scale says" if others else asks_for)


def _grid(cards: dict[str, Card]) -> list[list[str]]:
    """The header and rows. Text too long for a cell goes on in the next column, so none is cut."""
    scales = {card.scale for card in cards.values()}
    first = "answer_a" if any(scale.compares for scale in scales) else "answer"
    texts = {
        "criterion": [card.criterion for card in cards.values()],
        "context": [card.context for card in cards.values()],
        "conversation": [_conversation(card) for card in cards.values()],
        first: [card.answer for card in cards.values()],
        "answer_b": [card.answer_b for card in cards.values()],
        "scale": [""] if scales == {PASS_FAIL} else [card.scale.label_wording for card in cards.values()],
    }
    columns = [["row_id", *cards]]
    for name, column in texts.items():
        for part, start in enumerate(range(0, max(*map(len, column), name == first), _CELL_CHARS), 1):
            columns.append([name if part == 1 else f"{name}, part {part}", *(t[start:][:_CELL_CHARS] for t in column)])
    columns += [[name, *[""] * len(cards)] for name in ("verdict", "note")]
    return [list(row) for row in zip(*columns, strict=True)]


def _conversation(card: Card) -> str:
    if [role for role, _ in card.turns] == ["question"]:
        return card.turns[0].text
    return "\n\n".join(f"[{role}]\n{content}" for role, content in card.turns)


def _write_csv(path: Path, grid: list[list[str]]) -> None:
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(map(csv_cells.as_text, row) for row in grid)


def _write_workbook(scales: Sequence[Scale], path: Path, grid: list[list[str]]) -> None:
    with path.open("wb") as file, xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet("labels")
        text = book.add_format({"text_wrap": True, "valign": "top", "num_format": "@"})
        header = book.add_format({"bold": True, "bottom": 2})
        verdict = len(grid[0]) - 2
        for number, row in enumerate(grid):
            for column, cell in enumerate(row):
                # XlsxWriter would copy text between these tags into the file as its own markup.
                plain = f"{cell} " if cell.startswith("<r>") and cell.endswith("</r>") else cell
                sheet.write_string(number, column, plain, text if number else header)
        for column, name in enumerate(grid[0]):
            sheet.set_column(column, column, {"row_id": 18, "verdict": 11, "note": 30, "scale": 24}.get(name, 55))
        for scale, run in groupby(enumerate(scales, 1), key=lambda pair: pair[1]):
            rows = [number for number, _ in run]
            if scale.keys and _fits_a_list(scale.labels):
                sheet.data_validation(
                    rows[0], verdict, rows[-1], verdict, {"validate": "list", "source": list(scale.labels)}
                )
        sheet.freeze_panes(1, 1)


def _fits_a_list(labels: Sequence[str]) -> bool:
    """Excel keeps a drop-down list as one short text, parted by commas, and may run it as a formula."""
    return len(",".join(labels)) <= 255 and all(regex.fullmatch(r"\w[\w .-]*", label) for label in labels)
