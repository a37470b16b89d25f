"""``stamp record owed``, ``stamp record unusable`` and ``stamp record retry``."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from stamp_dagster.cli.options import By, VolumeName, Why
from stamp_dagster.core.errors import InputError, quote, suggest
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.terminal import say
from stamp_dagster.core.words import counted

if TYPE_CHECKING:
    from stamp_dagster.core.volume import Volume
    from stamp_dagster.record.journal.ledger import Ledger
    from stamp_dagster.studies.intake.plan import IntakeStudy

Judge = Annotated[str, typer.Option(metavar="NAME", help="A live judge of the volume, or model:NAME.")]


def owed(name: VolumeName) -> None:
    """List the draws whose calls failed, with what the service said of each public one."""
    from stamp_dagster.record.call_notes import CallNotes
    from stamp_dagster.studies.grading.owed import failures

    with _opened(name) as (workspace, ledger, volume):
        found = {judge: failures(workspace, ledger, volume, judge) for judge in volume.study.callees}
    for judge, own in found.items():
        given_up = CallNotes(workspace, name, judge).unusable()
        for one in own:
            note = given_up.get(one.draw_id)
            decided = f" Recorded as unusable by {note['by']}: {note['why']}" if note else ""
            say(f"{judge}, draw {quote(one.draw_id, 200)}, {one.stage}: {one.description}.{decided}")
    if not any(found.values()):
        say(f"No failed call of {name} is without a result.")


def unusable(
    name: VolumeName,
    draws: Annotated[list[str], typer.Argument(metavar="DRAW...", help="The ids of draws whose calls always fail.")],
    judge: Judge,
    by: By,
    why: Why,
) -> None:
    """Give up on a draw whose calls always fail. It counts against the judge as unusable, and the volume goes on."""
    from stamp_dagster.studies.grading.owed import record_unusable

    with _opened(name, judge) as (workspace, ledger, volume):
        record_unusable(workspace, ledger, volume, judge, draws, by=by, why=why)
    say(f"Recorded. {judge}'s failing calls for {', '.join(draws)} count as unusable. Next: stamp run {name}")


def retry(name: VolumeName, judge: Judge, by: By, why: Why) -> None:
    """Let the next run ask again what a service rejected or found too long, a function failed at, or was given up."""
    from stamp_dagster.studies.grading.owed import record_retry

    with _opened(name, judge) as (workspace, ledger, volume):
        calls = record_retry(workspace, ledger, volume, judge, by=by, why=why)
    say(f"Recorded. Reopened {counted(calls, 'call')} of {judge}, and any draw given up. Next: stamp run {name}")


@contextmanager
def _opened(name: str, judge: str | None = None) -> Iterator[tuple[Workspace, "Ledger", "Volume[IntakeStudy]"]]:
    from stamp_dagster.pipeline import read_volume
    from stamp_dagster.record.journal.ledger import Ledger

    workspace = Workspace.current()
    volume = read_volume(workspace, name, enforce=False)
    live = volume.study.callees
    if judge is not None and judge not in live:
        raise InputError(f"{name} calls no judge {quote(judge)}.{suggest(judge, live) or ' Name one of its plan.'}")
    if not Ledger.exists(workspace.record):
        raise InputError(f"No judge has been called in this workspace. Run `stamp run {name}` first.")
    with Ledger(workspace.record) as ledger:
        yield workspace, ledger, volume
