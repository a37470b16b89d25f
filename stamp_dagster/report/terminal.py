"""Prints a table in a terminal, in as many parts as its width needs."""

import sys
from collections.abc import Iterable

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from stamp_dagster.core.terminal import columns, printable, say
from stamp_dagster.report.tables import Table

_GAP = 2
_PROSE_CHARS = 28
"""A longer cell may be wrapped to this width."""
_PIPED_PROSE_WIDTH = 240
"""In a pipe, a sentence in a cell stays on one line too, so that it can be searched for."""


def print_blocks(blocks: Iterable[str | Table]) -> None:
    for block in blocks:
        if isinstance(block, Table):
            print_table(block)
        else:
            say(block)


def print_table(table: Table) -> None:
    texts = [[printable(text) for text in row] for row in (table.headers, *([c.text for c in r] for r in table.rows))]
    by_column = list(zip(*texts, strict=True))
    has_prose = any(cell_len(text) > _PROSE_CHARS for row in texts[1:] for text in row[1:])
    room = _PIPED_PROSE_WIDTH if has_prose and not sys.stdout.isatty() else columns()
    least = [_least_width(header, cells, room, is_name=not place) for place, (header, *cells) in enumerate(by_column)]
    say(f"\n{table.title}")
    for number, part in enumerate(_parts(least, _naming_columns(table), room)):
        widths = _widths([by_column[place] for place in part], [least[place] for place in part], room)
        grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for place, width in zip(part, widths, strict=True):
            grid.add_column(Text(texts[0][place]), width=width, overflow="fold")
        for row in texts[1:]:
            grid.add_row(*(Text(row[place]) for place in part))
        if number:
            say()
        Console(width=room).print(grid)
    if table.note:
        say(table.note)


def _least_width(header: str, cells: list[str], room: int, *, is_name: bool) -> int:
    """A header may wrap, and so may prose. A name stays on one line with what follows it, if it can."""
    most = room - _PROSE_CHARS if is_name else _PROSE_CHARS
    return max(1, min(max(map(cell_len, (*header.split(), *cells)), default=0), max(most, room // 3)))


def _naming_columns(table: Table) -> int:
    """How many columns say what a row is about: those before its first figure, or else the first."""
    holds_figures = [any(row[place].figure_id for row in table.rows) for place in range(len(table.headers))]
    return max(1, holds_figures.index(True)) if any(holds_figures) else 1


def _parts(least: list[int], naming: int, room: int) -> list[list[int]]:
    """The places of the columns in each part. Every part starts with those that name the rows."""
    names = list(range(min(naming, len(least))))
    parts = [names.copy()]
    for place in range(naming, len(least)):
        if parts[-1] != names and sum(least[one] + _GAP for one in (*parts[-1], place)) - _GAP > room:
            parts.append(names.copy())
        parts[-1].append(place)
    return parts


def _widths(by_column: list[tuple[str, ...]], least: list[int], room: int) -> list[int]:
    """Spare room goes first to the columns that need least of it to be whole."""
    widths = least.copy()
    whole = [max(map(cell_len, texts)) for texts in by_column]
    for place in sorted(range(len(widths)), key=lambda one: whole[one] - least[one]):
        spare = room - sum(widths) - _GAP * (len(widths) - 1)
        widths[place] = max(least[place], min(whole[place], widths[place] + spare))
    return widths
