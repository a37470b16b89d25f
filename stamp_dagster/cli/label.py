"""``stamp label``: draw rounds, and collect blind labels on a page or a sheet. It never imports Dagster."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stamp_dagster.cli.label_plan import plan
from stamp_dagster.cli.options import VolumeName
from stamp_dagster.cli.workspace import listen_on
from stamp_dagster.core.errors import InputError, quote
from stamp_dagster.core.settings import LOOPBACK, Workspace
from stamp_dagster.core.terminal import say
from stamp_dagster.core.words import counted

if TYPE_CHECKING:
    from stamp_dagster.core.volume import Volume
    from stamp_dagster.studies.labelling.plan import LabellingStudy
    from stamp_dagster.studies.labelling.session import Session

app = typer.Typer(help="Collect blind labels, and plan how many it takes.", no_args_is_help=True, rich_markup_mode=None)

Labeller = Annotated[str, typer.Option(metavar="NAME", help="The labeller.")]


def _read(name: str, by: str | None = None) -> "tuple[Workspace, Volume[LabellingStudy]]":
    """``by`` is a labeller's name as it was typed, which may be a mistake."""
    from stamp_dagster.pipeline import read_volume
    from stamp_dagster.studies.labelling.names import similar_name_warning

    workspace = Workspace.current()
    volume = read_volume(workspace, name, to_label=True)
    if by and (warning := similar_name_warning(workspace, volume, by)):
        say(warning)
    return workspace, volume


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

    workspace, read = _read(volume, by)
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


@app.command()
def serve(
    volume: VolumeName,
    by: Labeller,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1. Default: a free one.")] = 0,
) -> None:
    """Serve the labelling page on loopback. Ctrl-C stops it, and the same command resumes."""
    import waitress

    from stamp_dagster.studies.labelling.page import MOST_FORM_BYTES, make_app
    from stamp_dagster.studies.labelling.session import Session

    session = Session(*_read(volume, by), by)
    listener = listen_on(port)
    port = listener.getsockname()[1]
    session.begin()
    _say_progress(session)
    print(f"Label at http://{LOOPBACK}:{port} (Ctrl-C stops the server; every label is already saved).", flush=True)
    waitress.serve(make_app(session, port), sockets=[listener], max_request_body_size=MOST_FORM_BYTES, _quiet=True)
    _say_progress(session)


def _say_progress(session: "Session") -> None:

    batches = session.batches()
    for batch in batches:
        say(f"{batch.title}: {session.labeller} has labelled {batch.size - len(batch.left):,} of {batch.size:,}.")
    if not any(batch.left for batch in batches):
        say(f"Finished. `stamp run {session.volume}` scores it.")


def _say_follow_up(workspace: Workspace, volume: "Volume[LabellingStudy]") -> None:
    from stamp_dagster.pipeline import read_volume
    from stamp_dagster.studies.labelling.progress import follow_up_lines

    for line in follow_up_lines(workspace, volume, read_volume):
        say(line)


@app.command()
def export(
    volume: VolumeName,
    file: Annotated[Path, typer.Argument(help="A new .xlsx or .csv file.")],
    by: Labeller,
    held_out: Annotated[bool, typer.Option("--held-out", help="Let held-out items leave in the sheet.")] = False,
) -> None:
    """Write a blind sheet for someone working elsewhere."""
    from stamp_dagster.studies.labelling.session import Session
    from stamp_dagster.studies.labelling.sheet import export_sheet

    session = Session(*_read(volume, by), by)
    sent = export_sheet(session, file, held_out=held_out)
    say(f"{sent.batch}: wrote {counted(sent.rows, 'draw')} for {session.labeller} to {file}.")
    if sent.kept_back:
        say(f"Kept back: {counted(sent.kept_back, 'held-out draw')}. Use the page for them, or add --held-out.")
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
    from stamp_dagster.studies.labelling.sheet import import_sheet

    workspace, read = _read(volume)
    got = import_sheet(workspace, read, Source.read(file), correct=correct, tab=sheet)
    say(f"Recorded {counted(got.recorded, 'label')}; {got.unchanged:,} already recorded, {got.blank:,} blank.")
    if got.stale:
        say(f"Left out: {counted(got.stale, 'row')} whose draw has changed or gone since the sheet was written.")
    if got.notes:
        say(f"Kept {counted(got.notes, 'note')} with no new label. See `stamp label status {volume} --notes`.")
    for column in got.unread_columns:
        say(f"Column {quote(column)} is not recorded. To keep its text, move it to note and import the sheet again.")
    _say_progress(got.session)
    _say_follow_up(workspace, read)


@app.command()
def adjudicate(
    volume: VolumeName,
    between: Annotated[tuple[str, str], typer.Argument(metavar="LABELLER LABELLER", help="The two who differ.")],
    by: Annotated[str, typer.Option(metavar="NAME", help="A new name, for the settled labels.")],
) -> None:
    """Set up a labeller who settles two others' disputes, blind, and keeps what they agree on."""
    from stamp_dagster.studies.labelling.drawing import ask_to_adjudicate

    workspace, read = _read(volume, by)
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
    from stamp_dagster.studies.labelling.session import Session

    if undo and into is not None:
        raise InputError("--undo brings a name back as it was. Leave out --into.")
    workspace, read = _read(volume)
    if undo:
        restore_name(workspace, read, name)
        say(f"{name} is a labeller again.")
    else:
        done = withdraw_name(workspace, read, name, into)
        say(f"{name} is withdrawn, with {counted(done.labels, 'label')}. The record keeps them, and their notes.")
        if into is not None:
            say(f"{into} gains {counted(done.moved, 'label')}. Where both labelled a draw, {into}'s own label stands.")
            session = Session(workspace, read, into)
            session.begin()
            _say_progress(session)
    _say_follow_up(workspace, read)


@app.command()
def status(
    volume: VolumeName,
    notes: Annotated[bool, typer.Option("--notes", help="List the notes, with real ids and labels.")] = False,
) -> None:
    """Show the rounds, and how far each labeller has got."""
    from stamp_dagster.record.round_labels import finished_work
    from stamp_dagster.record.rounds import label_record
    from stamp_dagster.studies.labelling.progress import note_lines
    from stamp_dagster.studies.labelling.session import Session

    workspace, read = _read(volume)
    record = label_record(workspace, read.study.volume)
    for one in record.rounds.read():
        say(f"Round {one.number}: {counted(len(one.draws), 'draw')}, drawn on {one.at[:10]}.")
    if not record.rounds.read():
        say(f"There is no round. Draw one with `stamp label draw {read.study.volume} --size N`.")
    finished = finished_work(record)
    for name, work in sorted(record.work().items()):
        if work.withdrawn:
            say(f"\n{name}: withdrawn{f' into {work.moved_to}' if work.moved_to else ''}.")
        else:
            rows = finished[name].rows if name in finished else []
            say(f"\n{name}: {counted(len(rows), 'label')} in finished work.")
            _say_progress(Session(workspace, read, name))
        for line in note_lines(work) if notes else ():
            say(line)
    _say_follow_up(workspace, read)


app.command()(plan)
