"""A volume's report as one page that loads nothing."""

from dataclasses import replace
from typing import NamedTuple

from stamp_dagster.core.figures import ON_DEV
from stamp_dagster.core.results import Results
from stamp_dagster.report import numbers
from stamp_dagster.report.blocks import Folded, ReportSection, exhibits
from stamp_dagster.report.counted_draws import CountedDraws
from stamp_dagster.report.edition import Edition
from stamp_dagster.report.explanations import Styles, card, judge_files, printed_value
from stamp_dagster.report.layout import fill
from stamp_dagster.report.opening import Opening
from stamp_dagster.report.tables import Cell, Table
from stamp_dagster.report.terms import Glossary


class _Room(NamedTuple):
    rows_in_a_table: int
    explanations: int
    counted_draws: int
    """Rows, over all the lists of the draws that figures counted."""


MOST_BYTES = 9_500_000
ROOMS = (
    _Room(1_000, 4_000, 40_000),
    _Room(1_000, 4_000, 8_000),
    _Room(200, 3_000, 4_000),
    _Room(40, 2_000, 2_000),
    _Room(10, 500, 0),
)
"""The page takes the first of these that keeps it under ``MOST_BYTES``."""


def render(
    results: Results,
    opening: Opening,
    sections: list[ReportSection],
    styles: Styles,
    counted: CountedDraws,
    edition: Edition,
) -> str:
    """The first section is the summary."""
    summary, *rest = sections
    conclusion = opening.conclusion(complete=results.complete)
    said = [conclusion, *opening.warnings, *opening.basis, *opening.rules, *opening.scope, *opening.standing]
    glossary = Glossary()
    terms = {summary.name: glossary.new_in(["volume", *said, *(step.text for step in opening.next_steps), summary])}
    terms |= {section.name: glossary.new_in([section]) for section in rest}
    for room in ROOMS:
        shown = {table.name: _first_rows(table, room.rows_in_a_table) for table in _tables(sections)}
        ids = dict.fromkeys(name for table in shown.values() for name in table.figure_ids if name in results.figures)
        explained = {name: card(results, name, styles) for name in list(ids)[: room.explanations]}
        lists = counted.that_fit(list(explained), room.counted_draws)
        page = fill(
            "volume.html",
            results=results,
            volume=results.volume,
            edition=edition,
            opening=opening,
            conclusion=conclusion,
            summary=summary,
            sections=rest,
            terms=terms,
            shown=shown,
            explained=explained,
            counted=counted.by_figure,
            lists=lists,
            texts=counted.texts(lists, room.counted_draws),
            exploratory=exploratory_ids(results),
            judge_files=judge_files(results),
        )
        if len(page.encode()) <= MOST_BYTES:
            break
    return page


def _first_rows(table: Table, most: int) -> Table:
    return replace(table, rows=table.rows[:most], more=table.more + len(table.rows[most:]))


def other_figures(results: Results, sections: list[ReportSection], styles: Styles) -> ReportSection:
    """So that a figure which appears only in a sentence or a plot can be opened too."""
    shown = {name for table in _tables(sections) for name in table.figure_ids}
    rows = [
        [
            Cell(name),
            Cell(printed_value(name, one, styles), name),
            Cell(numbers.interval(one), name if one.low is not None else None),
        ]
        for name, one in results.figures.items()
        if name not in shown and ON_DEV + name not in results.figures
    ]
    table = Table("other-figures", "Figures that are in no table above", ["Figure", "Value", "95% interval"], rows)
    return ReportSection("figures", "Every other figure", [Folded(table)])


def exploratory_ids(results: Results) -> set[str]:
    return {name for name, one in results.figures.items() if one.exploratory}


def _tables(sections: list[ReportSection]) -> list[Table]:
    return [one for one in exhibits(sections) if isinstance(one, Table)]
