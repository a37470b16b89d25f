"""One labeller's view of a volume: what is left to label, and the blind text of each draw."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from stamp_dagster.core.errors import InputError, quote
from stamp_dagster.core.scale import Scale, exact
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.turns import Turn, shown_turns
from stamp_dagster.core.volume import Volume
from stamp_dagster.core.words import UNSURE, fold
from stamp_dagster.formats import cells
from stamp_dagster.record import rounds
from stamp_dagster.record.round_labels import refuse_mixing
from stamp_dagster.record.rounds import (
    BlindSheet,
    LabelEvent,
    LabellerWork,
    SheetRow,
    digest,
    label_record,
    text_hashes,
)
from stamp_dagster.record.versions import keep_versions
from stamp_dagster.studies.labelling.names import labeller_name, refuse_withdrawn
from stamp_dagster.studies.labelling.plan import LabellingStudy


@dataclass(frozen=True)
class Card:
    """All that a labeller is shown of a draw."""

    criterion: str
    context: str
    turns: list[Turn]
    answer: str
    scale: Scale
    answer_b: str = ""
    swapped: bool = False
    """Whether a pair's answers stand here in the other order than in the volume."""

    def turned(self, verdict: str) -> str:
        """A label as the record has it, from the one that the labeller gave; and the other way about."""
        return self.scale.swap(verdict) if self.swapped else verdict


@dataclass(frozen=True)
class Batch:
    """A round or an adjudication, as it stands for one labeller."""

    title: str
    size: int
    left: list[str]
    kept_back: int
    """Held-out draws that have no label, and may not be shown here. They are not among those ``left``."""

    @property
    def done(self) -> int:
        return self.size - len(self.left) - self.kept_back


