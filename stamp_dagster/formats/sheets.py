"""A table as it was found in a file, with every cell as text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from stamp_dagster.core.errors import place, quote
from stamp_dagster.core.words import find_name
from stamp_dagster.formats.marks import speaks_of_held_out


@dataclass(frozen=True)
class RawRows:
    """What a file's rows looked like before they were made a table. Rows go by their numbers."""

    separator: str = ""
    padded: bool = False
    short: Sequence[int] = ()
    """Fewer cells than headers."""
    partial: Sequence[int] = ()
    """A record that lacks a key which others have, or a last line that may have been cut after a separator."""
    multiline: Sequence[int] = ()
    above: Sequence[str] = ()
    """The cells just above the header."""


@dataclass(frozen=True)
class Sheet:
    """A table with every cell as text, indexed by the number of its row in the file."""

    name: str
    cells: pd.DataFrame
    header_row: int | None = 1
    """None for JSON records and DataFrames, whose header is no row."""
    raw: RawRows = field(default_factory=RawRows)
    about_held_out: bool = False
    """Its rows may be about draws that another table holds out."""

    @property
    def headers(self) -> list[str]:
        return list(map(str, self.cells.columns))

    @property
    def header_place(self) -> str:
        """Where a problem with the header is."""
        return self.name if self.header_row is None else place(self.name, [self.header_row])

    @cached_property
    def private(self) -> bool:
        """Whether any cell may be held-out text. Damage moves text between rows, so no row is then safe to quote."""
        columns = self.cells.items()
        return self.about_held_out or any(speaks_of_held_out(str(name), texts_of(column)) for name, column in columns)

    def quote(self, text: str, instead: str = "the cell") -> str:
        """A cell's text for a message, unless it may be held out."""
        return instead if self.private else quote(text)

    def with_cells(self, cells: pd.DataFrame) -> "Sheet":
        return replace(self, cells=cells)

    def find(self, column: str) -> str | None:
        """The header that spells ``column``, whatever its letter case, padding or punctuation."""
        return column if column in self.cells else find_name(column, self.headers)

    def find_each(self, columns: Iterable[str]) -> list[str]:
        """The headers of those that it has."""
        return [header for column in columns if (header := self.find(column))]


def texts_of(column: "pd.Series[Any]") -> list[str]:
    """The cells as a list. pandas' own ways through a column of text check every cell for a gap, and are slower."""
    texts: list[str] = np.asarray(column).tolist()
    return texts
