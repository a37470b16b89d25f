"""Tables of text, which a terminal, a page and a file can all show."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from stamp_dagster.core.figures import Figure
from stamp_dagster.report.numbers import with_interval


@dataclass(frozen=True)
class Cell:
    text: str
    figure_id: str | None = None
    link: str | None = None
    """Where the text leads on a page, if it is no figure."""
    tone: Literal["passed", "failed", "undecided"] | None = None
    """How a page colours it. The text must say the same."""


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    headers: list[str]
    rows: list[list[Cell]]
    note: str = ""
    more: int = 0
    """Rows that exist, and are not in ``rows``."""
    verbatim: Collection[str] = ()
    """The headers over users' own ids and text. An export keeps a spreadsheet from reading 007 there as 7."""

    @classmethod
    def of(cls, name: str, title: str, headers: list[str], rows: Iterable[Iterable[object]], note: str = "") -> "Table":
        """Anything in a row that is not a ``Cell`` becomes plain text."""
        cells = [[one if isinstance(one, Cell) else Cell(str(one)) for one in row] for row in rows]
        return cls(name, title, headers, cells, note)

    @property
    def figure_ids(self) -> list[str]:
        return [cell.figure_id for row in self.rows for cell in row if cell.figure_id]


@dataclass(frozen=True)
class Column:
    header: str
    figure: str
    """The end of its figures' ids. Each row gives the start."""
    show: Callable[[Figure], str] = with_interval


@dataclass(frozen=True)
class Row:
    labels: Sequence[Cell | str]
    """The cells that say what the row is about."""
    prefix: str = ""
    ids: Mapping[str, str] = field(default_factory=dict)
    """By a column's ``figure``, the whole id of each figure that is not under ``prefix``."""

    def cell(self, figures: Mapping[str, Figure], column: Column) -> Cell:
        figure_id = self.ids.get(column.figure, f"{self.prefix}/{column.figure}")
        return Cell(column.show(figures[figure_id]), figure_id) if figure_id in figures else Cell("")


def figure_table(
    figures: Mapping[str, Figure],
    name: str,
    title: str,
    columns: Sequence[str | Column],
    rows: Iterable[Row],
    note: str = "",
) -> Table:
    """``columns`` starts with the headers of the rows' labels. A figure that a row lacks is an empty cell."""
    headers = [one.header if isinstance(one, Column) else one for one in columns]
    cells = ([*row.labels, *(row.cell(figures, one) for one in columns if isinstance(one, Column))] for row in rows)
    return Table.of(name, title, headers, cells, note)


def filled(tables: Iterable[Table | None]) -> list[Table]:
    return [table for table in tables if table and table.rows]


def with_warnings(table: Table, warnings: list[str], place: int | None = None) -> Table:
    """Add a column, by default the last, if any row has a warning. So an outcome stays one word, for exports."""
    if not any(warnings):
        return table
    at = len(table.headers) if place is None else place
    rows = [[*row[:at], Cell(warning), *row[at:]] for row, warning in zip(table.rows, warnings, strict=True)]
    return replace(table, headers=[*table.headers[:at], "Warning", *table.headers[at:]], rows=rows)
