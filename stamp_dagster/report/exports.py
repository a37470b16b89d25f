"""Tables as CSV and Markdown, and plots as SVG."""

import csv
import html
import io
import re
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import quote

from stamp_dagster.core import csv_cells
from stamp_dagster.report.blocks import Plot
from stamp_dagster.report.tables import Table

_MARKDOWN = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")


@dataclass(frozen=True)
class Export:
    kind: str
    name: str
    media_type: str
    text: str

    @property
    def address(self) -> str:
        """Percent-encoded and not base64, so that searching a page for a word also searches its downloads."""
        return f"data:{self.media_type};charset=utf-8,{quote(self.text, safe=',:;/()=')}"


def exports(exhibit: Table | Plot, exploratory: Collection[str], volume: str) -> list[Export]:
    """``exploratory`` holds the ids of the figures to mark."""
    stem = f"{volume}-{exhibit.name}"
    if isinstance(exhibit, Plot):
        return [Export("SVG", f"{stem}.svg", "image/svg+xml", str(exhibit.svg))]
    return [
        Export("CSV", f"{stem}.csv", "text/csv", to_csv(exhibit, exploratory)),
        Export("Markdown", f"{stem}.md", "text/markdown", to_markdown(exhibit, exploratory)),
    ]


def to_csv(table: Table, exploratory: Collection[str] = ()) -> str:
    """The exploratory mark is a column of its own, which leaves numbers as numbers."""
    grid = [list(table.headers), *([cell.text for cell in row] for row in table.rows)]
    if _is_marked(table, exploratory):
        grid[0].append("Exploratory")
        for texts, row in zip(grid[1:], table.rows, strict=True):
            marked = [header for header, cell in zip(table.headers, row, strict=True) if cell.figure_id in exploratory]
            every = len(marked) == sum(cell.figure_id is not None for cell in row)
            texts.append("no" if not marked else "yes" if every else "; ".join(marked))
    buffer = io.StringIO()
    guards = [csv_cells.as_text if header in table.verbatim else csv_cells.as_text_or_number for header in grid[0]]
    csv.writer(buffer).writerows([guard(text) for guard, text in zip(guards, row, strict=True)] for row in grid)
    return f"\ufeff{buffer.getvalue()}"  # Without the byte-order mark, Excel reads UTF-8 as a Windows code page.


def to_markdown(table: Table, exploratory: Collection[str] = ()) -> str:
    grid = [[as_markdown_text(header) for header in table.headers], ["---"] * len(table.headers)]
    grid += [
        [as_markdown_text(c.text) + "†" * bool(c.text and c.figure_id in exploratory) for c in row]
        for row in table.rows
    ]
    notes = [
        as_markdown_text(table.note),
        f"The first {len(table.rows):,} of {len(table.rows) + table.more:,} rows." * bool(table.more),
        "† Exploratory." * _is_marked(table, exploratory),
    ]
    lines = "\n".join(f"| {' | '.join(row)} |" for row in grid)
    return "\n\n".join(filter(None, [f"### {as_markdown_text(table.title)}", lines, *notes])) + "\n"


def _is_marked(table: Table, exploratory: Collection[str]) -> bool:
    return any(figure_id in exploratory for figure_id in table.figure_ids)


def as_markdown_text(text: str) -> str:
    return html.escape(_MARKDOWN.sub(r"\\\g<0>", " ".join(text.split())), quote=False)
