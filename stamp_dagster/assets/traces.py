"""What lets a reader follow a figure back in the UI: links to the partitions behind it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from urllib.parse import quote

import dagster as dg

from stamp_dagster.core.figures import Figure, Figures
from stamp_dagster.core.study import Study
from stamp_dagster.core.subject import Subject
from stamp_dagster.pipeline import graph
from stamp_dagster.publishing.terminal import value_of
from stamp_dagster.report.blocks import anchor
from stamp_dagster.resources.partitions import Partition

MOST_ROWS = 300
"""Of each table in the UI. Dagster keeps them in its event log, and draws them all at once."""


def report_address(volume: str) -> str:
    """Under the UI's own address. ``resources/report_routes.py`` serves it."""
    return f"/reports/{quote(volume)}/index.html"


def figure_links(study: Study, figures: Figures) -> dict[str, dg.MarkdownMetadataValue]:
    """Metadata with a table for each judge or family. Each row links a figure to the partitions behind it."""
    groups: dict[str, Figures] = defaultdict(dict)
    for name, figure in figures.items():
        subject = figure.subject
        groups["/".join(filter(None, [subject.criterion, subject.family, subject.entrant]))][name] = figure
    return {f"trace {group}": dg.MetadataValue.md("\n".join(_table(study, own))) for group, own in groups.items()}


def _table(study: Study, figures: Figures) -> Iterator[str]:
    yield "| Figure | Value | Formula | Rows counted | Partitions behind it |\n| --- | --- | --- | --- | --- |"
    for name, figure in list(figures.items())[:MOST_ROWS]:
        links = ", ".join(_links(study, figure.subject))
        rows = f"[in the report]({report_address(study.volume)}#{anchor(name)})"
        yield f"| {_code(name)} | {_worked(figure)} | {rows} | {links} |"
    if more := len(figures) - min(len(figures), MOST_ROWS):
        yield f"\n`stamp explain` has {more:,} more."
    yield "\n| Source | Read by | SHA-256 |\n| --- | --- | --- |"
    for file, digest in study.sources.items():
        yield f"| {_code(file)} | {_link(_reader_of(study, file), Partition(study.volume))} | `{digest}` |"


def _worked(figure: Figure) -> str:
    formula = figure.formula
    return f"**{value_of(figure)}** | {_code(formula) if formula and formula != str(figure.value) else ''}"


def _code(text: str) -> str:
    """A labeller's or a model's name may hold anything. In a code span it makes no link, image or tag."""
    return "`" + re.sub(r"[`|\\\x00-\x1f]", lambda found: f"%{ord(found[0]):02X}", text) + "`"


def _links(study: Study, subject: Subject) -> Iterator[str]:
    for table in subject.tables:
        for member in subject.members(graph()[table].dimension) or (None,):
            if graph()[table].applies(study, member):
                yield _link(table, Partition(study.volume, member))
    if "gradings" in subject.tables and set(subject.judges) - set(study.live):
        yield _link("recorded_gradings", Partition(study.volume))
    yield _link("plan", Partition(study.volume))


def _link(table: str, partition: Partition) -> str:
    text = f"{table} `{partition.member}`" if partition.member else table
    return f"[{text}](/assets/{table}?view=partitions&partition={quote(partition.key, safe='')})"


def _reader_of(study: Study, file: str) -> str:
    if file == f"record/labels/{study.volume}":
        return "labels"
    readers = {"bank": "bank", "draws": "draws", "labels": "labels", "gradings": "recorded_gradings"}
    return readers.get(PurePosixPath(file).stem.lower(), "plan") if file.startswith("assets/") else "plan"
