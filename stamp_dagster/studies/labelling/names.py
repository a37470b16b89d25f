"""Labellers' names: checking a typed one, and withdrawing one that was a mistake."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

from stamp_dagster.core.errors import InputError, quote, suggest
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.volume import Volume
from stamp_dagster.record.round_labels import refuse_mixing
from stamp_dagster.record.rounds import LabelEvent, LabellerWork, label_record
from stamp_dagster.studies.labelling.plan import LabellingStudy


@dataclass(frozen=True)
class Withdrawal:
    labels: int
    moved: int


def normal_name(typed: str) -> str:
    return unicodedata.normalize("NFC", typed.strip())


def labeller_name(typed: str, work: Mapping[str, LabellerWork]) -> str:
    name = normal_name(typed)
    if not (0 < len(name) <= 100 and name.isprintable()):
        raise InputError(f"{quote(typed)} can't be a labeller's name. Use 1 to 100 printable characters.")
    if name in work:
        refuse_withdrawn(name, work[name])
    for other, own in work.items():
        if other != name and other.casefold() == name.casefold() and not own.withdrawn:
            raise InputError(f"{quote(name)} and the labeller {quote(other)} differ only in letter case. Use that one.")
    return name


def refuse_withdrawn(name: str, own: LabellerWork) -> None:
    if own.moved_to:
        raise InputError(f"{quote(name)} is withdrawn, and its labels went to {quote(own.moved_to)}. Use that name.")
    if own.withdrawn:
        raise InputError(f"{quote(name)} is withdrawn. Use another name, or `stamp label withdraw` with --undo.")


def similar_name_warning(workspace: Workspace, volume: Volume[LabellingStudy], typed: str) -> str | None:
    """A warning if the name is new, and near a known one. Two people may have such names, so it is not refused."""
    name = normal_name(typed)
    plan = volume.study.plan
    work = label_record(workspace, volume.study.volume).work()
    known = {*plan.labellers, *volume.labels["labeller"].dropna(), *filter(None, [plan.intake.reference])}
    known |= {other for other, own in work.items() if not own.withdrawn}
    if name in known or not (nearest := suggest(name, sorted(known))):
        return None
    undo = f"`stamp label withdraw {volume.study.volume} NAME`"
    return f"Warning: {quote(name)} is a new labeller.{nearest} {undo} takes back a mistyped name."


def withdraw_name(workspace: Workspace, volume: Volume[LabellingStudy], typed: str, into: str | None) -> Withdrawal:
    """Record that a name's labels no longer count. ``into`` gets them, for the draws that it has not labelled."""
    record = label_record(workspace, volume.study.volume)
    with record.events.locked():
        work = record.work()
        name = _recorded_name(typed, work)
        own = work.pop(name)
        refuse_withdrawn(name, own)
        successor = "" if into is None else _successor(into, name, own, work, volume)
        for other, theirs in work.items():
            if not theirs.withdrawn and theirs.adjudications and name in theirs.adjudications[-1].between:
                raise InputError(f"{quote(other)} settles {quote(name)}'s labels. Withdraw {quote(other)} first.")
        in_table = volume.labels.loc[volume.labels["labeller"] == successor, "draw_id"]
        taken = {*work.get(successor, LabellerWork()).labels(), *in_table}
        moved = [
            event.model_copy(update={"labeller": successor, "via": "withdrawal"})
            for draw, event in own.labels().items()
            if successor and draw not in taken
        ]
        record.events.add(LabelEvent(kind="withdraw", labeller=name, draw_id="", moved_to=successor), *moved)
    return Withdrawal(len(own.labels()), len(moved))


def restore_name(workspace: Workspace, volume: Volume[LabellingStudy], typed: str) -> None:
    record = label_record(workspace, volume.study.volume)
    with record.events.locked():
        work = record.work()
        name = _recorded_name(typed, work)
        own = work.pop(name)
        if not own.withdrawn:
            raise InputError(f"{quote(name)} is not withdrawn, so there is nothing to undo.")
        if own.moved_to:  # One person's labels would count as two people's.
            refuse_withdrawn(name, own)
        record.events.add(LabelEvent(kind="restore", labeller=labeller_name(name, work), draw_id=""))


def _recorded_name(typed: str, work: Mapping[str, LabellerWork]) -> str:
    if (name := normal_name(typed)) not in work:
        remedy = suggest(name, work) or " A name in the labels table is changed in that table."
        raise InputError(f"No round, sheet or adjudication has a labeller {quote(name)}.{remedy}")
    return name


def _successor(
    typed: str, name: str, own: LabellerWork, others: Mapping[str, LabellerWork], volume: Volume[LabellingStudy]
) -> str:
    if (successor := labeller_name(typed, others)) == name:
        raise InputError(f"{quote(name)} is the name to be withdrawn. Give --into another name.")
    if bool(own.adjudications) != bool(others.get(successor, LabellerWork()).adjudications):
        raise InputError(
            f"Only one of {quote(name)} and {quote(successor)} adjudicates, and rulings are not mixed with a round's "
            "labels. To rename an adjudicator, first run `stamp label adjudicate` with the new name."
        )
    refuse_mixing(successor, volume.labels, adjudicates=bool(own.adjudications))
    return successor
