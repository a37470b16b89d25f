"""The rows that an import has gathered, with a count of everything that it left out."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any

from stamp_dagster.core.errors import quote
from stamp_dagster.core.table_options import TableOptions
from stamp_dagster.core.words import squash
from stamp_dagster.formats.grids import Fields, as_text
from stamp_dagster.formats.importers.names import LoggedJudge, shortest_names
from stamp_dagster.formats.score_sheet import Layout
from stamp_dagster.formats.verdict_words import VerdictWords, column_words

# Why an imported grading has no verdict.
ERROR = "error"
UNREADABLE = "unreadable"
CUT_OFF = "cut_off"
PARTIAL = "partial"
NO_ANSWER = "no_answer"

CUT_SHORT = "answers that a token limit cut short (see the finish column)"


@dataclass(frozen=True)
class ImportRequest:
    """What the user said about the files."""

    layout: Layout = field(default_factory=Layout)
    options: TableOptions = field(default_factory=TableOptions)
    reference: str | None = None
    run: str | None = None
    held_out: bool = False
    alone: bool = True
    """False where there are several sources."""
    _readers: dict[tuple[str, bool], VerdictWords] = field(default_factory=dict, init=False)

    @cached_property
    def named_judges(self) -> set[str]:
        return set(map(squash, (*self.layout.judges, *self.layout.seated)))

    def keeps(self, *names: str) -> bool:
        """Whether to import the judge that goes by these names."""
        return not self.layout.judges or not self.named_judges.isdisjoint(map(squash, names))

    def admits(self, found: "Imported", what: str, *names: str, count: int = 1) -> bool:
        """Whether ``--judge`` keeps these verdicts. Those that it does not are counted as left out."""
        if not (kept := self.keeps(*names)):
            found.left_out[f"{what}, which --judge does not name"] += count
        return kept

    def threshold_name(self, judge: LoggedJudge) -> str:
        """The most exact of a judge's names that a threshold uses."""
        named = {squash(one.name) for one in self.options.thresholds}
        return next((name for name in reversed(judge.names) if squash(name) in named), judge.name)

    @property
    def about_held_out(self) -> bool:
        """Whether a source's items may be held out from outside it, by ``--held-out`` or by another source."""
        return self.held_out or not self.alone

    def may_quote(self, found: "Imported") -> bool:
        """Whether an error may show a value. Any one draw may hold out its whole item."""
        return not (self.about_held_out or any(draw.get("held_out") for draw in found.draws.values()))

    def verdict(self, value: Any, name: str, *, label: bool = False, shown: bool = False) -> str | None:
        """Read a value by the user's words and thresholds. Raises ``ValueError`` if they don't cover it."""
        if (name, label) not in self._readers:
            self._readers[name, label] = column_words(self.options, name, labels=label)
        text = as_text(value).strip()
        try:
            return self._readers[name, label].read(text)
        except ValueError as error:
            raise ValueError(str(error) if shown else str(error).replace(quote(text), "its value")) from None


class SourceKind(IntEnum):
    """Draws come from the sources of the first kind that is there. The others add verdicts to them."""

    LOG = 0
    SHEET = 1
    TASKS = 2
    VERDICTS = 3


@dataclass
class Imported:
    read: list[str] = field(default_factory=list)
    """A line for each source, with its format."""
    kind: SourceKind = SourceKind.LOG
    draws: dict[str, Fields] = field(default_factory=dict)
    labels: dict[tuple[str, str], Fields] = field(default_factory=dict)
    gradings: dict[tuple[str, str, int], Fields] = field(default_factory=dict)
    judges: set[LoggedJudge] = field(default_factory=set)
    """The logs' judges, kept or not. Their gradings go by full names until ``shorten_names``."""
    seated: list[str] = field(default_factory=list)
    tier_one: str | None = None
    own_ids: bool = True
    """False where the draws' ids were made up here, and so can't match another file's."""
    exact_item_ids: bool = False
    """True where a program made the items' ids, so that none is a misspelling."""
    fields: list[str] = field(default_factory=list)
    """The fields that labels were read from, which a threshold may name."""
    has_own_flag: bool = False
    """Whether a source has the column that ``--column`` names for ``held_out``."""
    warnings: list[str] = field(default_factory=list)
    """From reading a sheet's draws."""
    left_out: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)

    def add_draw(self, draw_id: str, row: Fields) -> str:
        """Return the draw's id, which gains a number if another answer already has it."""
        unique = draw_id
        number = 1
        while (known := self.draws.setdefault(unique, row)) is not row:
            if all(known.get(key) == row.get(key) for key in ("item_id", "question", "messages", "answer", "model")):
                known["held_out"] = known.get("held_out") or row.get("held_out", False)
                self.notes["draws that were given twice, and are kept once"] += 1
                break
            number += 1
            unique = f"{draw_id}#{number}"
        return unique

    def add_label(self, draw_id: str, labeller: str, row: Fields) -> None:
        if (draw_id, labeller) in self.labels:
            self.left_out["labels that the same person's later one replaces"] += 1
        self.labels[draw_id, labeller] = row

    def add_grading(self, draw_id: str, judge: str, row: Fields, repeat: int = 0) -> None:
        if (draw_id, judge, repeat) in self.gradings:
            self.left_out["gradings that a later one of the same draw, judge and repeat replaces"] += 1
        self.gradings[draw_id, judge, repeat] = row

    def shorten_names(self) -> None:
        """A name says which model graded only where that tells two judges apart."""
        if names := shortest_names(self.judges):
            gradings = self.gradings
            self.gradings = {}
            for (draw_id, judge, repeat), row in gradings.items():
                self.add_grading(draw_id, names.get(judge, judge), row, repeat)

    def absorb(self, other: "Imported", ids: Mapping[str, str]) -> None:
        """Take the verdicts on ``other``'s draws, which are known here by ``ids``."""
        self.read += other.read
        self.left_out += other.left_out
        self.notes += other.notes
        self.has_own_flag |= other.has_own_flag
        self.judges |= other.judges
        self.seated += other.seated
        self.fields += other.fields
        self.tier_one = self.tier_one or other.tier_one
        for (draw_id, labeller), row in other.labels.items():
            if draw_id in ids:
                self.add_label(ids[draw_id], labeller, row)
            else:
                self.left_out["labels that match no one draw"] += 1
        for (draw_id, judge, repeat), row in other.gradings.items():
            if draw_id in ids:
                self.add_grading(ids[draw_id], judge, row, repeat)
            else:
                self.left_out["gradings that match no one draw"] += 1


def merge_draw(draw: Fields, more: Fields) -> None:
    """Fill a draw's gaps from another row about it. Either one can hold it out."""
    draw.update({key: value for key, value in more.items() if not draw.get(key)})
