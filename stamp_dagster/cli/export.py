"""``stamp export``: a report's tables and plots as files. It never imports Dagster."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stamp_dagster.cli.options import VolumeName
from stamp_dagster.core.errors import InputError, quote, suggest
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.terminal import printable

if TYPE_CHECKING:
    from stamp_dagster.core.results import Results
    from stamp_dagster.report.study_report import PublicTables


def export(
    volume: VolumeName,
    to: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to write. Default: exports/VOLUME.")] = None,
) -> None:
    """Write a report's tables as CSV and Markdown, and its plots as SVG."""
    from stamp_dagster.core.disk import write_text
    from stamp_dagster.core.terminal import say
    from stamp_dagster.core.words import counted
    from stamp_dagster.publishing.pages import sections
    from stamp_dagster.report.blocks import exhibits
    from stamp_dagster.report.exports import exports
    from stamp_dagster.report.page import exploratory_ids

    workspace = Workspace.current()
    folder = to or workspace.root / "exports" / volume
    if any(folder.resolve().is_relative_to(kept.resolve()) for kept in (workspace.assets, workspace.record)):
        raise InputError(f"{folder}: assets/ and record/ hold the evidence. Export to another folder.")
    results = _results(workspace, volume)
    made = sections(results, _tables(workspace, results), whole=True)
    exploratory = exploratory_ids(results)
    files = [file for exhibit in exhibits(made) for file in exports(exhibit, exploratory, volume)]
    try:
        for file in files:
            write_text(folder / file.name, file.text)
    except OSError as error:
        raise InputError(f"{folder}: it can't be written ({error.strerror}). Choose another with --to.") from error
    say(f"Wrote {counted(len(files), 'file')} to {to or workspace.relative(folder)}.")


def _results(workspace: Workspace, volume: str) -> "Results":
    from pydantic import ValidationError

    from stamp_dagster.core.results import read_results

    known = sorted(path.parent.name for path in workspace.reports.glob("*/figures.json"))
    if volume not in known:
        raise InputError(f"{quote(volume)} has no report.{suggest(volume, known)} `stamp run` makes one.")
    try:
        return read_results(workspace.reports / volume)
    except ValidationError as error:
        raise InputError(f"reports/{volume}/figures.json is damaged. Run `stamp run {volume}`.") from error


def _tables(workspace: Workspace, results: "Results") -> "PublicTables":
    """The public part of the tables that the report was made from."""
    from stamp_dagster.pipeline import listed_tables
    from stamp_dagster.publishing.redaction import public_tables
    from stamp_dagster.warehouse.changes import changes_since, in_words
    from stamp_dagster.warehouse.stored import read_stored

    study, tables = read_stored(workspace, results.volume, listed_tables())
    if study.sources != results.sources:
        raise InputError(f"{study.volume}'s report is older than its tables. Run `stamp run {study.volume}` first.")
    if changes := changes_since(workspace, study.volume, study.sources):
        stale = f"{study.volume} is stale: {in_words(changes)}."
        if _hidden_now(workspace, study.volume) & set(tables["draws"].query("not held_out")["draw_id"]):
            raise InputError(
                f"{stale} Its report shows draws that are now held out, or kept for the test. "
                f"Run `stamp run {study.volume}`."
            )
        print(printable(f"Warning: {stale} These are the figures of its last run."), file=sys.stderr)
    return public_tables(study, tables)


def _hidden_now(workspace: Workspace, volume: str) -> set[str]:
    """Raises ``InputError`` where the volume's files can't say."""
    from stamp_dagster.pipeline import read_volume

    if volume not in workspace.volumes():
        return set()
    read = read_volume(workspace, volume, enforce=False)
    unseen = read.is_test & read.study.on_dev
    return set(read.draws.loc[read.draws["held_out"] | unseen, "draw_id"])
