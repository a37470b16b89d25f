"""Where a volume's labelling stands, as lines for a terminal."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.volume import ReadVolume, Volume
from stamp_dagster.core.words import CONSENSUS, counted
from stamp_dagster.record.finished_work import FinishedWork, finished_work
from stamp_dagster.record.round_labels import review_settlements
from stamp_dagster.record.rounds import LabellerWork, Round, label_record
from stamp_dagster.studies.labelling.plan import LabellingStudy
from stamp_dagster.studies.labelling.session import Session


def progress_lines(session: Session) -> Iterator[str]:
    batches = session.batches()
    for batch in batches:
        yield f"{batch.title}: {session.labeller} has labelled {batch.done:,} of {batch.size:,}."
    if kept_back := sum(batch.kept_back for batch in batches):
        waiting = counted(kept_back, "held-out draw waits", "held-out draws wait")
        yield f"{waiting} for {session.labeller}. Label them on this machine without --share, or add --held-out."
    elif not any(batch.left for batch in batches):
        yield f"Finished. `stamp run {session.volume}` scores it."


def status_lines(workspace: Workspace, volume: Volume[LabellingStudy], *, notes: bool) -> Iterator[str]:
    record = label_record(workspace, volume.study.volume)
    rounds = record.rounds.read()
    for one in rounds:
        yield f"Round {one.number}: {counted(len(one.draws), 'draw')}, drawn on {one.at[:10]}."
    if not rounds:
        yield f"There is no round. Draw one with `stamp label draw {volume.study.volume} --size N`."
    finished = finished_work(record)
    for name, own in sorted(record.work().items()):
        if own.withdrawn:
            yield f"\n{name}: withdrawn{f' into {own.moved_to}' if own.moved_to else ''}."
        else:
            yield f"\n{name}: {counted(len(finished.get(name, FinishedWork()).rows), 'label')} in finished work."
            yield from progress_lines(Session(workspace, volume, name))
        if notes:
            yield from _note_lines(own)


def waiting_lines(workspace: Workspace, name: str, read_volume: ReadVolume) -> list[str]:
    """What unfinished labelling a run leaves out. It changes no figure, so it is not among a result's warnings."""
    lines: list[str] = []
    with suppress(InputError):  # The run itself reports what can't be read.
        record = label_record(workspace, name)
        finished = finished_work(record)
        rounds = record.rounds.read()
        work = {labeller: own for labeller, own in sorted(record.work().items()) if not own.withdrawn}
        for labeller, own in work.items():
            lines += _waiting(labeller, own, finished.get(labeller, FinishedWork()), rounds)
        if rounds and all(own.adjudications for own in work.values()):
            lines.append("Nobody has begun round 1.")
        if lines:
            lines[-1] += f" See `stamp label status {name}`."
            volume = read_volume(workspace, name, to_label=True)
            counting = {*volume.labels["labeller"], *(finished.keys() & work.keys())}
            if (reference := volume.study.plan.intake.reference) and reference not in (*counting, CONSENSUS):
                lines.append(f"The reference labeller, {reference}, has no label that counts yet.")
            elif not counting:
                lines.append("No label counts yet, so no judge is scored against one.")
    return lines


def _waiting(labeller: str, own: LabellerWork, finished: FinishedWork, rounds: Sequence[Round]) -> Iterator[str]:
    chosen = set(own.adjudications[-1].disputed) if own.adjudications else {d for one in rounds for d in one.draws}
    labelled = chosen & own.labels().keys()
    left = chosen - labelled - own.skipped
    waiting = len(labelled - {row.draw_id for row in finished.rows})
    if left - own.withheld or (left and (waiting or own.adjudications)):
        yield (
            f"{'An adjudication' if own.adjudications else 'A round'} is unfinished: {labeller} has "
            f"{counted(len(left), 'draw')} left to label, and {counted(waiting, 'label waits', 'labels wait')} "
            "uncounted."
        )


def follow_up_lines(workspace: Workspace, volume: Volume[LabellingStudy], read_volume: ReadVolume) -> Iterator[str]:
    """What a change of labels leaves to do: adjudicating again, and then amending a seal."""
    name = volume.study.volume
    record = label_record(workspace, name)
    for review in review_settlements(record, name, finished_work(record), volume.draws, volume.labels).values():
        yield from (f"Note: {caveat}" for caveat in review.caveats)
    with suppress(InputError):  # A run reports it, and labelling may be about to mend it.
        if volume.study.seals and (since := read_volume(workspace, name, enforce=False).since_seal) and since.unplanned:
            yield f"{name} now differs from its seal. When the labels are as you want them, run `stamp amend {name}`."


def _note_lines(own: LabellerWork) -> Iterator[str]:
    labels = own.labels()
    for event in own.notes.values():
        verdict = labels[event.draw_id].verdict if event.draw_id in labels else "no label"
        then = f" (written with {event.verdict})" if event.verdict not in (None, verdict) else ""
        yield f"  {event.draw_id or 'A draw that has changed or gone'}, {verdict}{then}: {event.note}"
