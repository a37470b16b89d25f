"""Which of each labeller's labels count: those of finished rounds and adjudications."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import Workspace
from stamp_dagster.record.rounds import (
    LabellerWork,
    LabelRecord,
    Round,
    digest,
    label_record,
)

ADJUDICATION = "adjudication"
_HASHED = ("rows", "skipped", "rounds", "whole_rounds", "between")
"""Stored results name this hash among their sources, so to add a field here would make them all stale."""


class RoundLabel(NamedTuple):
    draw_id: str
    verdict: str | None
    at: str | None
    selection_probability: float | None
    round: str
    text: str


@dataclass(frozen=True)
class FinishedWork:
    """The part of one labeller's work that counts, unless their name is withdrawn."""

    rows: list[RoundLabel] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    rounds: int = 0
    whole_rounds: int = 0
    """The rounds finished with their held-out draws too."""
    between: tuple[str, ...] = ()
    ruled: frozenset[str] = frozenset()
    """The draws that have an adjudicator's own label, not one that the two agreed on."""
    withdrawn: bool = False


def finished_work(record: LabelRecord) -> dict[str, FinishedWork]:
    work = record.work()
    rounds = record.rounds.read()
    found = {name: _settled(own) if own.adjudications else _in_rounds(own, rounds) for name, own in work.items()}
    return {name: replace(found[name], withdrawn=work[name].withdrawn) for name in sorted(found) if found[name].rows}


def _in_rounds(work: LabellerWork, rounds: Sequence[Round]) -> FinishedWork:
    """Rounds count in order, so that a draw's chance is the one recorded with the last round that counts."""
    labels = work.labels()
    done = labels.keys() | work.skipped

    def finished(excused: set[str]) -> int:
        return next((n for n, one in enumerate(rounds) if set(one.draws) - done - excused), len(rounds))

    whole = finished(set())
    public = finished(work.withheld)
    rows = []
    skipped = []
    for one in rounds[:public]:
        for draw in one.draws:
            if one.number > (last := whole if draw in work.withheld else public):
                continue
            if label := labels.get(draw):
                chance = rounds[last - 1].chances[draw]
                rows.append(RoundLabel(draw, label.verdict, label.at, chance, str(one.number), label.text))
            else:
                skipped.append(draw)
    return FinishedWork(rows, skipped, public, whole)


def _settled(work: LabellerWork) -> FinishedWork:
    """The latest finished adjudication: what the two agreed on, and the adjudicator's word on the rest."""
    labels = work.labels()
    done = labels.keys() | work.skipped
    for task in reversed(work.adjudications):
        if done.issuperset(task.disputed):
            ruled = {d: (labels[d].verdict, labels[d].text, labels[d].at) for d in task.disputed if d in labels}
            rows = [
                RoundLabel(draw, verdict, at, task.chances.get(draw), ADJUDICATION, text)
                for draw, (verdict, text, at) in sorted({**task.agreed, **ruled}.items())
            ]
            skipped = [draw for draw in task.disputed if draw not in labels]
            return FinishedWork(rows, skipped, between=task.between, ruled=frozenset(ruled))
    return FinishedWork()


def work_hash(finished: dict[str, FinishedWork]) -> str:
    def hashed(own: FinishedWork) -> dict[str, object]:
        return {key: getattr(own, key) for key in _HASHED} | ({"withdrawn": True} if own.withdrawn else {})

    return digest({name: hashed(own) for name, own in finished.items()})


def rounds_signature(workspace: Workspace, volume: str) -> tuple[tuple[str, int, int, int], ...]:
    """Changes when the finished work does, and not with a label in an unfinished round."""
    try:
        finished = finished_work(label_record(workspace, volume))
    except InputError as error:  # Reading the volume will report it.
        return ((str(error), 0, 0, 0),)
    return ((work_hash(finished), 0, 0, 0),) if finished else ()
