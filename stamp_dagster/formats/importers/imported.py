"""The rows that an import has gathered, with a count of everything that it left out."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from stamp_dagster.core.errors import quote
from stamp_dagster.core.words import squash
from stamp_dagster.formats.criteria import split_name
from stamp_dagster.formats.importers.names import LoggedJudge, shortest_names
from stamp_dagster.formats.layout import Layout
from stamp_dagster.formats.values import Fields
from stamp_dagster.scales.pass_fail import PASS_FAIL

# Why an imported grading has no verdict.
UNREADABLE = "unreadable"
CUT_OFF = "cut_off"
PARTIAL = "partial"
NO_ANSWER = "no_answer"

OVERALL = "overall"
"""The criterion of an import that has a scale and names none."""
CUT_SHORT = "answers that a token limit cut short (see the finish column)"
_SAME_DRAW = ("item_id", "question", "messages", "answer", "answer_b", "model")


class LabelKey(NamedTuple):
    draw_id: str
    labeller: str
    criterion_id: str = ""


class GradingKey(NamedTuple):
    draw_id: str
    judge: str
    repeat: int = 0
    criterion_id: str = ""
    swapped: bool = False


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
    labels: dict[LabelKey, Fields] = field(default_factory=dict)
    gradings: dict[GradingKey, Fields] = field(default_factory=dict)
    criteria: dict[str, str] = field(default_factory=dict)
    """The text of each that a source names."""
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
            if all(known.get(key) == row.get(key) for key in _SAME_DRAW):
                known["held_out"] = known.get("held_out") or row.get("held_out", False)
                self.notes["draws that were given twice, and are kept once"] += 1
                break
            number += 1
            unique = f"{draw_id}#{number}"
        return unique

    def add_label(self, draw_id: str, labeller: str, row: Fields) -> None:
        if (key := LabelKey(draw_id, labeller, row.get("criterion_id", ""))) in self.labels:
            self.left_out["labels that the same person's later one replaces"] += 1
        self.labels[key] = row

    def add_grading(self, draw_id: str, judge: str, row: Fields, repeat: int = 0) -> None:
        key = GradingKey(draw_id, judge, repeat, row.get("criterion_id", ""), bool(row.get("swapped")))
        if key in self.gradings:
            self.left_out["gradings that a later one of the same draw, judge and repeat replaces"] += 1
        self.gradings[key] = row

    def shorten_names(self) -> None:
        """A name says which model graded only where that tells two judges apart."""
        if names := shortest_names(self.judges):
            gradings = self.gradings
            self.gradings = {}
            for key, row in gradings.items():
                self.add_grading(key.draw_id, names.get(key.judge, key.judge), row, key.repeat)

    def place_on_criteria(self, layout: Layout) -> None:
        """Give each verdict its criterion: its source's, or the one in its rater's name, or else the only one."""
        names = (*layout.criteria, *self.criteria)
        if not names and layout.scale is PASS_FAIL:
            return
        spelt: dict[str, str] = {}
        for name in names or [OVERALL]:
            spelt.setdefault(squash(name), name)
        self.criteria = {name: self.criteria.get(name, "") for name in spelt.values()}
        if len(self.criteria) == 1:
            spelt[""] = next(iter(self.criteria))
        labels = self.labels
        gradings = self.gradings
        self.labels = {}
        self.gradings = {}

        def place(rater: str, row: Fields) -> tuple[str, Fields] | None:
            given = row.get("criterion_id")
            who, criterion = (rater, given) if given else split_name(rater, list(self.criteria))[:2]
            if squash(criterion) in spelt:
                return who, row | {"criterion_id": spelt[squash(criterion)]}
            self.left_out[f"verdicts of {quote(who)}, whose name has none of the criteria in it"] += 1
            return None

        for (draw_id, labeller, _), row in labels.items():
            if placed := place(labeller, row):
                self.add_label(draw_id, placed[0] or "labeller", placed[1])
        for (draw_id, judge, repeat, *_), row in gradings.items():
            if placed := place(judge, row):
                self.add_grading(draw_id, placed[0] or "grader", placed[1], repeat)

    def absorb(self, other: "Imported", ids: Mapping[str, str]) -> None:
        """Take the verdicts on ``other``'s draws, which are known here by ``ids``."""
        self.read += other.read
        self.left_out += other.left_out
        self.notes += other.notes
        self.has_own_flag |= other.has_own_flag
        self.judges |= other.judges
        self.criteria |= {name: self.criteria.get(name) or text for name, text in other.criteria.items()}
        self.seated += other.seated
        self.fields += other.fields
        self.tier_one = self.tier_one or other.tier_one
        for (draw_id, labeller, _), row in other.labels.items():
            if draw_id in ids:
                self.add_label(ids[draw_id], labeller, row)
            else:
                self.left_out["labels that match no one draw"] += 1
        for (draw_id, judge, repeat, *_), row in other.gradings.items():
            if draw_id in ids:
                self.add_grading(ids[draw_id], judge, row, repeat)
            else:
                self.left_out["gradings that match no one draw"] += 1


def merge_draw(draw: Fields, more: Fields) -> None:
    """Fill a draw's gaps from another row about it. Either one can hold it out."""
    draw.update({key: value for key, value in more.items() if not draw.get(key)})
