"""``stamp seat``: step six."""

from typing import TYPE_CHECKING, Annotated

import typer

from stamp_dagster.cli.options import By, Why, volume_name
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.terminal import say
from stamp_dagster.core.words import listed

if TYPE_CHECKING:
    from stamp_dagster.record.drift_checks import Alarm
    from stamp_dagster.studies.intake.seating import CurrentRun

app = typer.Typer(help="Give, review, keep and remove seats.", no_args_is_help=True, rich_markup_mode=None)
JudgeName = Annotated[str, typer.Argument(metavar="JUDGE", help="A seated judge.")]
Evidence = Annotated[str, typer.Option(metavar="NAME", parser=volume_name, help="The volume that holds the evidence.")]


def _say_how_to_update_report(volume: str) -> None:
    say(f"`stamp run {volume}` puts this in the report.")


@app.command()
def give(
    judge: Annotated[list[str], typer.Argument(metavar="JUDGE...", help="Each judge to seat: all are, or none.")],
    volume: Evidence,
    by: By,
    why: Why,
) -> None:
    """Seat a judge that passed on a sealed volume. Name two or more to found a panel."""
    from stamp_dagster.studies.intake.report.sentences import limits_of_pass
    from stamp_dagster.studies.intake.seating import give_seats

    for seat, outcome in give_seats(Workspace.current(), judge, _current_run(volume), by, why):
        on = f" for {listed(seat.criteria)}" if seat.criteria else ""
        say(
            " ".join(
                [f"{seat.judge} is seated{on}, and due for review on {seat.review_due}.", *limits_of_pass(outcome)]
            )
        )
    say("List each as seated in new plans, with the model, prompt and settings that passed.")
    _say_how_to_update_report(volume)


@app.command()
def review(judge: JudgeName, volume: Evidence, by: By, why: Why) -> None:
    """Record a seat's quarterly review, on labels made after it was given."""
    from stamp_dagster.studies.intake.seating import review_seat

    alarm = _alarms().get(judge)
    entry = review_seat(Workspace.current(), judge, _current_run(volume), by, why)
    if alarm:
        say(f"{alarm} This review settles it.")
    then = f"The next is due on {entry.review_due}." if entry.outcome == "passed" else "Now keep or remove its seat."
    say(f"{judge} {entry.outcome} its review. {then}")
    _say_how_to_update_report(volume)


@app.command()
def keep(judge: JudgeName, volume: Evidence, by: By, why: Why) -> None:
    """Decide that a seated judge stays, although it failed in this volume or has raised a drift alarm."""
    from stamp_dagster.studies.intake.seating import keep_seat

    entry = keep_seat(Workspace.current(), judge, _current_run(volume), by, why)
    say(f"{judge} keeps its seat, and is due for review on {entry.review_due}.")
    _say_how_to_update_report(volume)


@app.command()
def remove(
    judge: JudgeName,
    by: By,
    why: Why,
    volume: Annotated[str | None, typer.Option(metavar="NAME", help="The volume in which it failed, if any.")] = None,
) -> None:
    """Take a judge's seat away. It can come back only through a new trial."""
    from stamp_dagster.studies.intake.seating import remove_seat

    entry = remove_seat(Workspace.current(), judge, _current_run(volume_name(volume)) if volume else None, by, why)
    say(f"{judge}'s seat is removed.")
    if entry.volume:
        _say_how_to_update_report(entry.volume)


@app.command("list")
def show() -> None:
    """Print the register, the reviews that are due, and any drift alarm."""
    from stamp_dagster.record.seat_rules import holders
    from stamp_dagster.record.seats import read_seats
    from stamp_dagster.studies.intake.seating import today

    entries = read_seats(Workspace.current())
    for one in entries:
        say("  ".join(filter(None, [one.at[:10], one.judge, one.action, one.volume, one.by, one.why])))
    for judge, seat in holders(entries).items():
        when = "has been due since" if seat.review_due <= today() else "falls on"
        on = f" for {listed(seat.first.criteria)}" if seat.first.criteria else ""
        say(f"{judge} holds a seat{on}. Its review {when} {seat.review_due}.")
    if not entries:
        say("The register is empty. A judge that only a plan calls seated enters it when it is reviewed or kept.")
    for alarm in _alarms().values():
        say(f"{alarm} Review, keep or remove its seat.")


def _alarms() -> "dict[str, Alarm]":
    from stamp_dagster.record.drift_checks import standing_alarms

    return standing_alarms(Workspace.current())


def _current_run(name: str) -> "CurrentRun":
    from stamp_dagster.core.results import read_results
    from stamp_dagster.pipeline import read_volume
    from stamp_dagster.studies.intake.seating import CurrentRun
    from stamp_dagster.warehouse.changes import changes_since

    workspace = Workspace.current()
    volume = read_volume(workspace, name)
    if volume.study.on_dev:
        raise InputError(f"{name} is not sealed, and its dev items decide no seat. Seal it, and run it.")
    folder = workspace.reports / name
    results = read_results(folder) if (folder / "figures.json").is_file() else None
    if results is None or not results.complete or changes_since(workspace, name, results.sources):
        raise InputError(f"{name} has no complete result for its present files. Run `stamp run {name}` first.")
    return CurrentRun(volume.in_use(), results)
