"""Prints a table in a terminal."""

import sys
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from stamp_dagster.core.terminal import printable, say
from stamp_dagster.report.tables import Table

_PIPED_WIDTH = 240


def print_blocks(blocks: Iterable[str | Table]) -> None:
    for block in blocks:
        if isinstance(block, Table):
            print_table(block)
        else:
            say(block)


def print_table(table: Table) -> None:
    grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for header in table.headers:
        grid.add_column(Text(printable(header)), overflow="fold")
    for row in table.rows:
        grid.add_row(*(Text(printable(cell.text)) for cell in row))
    say(f"\n{table.title}")
    Console(width=None if sys.stdout.isatty() else _PIPED_WIDTH).print(grid)
    if table.note:
        say(table.note)
