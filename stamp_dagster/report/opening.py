"""The first screen of a report: what was found, what to do next, and a row for each judge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

from stamp_dagster.report.blocks import ReportSection
from stamp_dagster.report.tables import Cell, Table
from stamp_dagster.report.text import command_line

MAY_CHANGE = "The run stopped early, so this may change."
SUMMARY = "summary"
"""The name of the section that stands in the page's header."""


class NextStep(NamedTuple):
    text: str
    command: tuple[str, ...] = ()
    """The arguments of the ``stamp`` command that does it, in the volume's workspace."""
    urgent: bool = False
    """Such steps come first."""

    @property
    def typed(self) -> str:
        return command_line(self.command)


class JudgeColumn(NamedTuple):
    """What one study says of each judge. With no cells, only its note is shown."""

    header: str
    cells: Mapping[str, Cell]
    note: str = ""


@dataclass(frozen=True)
class Opening:
    """The parts of a first screen, in the order in which they stand there."""

    findings: Sequence[str] = ()
    without_findings: Sequence[str] = ()
    """The conclusion of a volume in which no study has a finding."""
    next_steps: Sequence[NextStep] = ()
    columns: Sequence[JudgeColumn] = ()
    warnings: Sequence[str] = ()
    basis: Sequence[str] = ()
    """Which items all the rest is about, where that is not all of them."""
    rules: Sequence[str] = ()
    scope: Sequence[str] = ()
    standing: Sequence[str] = ()
    """How far its figures were fixed in advance."""

    @classmethod
    def joined(cls, openings: Sequence["Opening"]) -> "Opening":
        return cls(*([text for one in openings for text in getattr(one, part.name) if text] for part in fields(cls)))

    def conclusion(self, *, complete: bool) -> str:
        return " ".join([*(self.findings or self.without_findings), *([] if complete else [MAY_CHANGE])])

    @property
    def steps_in_order(self) -> list[NextStep]:
        return sorted(self.next_steps, key=lambda step: not step.urgent)

    def summary(self) -> ReportSection:
        """The first column names the judges."""
        columns = [column for column in self.columns if column.cells]
        if not columns:
            return ReportSection(SUMMARY, "", [])
        rows = [[column.cells.get(judge, Cell("")) for column in columns] for judge in columns[0].cells]
        note = " ".join(column.note for column in self.columns if column.note)
        table = Table(SUMMARY, "Who may grade", [column.header for column in columns], rows, note)
        return ReportSection(SUMMARY, "", [table])
