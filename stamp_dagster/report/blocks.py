"""What a report is made of. The page and ``stamp export`` walk the same sections."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from stamp_dagster.core.figures import Figure
from stamp_dagster.report.tables import Table

_MARK = '<text x="99%" y="10" text-anchor="end" style="font: 9px sans-serif; fill: #5f6b76">† {}</text></svg>'


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    svg: Markup
    caption: str

    @classmethod
    def of(cls, name: str, title: str, svg: Markup, caption: str, drawn: Iterable[Figure]) -> "Plot":
        """The exploratory mark goes inside the picture, so that it stays when the picture is exported."""
        marks = {one.exploratory for one in drawn}
        if True in marks:
            mark = _MARK.format("exploratory" if len(marks) == 1 else "partly exploratory")
            svg = Markup(str(svg).replace("</svg>", mark))
        return cls(name, title, svg, caption)


@dataclass(frozen=True)
class Gallery:
    """Plots that stand side by side where there is room."""

    plots: Sequence[Plot]


class Point(NamedTuple):
    lead: str
    """Its first words, in bold. There may be none."""
    text: str


@dataclass(frozen=True)
class Points:
    points: Sequence[Point]

    @classmethod
    def plain(cls, sentences: Iterable[str]) -> "Points":
        return cls([Point("", sentence) for sentence in sentences])


@dataclass(frozen=True)
class Folded:
    """A table that stays shut until a reader opens it or follows a link to it."""

    table: Table
    printed: bool = False
    """Whether it goes on paper even when shut."""


@dataclass(frozen=True)
class ReportSection:
    name: str
    title: str
    blocks: Sequence["Block | None"]
    short: str = ""
    """Its name in the table of contents."""
    tags: Sequence[str] = ()


Block = str | Table | Gallery | Points | Folded | ReportSection


def exhibits(blocks: Iterable[Block | None]) -> Iterator[Table | Plot]:
    """Every table and plot, in the page's order."""
    for block in blocks:
        match block:
            case ReportSection():
                yield from exhibits(block.blocks)
            case Gallery():
                yield from block.plots
            case Folded():
                yield block.table
            case Table():
                yield block


def anchor(figure_id: str) -> str:
    """Where a figure's explanation is on its page. An id may hold a model's name, and so any character."""
    return quote(figure_id)
