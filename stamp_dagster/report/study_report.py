"""What a study declares, as ``REPORT``, to have a part in the page, the terminal and the index."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import pandas as pd

from stamp_dagster.core.criterion import Criterion
from stamp_dagster.core.figures import Figure
from stamp_dagster.core.results import Results
from stamp_dagster.report.blocks import ReportSection
from stamp_dagster.report.opening import Opening
from stamp_dagster.report.summaries import IndexEntry
from stamp_dagster.report.tables import Table

PublicTables = Mapping[str, pd.DataFrame]
"""A volume's published tables by name, with held-out rows blanked and renamed."""
Made = TypeVar("Made")


@dataclass(frozen=True)
class Material:
    """What sections are made from."""

    results: Results
    tables: PublicTables
    """With none, there are no lists of draws."""
    whole: bool = False
    """Whether to lift the limits on rows and on text, which are there to keep a page small."""
    _shared: dict[object, Any] = field(default_factory=dict)

    def on(self, criterion: Criterion) -> "Material":
        tables = {name: criterion.rows(table) for name, table in self.tables.items()}
        return Material(self.results.on(criterion.id), tables, self.whole)

    def shared(self, make: Callable[["Material"], Made]) -> Made:
        """Work that several sections need is done once."""
        if make not in self._shared:
            self._shared[make] = make(self)
        made: Made = self._shared[make]
        return made


class TableLink(NamedTuple):
    table: str
    text: str


@dataclass(frozen=True)
class FigureStyle:
    """How a figure is shown when a reader opens it."""

    value: Callable[[Figure], str] | None = None
    """Prints a value that has a unit."""
    evidence: Callable[[str | None], Sequence[TableLink]] = lambda judge: ()
    """Further tables to link to, given the judge that it is about. One that the page lacks gets no link."""
    titled_from: int = 0
    """How many parts of its id its title leaves out."""


@dataclass(frozen=True)
class StudyReport:
    """Sections, and passages for the terminal, are keyed by their place among those of all studies: lowest first.

    On the page, findings stand below 100, detail from 100, and method and record from 200.
    """

    sections: Mapping[int, Callable[[Material], ReportSection | None]] = field(default_factory=dict)
    criterion_sections: Mapping[int, Callable[[Material], ReportSection | None]] = field(default_factory=dict)
    """Each is given one criterion's material. Where the plan names criteria, these stand together for each."""
    opening: Callable[[Results], Opening] = lambda results: Opening()
    terminal: Mapping[int, Callable[[Results], Iterable[str | Table]]] = field(default_factory=dict)
    criterion_terminal: Mapping[int, Callable[[Results], Iterable[str | Table]]] = field(default_factory=dict)
    headline_tables: Callable[[Results], Iterable[Table]] = lambda results: ()
    """What Dagster shows beside the volume's figures. It is given the whole volume's results, and each criterion's."""
    figure_styles: Mapping[str, FigureStyle] = field(default_factory=dict)
    """By the first part of a figure's id."""
    index_entry: Callable[[Results], IndexEntry] = lambda results: IndexEntry("")
    applies: Callable[[Results], bool] = lambda results: True
    """False leaves the study out of a volume's report altogether."""