class Session:
    """The draws are those of the moment that it is opened. Progress is always read from the record.

    Without ``held_out`` it does not hold the text of any held-out draw.
    """

    def __init__(
        self, workspace: Workspace, volume: Volume[LabellingStudy], labeller: str, *, held_out: bool = True
    ) -> None:
        self.volume = volume.study.volume
        self._seed = volume.study.plan.seed
        self.record = label_record(workspace, self.volume)
        self.labeller = labeller_name(labeller, self.record.work())
        if tasks := self._work().adjudications:
            chosen = {"Adjudication": tasks[-1].disputed}
        else:
            chosen = {f"Round {one.number}": one.draws for one in self.record.rounds.read()}
        if not chosen:
            raise InputError(f"{self.volume} has no round. Draw one with `stamp label draw {self.volume} --size N`.")
        refuse_mixing(self.labeller, volume.labels, adjudicates=bool(tasks))
        keep_versions(workspace, self.volume, {})  # A label is of the text as this release reads it.
        wanted = {draw for draws in chosen.values() for draw in draws}
        in_table = volume.labels.loc[volume.labels["labeller"] == self.labeller, "draw_id"]
        draws = volume.draws[volume.draws["draw_id"].isin(wanted.difference(in_table))]
        self.texts = text_hashes(draws)
        self._withheld = set() if held_out else set(volume.draws.loc[volume.draws["held_out"], "draw_id"])
        shown = draws.loc[~draws["draw_id"].isin(self._withheld), ["draw_id", *rounds.SHOWN, "answer_b", "scale"]]
        self._shown = {draw: texts for draw, *texts in shown.itertuples(index=False)}
        self._unneeded = wanted - self.texts.keys()
        self._batches = {title: [draw for draw in draws if draw in self.texts] for title, draws in chosen.items()}

    def _work(self) -> LabellerWork:
        own = self.record.work().get(self.labeller, LabellerWork())
        refuse_withdrawn(self.labeller, own)
        return own

    def _event(self, kind: rounds.EventKind, draw: str, **more: Any) -> LabelEvent:
        return LabelEvent(kind=kind, labeller=self.labeller, draw_id=draw, **more)

    @cached_property
    def opaque_ids(self) -> dict[str, str]:
        """By draw. They last as long as its text, so a page that outlives its server can still say what it showed."""
        # Only someone who has the record can work this out.
        salt = digest((self._work().adjudications or self.record.rounds.read())[0].model_dump())
        shown = {draw: self.texts[draw] + "swapped" * self._swapped(draw) for draw in self._shown}
        return {draw: digest([salt, self.labeller, draw, text])[:16] for draw, text in shown.items()}

    def begin(self) -> None:
        """Record the chosen draws that need no label, so that the record alone says when a round is finished."""
        with self.record.events.locked():
            new = sorted(self._unneeded - self._work().skipped)
            self.record.events.add(*(self._event("skip", draw) for draw in new))

    def record_sent(self, rows: dict[str, SheetRow]) -> None:
        self.record.sheets.add(BlindSheet(labeller=self.labeller, rows=rows, withheld=tuple(sorted(self._withheld))))

    def record_withheld(self) -> None:
        """As a sheet does, so that a round counts once its public draws are labelled."""
        with self.record.sheets.locked():
            if (self._withheld & self.texts.keys()) - self._work().withheld:
                self.record_sent({})

    def labels(self) -> dict[str, LabelEvent]:
        """Their labels that still stand. One made on other text than the draw now has does not."""
        return {draw: event for draw, event in self._work().labels().items() if event.text == self.texts.get(draw)}

    def batches(self) -> list[Batch]:
        done = self.labels()
        batches = []
        for title, draws in self._batches.items():
            unlabelled = [draw for draw in draws if draw not in done]
            left = [draw for draw in unlabelled if draw in self._shown]
            batches.append(Batch(title, len(draws), left, kept_back=len(unlabelled) - len(left)))
        return batches

    def card(self, draw: str) -> Card:
        criterion, context, question, messages, *answers, scale = self._shown[draw]
        first, second = reversed(answers) if (swapped := self._swapped(draw)) else answers
        return Card(criterion, context, shown_turns(question, messages), first, scale, second, swapped)

    def _swapped(self, draw: str) -> bool:
        """A seeded coin for each labeller and pair of answers, so a pair stands alike on all of its criteria."""
        *_, answer, answer_b, scale = self._shown[draw]
        return bool(scale.compares and digest([self._seed, self.labeller, answer, answer_b])[0] < "8")

    def notes(self, draw: str) -> list[str]:
        return [note for noted, note in self._work().notes if noted == draw]

    def label_event(self, draw: str, verdict: str, note: str, via: rounds.Via = "page") -> LabelEvent:
        return self._event("label", draw, verdict=verdict, note=note, text=self.texts[draw], via=via)

    def keep_notes(self, notes: Iterable[tuple[str, str]]) -> int:
        """Record each draw's note, unless it is blank or already there. Return how many were new."""
        with self.record.events.locked():
            known = self._work().notes
            new = [(draw, note) for draw, note in dict.fromkeys(notes) if note and (draw, note) not in known]
            self.record.events.add(*(self._event("note", draw, note=note) for draw, note in new))
            return len(new)

    def label(self, draw: str, verdict: str, note: str = "") -> bool:
        """Put a label on disk, unless the draw has one: a second tab must not replace it. The note is always kept."""
        with self.record.events.locked():
            if fresh := draw not in self.labels():
                self.record.events.add(self.label_event(draw, verdict, note))
            else:
                self.keep_notes([(draw, note)])
            return fresh

    def latest(self) -> LabelEvent | None:
        """The label that ``undo`` would take back: the last that was made on the page and still stands."""
        work = self._work()
        standing = {draw: event for draw, event in self.labels().items() if draw in self._shown}
        on_page = filter(work.made_on_page, reversed(work.history))
        return next((event for event in on_page if standing.get(event.draw_id) == event), None)

    def undo(self, draw: str) -> LabelEvent | None:
        """Take back the latest label, provided that it is this draw's."""
        with self.record.events.locked():
            if (latest := self.latest()) is None or latest.draw_id != draw:
                return None
            self.record.events.add(self._event("undo", draw))
            return latest


def read_label(scale: Scale, text: str) -> str | None:
    """What a labeller typed, who may use a word's first letter as the page does. Raises ``ValueError``."""
    initials = {key.shortcut: key.value for key in scale.label_keys if fold(key.value).startswith(key.shortcut)}
    words = {
        "": None,
        "?": UNSURE,
        "unsure": UNSURE,
        **{k: v for k, v in initials.items() if k.isalpha()},
        **scale.words,
    }
    if (word := fold(text)) in words:
        return words[word]
    if cells.is_number(word) and (value := scale.read_reply(exact(cells.number(word)))):
        return value
    raise ValueError(f"{quote(text)} is not {scale.label_wording}. Correct it or leave it blank.")
