"""``stamp import``: make a volume from another tool's files."""

from pathlib import Path
from typing import Annotated

import typer

from stamp_dagster.cli import sheet_options as how
from stamp_dagster.cli.workspace import current_workspace
from stamp_dagster.core.terminal import say


def import_volume(
    sources: Annotated[list[Path], typer.Argument(metavar="SOURCE...", help="Files, or folders of them.")],
    volume: Annotated[str, typer.Option(metavar="NAME", help="The new folder under assets/.")],
    label: Annotated[
        how.Several, typer.Option(metavar="COLUMN", help="A person's column, Label Studio field or Inspect score.")
    ] = None,
    item: how.Item = None,
    judge: Annotated[
        how.Several, typer.Option(metavar="NAME", help="Each column, scorer or assertion to keep. Default: all.")
    ] = None,
    seated: how.Seated = None,
    scale: how.ScaleName = None,
    low: how.Low = None,
    high: how.High = None,
    option: how.Option = None,
    criterion: how.Criterion = None,
    reference: Annotated[str | None, typer.Option(metavar="NAME", help="Which labeller decides, or consensus.")] = None,
    pass_word: how.PassWord = None,
    fail_word: how.FailWord = None,
    unusable_word: how.UnusableWord = None,
    pass_if: how.PassIf = None,
    column: how.Column = None,
    sheet: how.SheetName = None,
    date_order: Annotated[str | None, typer.Option(metavar="ORDER", help="day-first or month-first.")] = None,
    exact_item_ids: how.ExactItemIds = False,
    run: Annotated[str | None, typer.Option(metavar="NAME", help="Which of a folder's Protocol STAMP runs.")] = None,
    held_out: Annotated[bool, typer.Option("--held-out", help="Hold out every item.")] = False,
) -> None:
    """Make a volume from a sheet or another tool's files.

    It reads those of Inspect AI, promptfoo, Label Studio, Langfuse and Protocol STAMP, and overwrites nothing.
    """
    from stamp_dagster.formats.importers.request import ImportRequest
    from stamp_dagster.formats.importers.sources import gather
    from stamp_dagster.formats.importers.summary import summary
    from stamp_dagster.formats.importers.writing import refuse_name, write_volume
    from stamp_dagster.formats.layout import Layout, layout_on_scale, table_options
    from stamp_dagster.pipeline import read_volume

    workspace = current_workspace()
    refuse_name(workspace, volume)
    options = table_options(
        pass_words=pass_word,
        fail_words=fail_word,
        unusable_words=unusable_word,
        pass_if=pass_if,
        columns=how.own_columns(column),
        sheet=sheet,
        date_order=date_order,
        exact_item_ids=exact_item_ids,
    )
    layout = Layout(label or (), item, judge or (), seated or ())
    layout = layout_on_scale(layout, options, criterion or (), scale=scale, low=low, high=high, options=option or None)
    request = ImportRequest(layout, options, reference, run, held_out)
    gathered = gather(sources, request)
    for line in summary(write_volume(workspace, volume, gathered, request, read_volume), gathered):
        say(line)
