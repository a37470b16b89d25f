"""A volume's record of labelling: its rounds, labels, blind sheets and adjudications. It only grows."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import Workspace
from stamp_dagster.record.register import TypedRegister

SHOWN = ("criterion", "context", "question", "messages", "answer")
"""All that a labeller sees of a draw, besides its scale and the second answer of a pair."""


EventKind = Literal["label", "note", "undo", "skip", "withdraw", "restore"]
Via = Literal["page", "sheet", "withdrawal"]
Chance = Annotated[float, Field(gt=0, le=1)]


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    at: str = ""


class Round(_Entry):
    number: int
    size: int
    """What was asked for."""
    seed: int
    enrichment: float
    draws: tuple[str, ...]
    """In the order that they are shown. None is in an earlier round."""
    chances: dict[str, Chance]
    """Every draw's chance of being in this round or an earlier one."""


class LabelEvent(_Entry):
    """One thing done under a labeller's name.

    It is a label; a note with no label; the undoing of a draw's latest label; a draw skipped, being gone or in the
    labels table; or the withdrawing or restoring of the name.
    """

    kind: EventKind
    labeller: str
    draw_id: str
    verdict: str | None = None
    note: str = ""
    text: str = ""
    """The hash of what the labeller saw."""
    via: Via | None = None
    """How a label came. Older entries don't say."""
    moved_to: str = ""
    """The labeller who gets a withdrawn name's labels."""


class SheetRow(NamedTuple):
    draw_id: str
    text: str
    """The hash of the text that was sent."""
    swapped: bool = False


class AgreedLabel(NamedTuple):
    verdict: str
    text: str
    at: str | None
    """When the later of the two labels was made."""


class BlindSheet(_Entry):
    """What was sent to a labeller elsewhere. A shared page records one with no rows, to say what it kept back."""

    labeller: str
    rows: dict[str, SheetRow]
    """By opaque id."""
    withheld: tuple[str, ...]
    """The volume's held-out draws, unless the user let them leave."""


class Adjudication(_Entry):
    """The draws that two people both labelled, as they stood when ``labeller`` was asked to settle them."""

    labeller: str
    between: tuple[str, str]
    disputed: tuple[str, ...]
    agreed: dict[str, AgreedLabel]
    chances: dict[str, Chance]
    """Of being labelled by both. Empty if neither's labels are weighted."""


@dataclass
class LabellerWork:
    """All that the record holds under one labeller's name."""

    history: list[LabelEvent] = field(default_factory=list)
    """Their labels in the order made, less those undone."""
    notes: dict[tuple[str, str], LabelEvent] = field(default_factory=dict)
    """Every note that they wrote, whatever became of its label, by its draw and its text."""
    skipped: set[str] = field(default_factory=set)
    on_sheets: set[str] = field(default_factory=set)
    withheld: set[str] = field(default_factory=set)
    adjudications: list[Adjudication] = field(default_factory=list)
    withdrawn: bool = False
    moved_to: str = ""

    def labels(self) -> dict[str, LabelEvent]:
        return {event.draw_id: event for event in self.history}

    def made_on_page(self, event: LabelEvent) -> bool:
        """A label that does not say how it came may be a sheet's, if any sheet held its draw."""
        return event.via == "page" if event.via else event.draw_id not in self.on_sheets

    def place_of(self, draw: str) -> int | None:
        """Where the draw's latest label is in ``history``."""
        return next((n for n in reversed(range(len(self.history))) if self.history[n].draw_id == draw), None)


def successor_of(name: str, work: Mapping[str, LabellerWork]) -> str:
    """Who gets what comes back on a sheet that was sent to ``name``."""
    while name in work and work[name].moved_to:
        name = work[name].moved_to
    return name


class LabelRecord:
    def __init__(self, folder: Path) -> None:
        self.rounds = TypedRegister(folder / "rounds.jsonl", Round)
        self.events = TypedRegister(folder / "labels.jsonl", LabelEvent)
        self.sheets = TypedRegister(folder / "sheets.jsonl", BlindSheet)
        self.adjudications = TypedRegister(folder / "adjudications.jsonl", Adjudication)

    def work(self) -> dict[str, LabellerWork]:
        """By labeller, the withdrawn included."""
        work: dict[str, LabellerWork] = defaultdict(LabellerWork)
        for event in self.events.read():
            own = work[event.labeller]
            if event.note:
                own.notes[event.draw_id, event.note] = event
            if event.kind == "label" and event.verdict:
                own.history.append(event)
            elif event.kind == "skip":
                own.skipped.add(event.draw_id)
            elif event.kind == "undo" and (place := own.place_of(event.draw_id)) is not None:
                del own.history[place]
            elif event.kind in ("withdraw", "restore"):
                own.withdrawn = event.kind == "withdraw"
                own.moved_to = event.moved_to
            elif event.kind != "note":
                raise InputError(f"{self.events.register.path}: an entry is out of place. Restore it from a backup.")
        for sheet in self.sheets.read():
            for name in (sheet.labeller, successor_of(sheet.labeller, work)):
                work[name].on_sheets.update(row.draw_id for row in sheet.rows.values())
                work[name].withheld.update(sheet.withheld)
        for adjudication in self.adjudications.read():
            work[adjudication.labeller].adjudications.append(adjudication)
        return dict(work)


@lru_cache(maxsize=16)  # The sensor asks every few seconds.
def label_record(workspace: Workspace, volume: str) -> LabelRecord:
    return LabelRecord(workspace.record / "labels" / volume)


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def text_hashes(tasks: pd.DataFrame) -> dict[str, str]:
    """A hash of what a labeller sees of each task. Saving the file with other line ends does not change it."""
    hashes = {}
    for task, criterion_id, scale, answer_b, *texts in tasks[
        ["draw_id", "criterion_id", "scale", "answer_b", *SHOWN]
    ].to_numpy():
        shown = [*texts, answer_b, scale.wording] if criterion_id else texts
        hashes[task] = digest([text.replace("\r\n", "\n").strip() for text in shown])[:20]
    return hashes


def round_column(labels: pd.DataFrame) -> str:
    """The labels table may have a column of its own by this name, in any letter case."""
    return next((str(one) for one in labels if str(one).casefold() == "round"), "round")
