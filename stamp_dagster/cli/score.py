"""``stamp score``: step four on one sheet. It never imports Dagster."""

from pathlib import Path
from typing import Annotated

import typer

from stamp_dagster.cli import gate
from stamp_dagster.cli import sheet_options as how
from stamp_dagster.core.errors import InputError, quote
from stamp_dagster.core.terminal import say


def score(
    file: Annotated[Path, typer.Argument(help="A .csv, .tsv, .jsonl or .xlsx file with a row per draw.")],
    label: Annotated[
        how.Several, typer.Option(metavar="COLUMN", help="The person's labels. A long table of scores needs none.")
    ] = None,
    item: how.Item = None,
    judge: Annotated[
        how.Several,
        typer.Option(metavar="COLUMN", help="A judge. Repeat it for more. Default: each other column of verdicts."),
    ] = None,
    seated: how.Seated = None,
    scale: how.ScaleName = None,
    low: how.Low = None,
    high: how.High = None,
    option: how.Option = None,
    criterion: how.Criterion = None,
    pass_word: how.PassWord = None,
    fail_word: how.FailWord = None,
    unusable_word: how.UnusableWord = None,
    pass_if: how.PassIf = None,
    column: how.Column = None,
    sheet: how.SheetName = None,
    exact_item_ids: how.ExactItemIds = False,
    seed: Annotated[int | None, typer.Option(min=0, max=2**32 - 1, help="The bootstrap's seed.")] = None,
    at_least: Annotated[
        how.Several, typer.Option(metavar="NAME=VALUE", help="Your own bar: left_alone_share=0.8, or ac1.low=0.5.")
    ] = None,
    require: gate.Require = None,
    html: Annotated[Path | None, typer.Option(metavar="PAGE", help="Write the report too, as one HTML file.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure as JSON.")] = False,
) -> None:
    """Score the judges in one spreadsheet against a person's labels. It needs no workspace."""
    from stamp_dagster.api.sheets import plan_for_sheet, score_volume
    from stamp_dagster.core.disk import Source, saving
    from stamp_dagster.formats.layout import Layout, layout_on_scale, table_options
    from stamp_dagster.formats.score_sheet import open_sheet
    from stamp_dagster.publishing.pages import print_results
    from stamp_dagster.studies.volume.sheet import sheet_as_volume

    if html and html.suffix.lower() not in (".html", ".htm"):  # Or a slip could write over the sheet.
        raise InputError(f"--html names the page to write, and {quote(str(html))} does not end in .html.")
    layout = Layout(label or (), item, judge or (), seated or ())
    options = table_options(
        pass_words=pass_word,
        fail_words=fail_word,
        unusable_words=unusable_word,
        pass_if=pass_if,
        columns=how.own_columns(column),
        sheet=sheet,
        exact_item_ids=exact_item_ids,
    )
    layout = layout_on_scale(layout, options, criterion or (), scale=scale, low=low, high=high, options=option or None)
    plan = plan_for_sheet(layout, seed, how.by_name(at_least, "--at-least", "NAME=VALUE, such as left_alone_share=0.8"))
    source = Source.read(file)
    sheet_read = open_sheet(source, layout, options)
    volume = sheet_as_volume(sheet_read, layout, options, plan, source.sha256())
    results = score_volume(volume)
    if html:
        from stamp_dagster.api.sheet_page import sheet_page

        with saving(html) as draft:
            draft.write_bytes(sheet_page(volume, options, results).encode())
    if as_json:
        print(results.to_json(), end="")
    else:
        print_results(results, of_a_sheet=True)
        if html:
            say(f"\nReport: {html}")
    gate.enforce(require, [results])
