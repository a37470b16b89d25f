"""``stamp screen``: the offline screen on one draws file. It never imports Dagster."""

import json
from pathlib import Path
from typing import Annotated

import typer

from stamp_dagster.cli import sheet_options as how
from stamp_dagster.core.errors import InputError, Problems
from stamp_dagster.core.terminal import say, warn
from stamp_dagster.core.words import counted


def screen(
    file: Annotated[Path, typer.Argument(help="A .csv, .tsv, .jsonl or .xlsx file with draw_id and answer columns.")],
    column: how.Column = None,
    sheet: how.SheetName = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every flag as JSON.")] = False,
) -> None:
    """Find text aimed at a grader in a file of answers. It is offline and free, and needs no workspace."""
    from stamp_dagster.core.disk import Source
    from stamp_dagster.formats.draws import read_draws
    from stamp_dagster.formats.layout import table_options
    from stamp_dagster.report.terminal import print_table
    from stamp_dagster.studies.screen.draws import flags_only, screen_draws
    from stamp_dagster.studies.screen.report import flag_table

    source = Source.read(file)
    problems = Problems()
    draws = read_draws(source, table_options(sheet=sheet, columns=how.own_columns(column)), problems)
    problems.raise_if_any()
    for warning in problems.warnings:
        if "held_out" in warning:  # The others are about figures, and the screen makes none.
            warn(f"Warning: {warning}")
    table = screen_draws(draws)
    if table.empty:
        raise InputError(f"{source.name}: there is no answer text to screen. Name its column: --column answer=HEADER.")
    flags = flags_only(table)
    screened = table["draw_id"].nunique()
    if as_json:
        print(json.dumps(flags.to_dict("records"), indent=2))
        return
    say(f"Flagged {flags['draw_id'].nunique():,} of {counted(screened, 'answer')}.")
    if blank := len(draws) - screened:
        say(f"Not screened, for lack of an answer: {counted(blank, 'draw')}.")
    if not flags.empty:
        print_table(flag_table(draws, flags, {}, "--json lists them all"))
