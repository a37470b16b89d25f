"""A study writes about one criterion as if the volume had no other. This fits that into the volume's report."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar, cast

from stamp_dagster.core.figures import ON_DEV
from stamp_dagster.core.results import Results
from stamp_dagster.core.scale import Scale
from stamp_dagster.core.split import DEV
from stamp_dagster.core.words import on_each
from stamp_dagster.report.blocks import Block, Folded, Gallery, ReportSection
from stamp_dagster.report.tables import Cell, Table
from stamp_dagster.scales import criteria_of

Placed = TypeVar("Placed", bound=Block | None)


def scale_in(results: Results) -> Scale:
    """Of results that are about one criterion."""
    (criterion,) = criteria_of(results.criteria)
    return criterion.scale


def section_of(criterion_id: str) -> str:
    return f"criterion-{criterion_id}"


def name_on(criterion_id: str, name: str) -> str:
    """What one criterion's section, table or plot is called on the page and in exports."""
    return f"{criterion_id}-{name}" if criterion_id else name


def said_on_each(results: Results, say: Callable[[Results], str | None]) -> str:
    parts = results.by_criterion()
    return on_each({part.criterion_id: say(part) for part in parts}, len(parts))


def placed(block: Placed, part: Results) -> Placed:
    """The block with the names, the links and the figures' ids that it has in the whole volume."""
    criterion = part.criterion_id

    def place(cell: Cell) -> Cell:
        if not (cell.figure_id or cell.link):
            return cell
        link = cell.link and f"#{name_on(criterion, cell.link.removeprefix('#'))}"
        return replace(cell, figure_id=cell.figure_id and part.id_in_volume(cell.figure_id), link=link)

    def titled(title: str, *, has_figures: bool = True) -> str:
        on = ", ".join(filter(None, [criterion, DEV * (part.on_dev and has_figures)]))
        return f"{title} ({on})" if on else title

    moved: Block | None = block
    match block:
        case _ if not (criterion or part.on_dev):
            pass
        case ReportSection():
            moved = replace(
                block, name=name_on(criterion, block.name), blocks=[placed(one, part) for one in block.blocks]
            )
        case Table():
            rows = [list(map(place, row)) for row in block.rows]
            moved = replace(block, name=name_on(criterion, block.name), rows=rows)
            moved = replace(
                moved, title=titled(block.title, has_figures=any(ON_DEV in one for one in moved.figure_ids))
            )
        case Gallery():
            moved = Gallery(
                [replace(one, name=name_on(criterion, one.name), title=titled(one.title)) for one in block.plots]
            )
        case Folded():
            moved = replace(block, table=placed(block.table, part))
    return cast("Placed", moved)
