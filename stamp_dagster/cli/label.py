"""``stamp label``: draw rounds, and collect blind labels on a page or a sheet. It never imports Dagster."""

from pathlib import Path
from typing import Annotated

import typer

from stamp_dagster.cli.label_plan import plan
from stamp_dagster.cli.label_serve import revoke, serve
from stamp_dagster.cli.label_volume import read_to_label, say_follow_up, say_progress
from stamp_dagster.cli.options import VolumeName
from stamp_dagster.core.errors import InputError, quote
from stamp_dagster.core.terminal import say
from stamp_dagster.core.words import counted

app = typer.Typer(help="Collect blind labels, and plan how many it takes.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def draw(
    volume: VolumeName,
    size: Annotated[int | None, typer.Option(min=2, help="New draws. Default: the plan's round_size.")] = None,
    by: Annotated[
        str | None, typer.Option(metavar="NAME", help="Don't count draws that NAME labelled in the labels table.")
    ] = None,
) -> None:
    """Draw a seeded round that takes more of the draws that a judge failed."""
    from stamp_dagster.studies.labelling.drawing import draw_round, failed_by_a_judge
    from stamp_dagster.studies.labelling.verdicts import latest_gradings
    from stamp_dagster.warehouse.stored import last_stored

    workspace, read = read_to_label(volume, by)
    if (size := size or read.study.plan.labelling.round_size) is None:
        raise InputError("Nothing gives the round's size. Add --size N, or round_size under [labelling] in the plan.")
    flagged = failed_by_a_judge(latest_gradings(workspace, read, last_stored))
    new = draw_round(workspace, read, size, flagged, by)
    draws, items, criteria = read.draws.loc[
        read.draws["draw_id"].isin(new.draws), ["draw", "item_id", "criterion_id"]
    ].nunique()
    to_label = f" On {criteria:,} criteria, that takes {len(new.draws):,} labels." if criteria > 1 else ""
    # Whoever draws the round may label it, so they are not told how many of its draws were failed.
    say(f"Round {new.number}: {counted(draws, 'draw')} on {counted(items, 'item')}.{to_label}")
    if not flagged and any(one.scale.name == "pass-fail" for one in read.study.criteria):
        say("No judge has failed a draw yet, so none was favoured. A live judge's verdicts come from `stamp run`.")
    say(f"Next: `stamp label serve {read.study.volume} --by NAME`, or `stamp label export` for a sheet.")


app.command()(serve)
app.command()(revoke)


@app.command()
def export(
    volume: VolumeName,
    file: Annotated[Path, typer.Argument(help="A new .xlsx or .csv file.")],
    by: Annotated[str, typer.Option(metavar="NAME", help="The labeller.")],
    held_out: Annotated[bool, typer.Option("--held-out", help="Let held-out items leave in the sheet.")] = False,
) -> None:
    """Write a blind sheet for someone working elsewhere."""
    from stamp_dagster.studies.labelling.session import Session
    from stamp_dagster.studies.labelling.sheet_export import export_sheet

    session = Session(*read_to_label(volume, by), by, held_out=held_out)
    sent = export_sheet(session, file)
    say(f"{sent.batch}: wrote {counted(sent.rows, 'draw')} for {session.labeller} to {file}.")
    if sent.kept_back:
        say(f"Kept back: {counted(sent.kept_back, 'held-out draw')}. Label them on this machine, or add --held-out.")
    say(f"Ask for {sent.asks_for} in the verdict column, then run `stamp label import {session.volume} FILE`.")


@app.command("import")
def import_(
    volume: VolumeName,
    file: Annotated[Path, typer.Argument(help="The sheet, as it came back.")],
    correct: Annotated[bool, typer.Option("--correct", help="Let it replace the labeller's earlier labels.")] = False,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The workbook's sheet.")] = None,
) -> None:
    """Record the labels on a returned sheet. Its ids say whose they are."""
    from stamp_dagster.core.disk import Source
    from stamp_dagster.studies.labelling.sheet_import import import_sheet

    workspace, read = read_to_label(volume)
    got = import_sheet(workspace, read, Source.read(file), correct=correct, tab=sheet)
    say(f"Recorded {counted(got.recorded, 'label')}; {got.unchanged:,} already recorded, {got.blank:,} blank.")
    if got.stale:
        say(f"Left out: {counted(got.stale, 'row')} whose draw has changed or gone since the sheet was written.")
    if got.notes:
        say(f"Kept {counted(got.notes, 'note')} with no new label. See `stamp label status {volume} --notes`.")
    for column in got.unread_columns:
        say(f"Column {quote(column)} is not recorded. To keep its text, move it to note and import the sheet again.")
    say_progress(got.session)
    say_follow_up(workspace, read)


@app.command()
def adjudicate(
    volume: VolumeName,
    between: Annotated[tuple[str, str], typer.Argument(metavar="LABELLER LABELLER", help="The two who differ.")],
    by: Annotated[str, typer.Option(metavar="NAME", help="A new name, for the settled labels.")],
) -> None:
    """Set up a labeller who settles two others' disputes, blind, and keeps what they agree on."""
    from stamp_dagster.studies.labelling.drawing import ask_to_adjudicate

    workspace, read = read_to_label(volume, by)
    task = ask_to_adjudicate(workspace, read, between, by)
    say(f"They agree on {len(task.agreed):,} draws and differ on {len(task.disputed):,}.")
    if task.disputed:
        say(f"Next: `stamp label serve {read.study.volume}` or `stamp label export`, with --by {task.labeller}.")


@app.command()
def withdraw(
    volume: VolumeName,
    name: Annotated[str, typer.Argument(metavar="LABELLER", help="The name to withdraw.")],
    into: Annotated[
        str | None, typer.Option(metavar="NAME", help="Give its labels to the name that was meant.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Bring a withdrawn name back.")] = False,
) -> None:
    """Withdraw a labeller's name, such as a mistyped one. Its labels and notes stay in the record."""
    from stamp_dagster.studies.labelling.names import restore_name, withdraw_name
    from stamp_dagster.studies.labelling.page.links import Link
    from stamp_dagster.studies.labelling.session import Session

    if undo and into is not None:
        raise InputError("--undo brings a name back as it was. Leave out --into.")
    workspace, read = read_to_label(volume)
    if undo:
        restore_name(workspace, read, name)
        say(f"{name} is a labeller again.")
    else:
        done = withdraw_name(workspace, read, name, into)
        Link(workspace, volume, name).revoke()
        say(f"{name} is withdrawn, with {counted(done.labels, 'label')}. The record keeps them, and their notes.")
        if into is not None:
            say(f"{into} gains {counted(done.moved, 'label')}. Where both labelled a draw, {into}'s own label stands.")
            session = Session(workspace, read, into)
            session.begin()
            say_progress(session)
    say_follow_up(workspace, read)


@app.command()
def status(
    volume: VolumeName,
    notes: Annotated[bool, typer.Option("--notes", help="List the notes, with real ids and labels.")] = False,
) -> None:
    """Show the rounds, and how far each labeller has got."""
    from stamp_dagster.studies.labelling.progress import status_lines

    workspace, read = read_to_label(volume)
    for line in status_lines(workspace, read, notes=notes):
        say(line)
    say_follow_up(workspace, read)


app.command()(plan)
