"""Figures: the values that a volume publishes, each with what it is about and which draws it counted."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any, Self

import pandas as pd
from pydantic import BaseModel, ConfigDict, PrivateAttr, model_validator

from stamp_dagster.core.selection import Selection
from stamp_dagster.core.split import DEV
from stamp_dagster.core.study import Study
from stamp_dagster.core.subject import Subject

Value = bool | int | float | str | None
_CRITERIA = "criteria/"
ON_DEV = f"{DEV}/"
_OF_BOTH_SIDES = ("file/", "spend/", "run/")


class Figure(BaseModel):
    """One published value. ``value`` is None for what was not measured, and ``note`` then says why.

    A kind of figure with further keys is a subclass. ``figures.json`` does not say which, so a figure that is read
    from it keeps the keys that it can't name, and the subclass's ``of`` gives them their types again.
    """

    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True)

    value: Value
    low: float | None = None
    high: float | None = None
    n: int | None = None
    exploratory: bool = True
    labels_used_in: list[str] | None = None
    """The volumes in which its judge's model had been scored on these labels before the seal."""
    note: str | None = None
    meaning: str | None = None
    formula: str | None = None
    """Arithmetic on its counts that gives its value. Every measured figure has one, and a meaning."""

    _subject: Subject | None = PrivateAttr(None)
    _selection: Selection | None = PrivateAttr(None)

    @classmethod
    def of(cls, figure: "Figure", **more: object) -> Self:
        """A figure as this kind, whether it was just computed or read. ``more`` are the fields that it still lacks."""
        if isinstance(figure, cls) and not more:
            return figure
        return cls.model_validate(figure.entry() | more).like(figure)

    @property
    def subject(self) -> Subject:
        """The warehouse keeps it, and ``figures.json`` does not."""
        return self._subject or Subject()

    @property
    def selection(self) -> Selection | None:
        """The draws that it counted. Only a figure that is about draws has one, and only as it was computed."""
        return self._selection

    @property
    def number(self) -> float:
        """The value of a figure that is known to be a measured number."""
        assert isinstance(self.value, int | float), self
        return self.value

    def traced(self, subject: Subject | None = None, selection: Selection | None = None) -> Self:
        """A copy with this subject and this selection, where it has none of its own."""
        copy = self.model_copy()
        copy._subject = self._subject or subject
        copy._selection = self._selection or selection
        return copy

    def about(self, **changes: object) -> Self:
        """A copy with these changes to its subject."""
        copy = self.model_copy()
        copy._subject = self.subject.but(**changes)
        return copy

    def like(self, other: "Figure") -> Self:
        """For a figure that is worked out from another, and so is about the same draws."""
        return self.traced(other._subject, other._selection)

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)

    def __getitem__(self, key: str) -> Any:
        return getattr(self, key)

    def get(self, key: str, default: Any = None) -> Any:
        return default if (found := getattr(self, key, None)) is None else found

    def entry(self) -> dict[str, Any]:
        """The figure as ``figures.json`` holds it."""
        return {"value": self.value, **self.model_dump(mode="json", exclude_none=True)}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Figure) and self.entry() == other.entry()


class Count(Figure):
    """So many of ``n``. It is its own formula."""

    value: int

    @model_validator(mode="before")
    @classmethod
    def _with_formula(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {"formula": str(given.get("value"))} | given


class Estimate(Figure):
    """A figure whose interval, where it has one, comes from how items differ."""

    single_item: bool | None = None
    """It rests on one item, which shows no difference, so it has no interval."""
    items: int | None = None
    seed: int | None = None
    resamples: int | None = None
    dropped: int | None = None
    """Resamples in which it did not exist."""
    other_lows: list[float] | None = None
    """The interval's lower end under other seeds, where that may decide a trial."""

    def on_one_item(self) -> Self:
        note = "Its interval is not measured: it rests on a single item."
        return self.but(low=None, high=None, note=note, single_item=True)


Figures = dict[str, Figure]


def figure(value: Value, **more: Any) -> Figure:
    return Figure(value=value, **more)


def count(value: int, n: int | None, meaning: str, **more: Any) -> Count:
    return Count(value=value, n=n, meaning=meaning, **more)


def not_measured(why: str | None, n: int | None = None) -> Figure:
    return Figure(value=None, note=why, n=n)


def under(prefix: str, figures: Mapping[str, Figure]) -> Figures:
    return {f"{prefix}/{name}": one for name, one in figures.items()}


def prefix_of(criterion_id: str) -> str:
    """What stands before the usual id of a criterion's figure."""
    return f"{_CRITERIA}{criterion_id}/" if criterion_id else ""


def split_id(figure_id: str) -> tuple[str, str]:
    """The id of a figure's criterion, which may be blank, and its usual id."""
    figure_id = figure_id.removeprefix(ON_DEV)
    if not figure_id.startswith(_CRITERIA):
        return "", figure_id
    criterion_id, _, usual = figure_id.removeprefix(_CRITERIA).partition("/")
    return criterion_id, usual


def figures_behind(criterion_id: str, figures: Figures) -> Figures:
    """One criterion's figures under their usual ids, with those of the whole volume that they don't replace."""
    if not (prefix := prefix_of(criterion_id)):
        return figures
    shared = {name: one for name, one in figures.items() if not name.startswith(_CRITERIA)}
    return shared | {name.removeprefix(prefix): one for name, one in figures.items() if name.startswith(prefix)}


def as_dev(figures: Figures) -> Figures:
    """Under the ids that they have before a split volume is sealed, when the intake itself is not measured."""
    waiting = not_measured("Test items decide it, once the volume is sealed.")
    moved = {name if name.startswith(_OF_BOTH_SIDES) else ON_DEV + name: one for name, one in figures.items()}
    return moved | {name: waiting for name in figures if split_id(name)[1].startswith("intake/")}


def under_usual_ids(figures: Figures) -> Figures:
    """Undoes ``as_dev``."""
    return {name.removeprefix(ON_DEV): one for name, one in figures.items() if ON_DEV + name not in figures}


def traced(
    figures: Mapping[str, Figure], subject: Subject | None = None, selection: Selection | None = None
) -> Figures:
    """Give this subject and this selection to those of the figures that have none of their own."""
    return {name: one.traced(subject, selection) for name, one in figures.items()}


def mark_exploratory(study: Study, figures: Mapping[str, Figure]) -> Figures:
    def marked(one: Figure) -> Figure:
        needs = one.subject.needs
        return one.but(exploratory=needs.exploratory_in(study), labels_used_in=needs.labels_used_in(study) or None)

    return {name: marked(one) for name, one in figures.items()}


def to_table(figures: Mapping[str, Figure]) -> pd.DataFrame:
    """A row for each figure: the common numbers as columns, and the whole entry and the subject as JSON."""
    rows = [
        (
            name,
            None if isinstance(f.value, str) else f.value,
            f.low,
            f.high,
            f.n,
            f.note,
            json.dumps(f.entry()),
            f.subject.model_dump_json(exclude_defaults=True),
        )
        for name, f in figures.items()
    ]
    table = pd.DataFrame(rows, columns=["figure_id", "value", "low", "high", "n", "note", "entry", "subject"])
    return table.astype({"value": float})


def from_table(table: pd.DataFrame) -> Figures:
    """An earlier release's table has no subjects."""
    read_subject = cache(Subject.model_validate_json)
    subjects = table["subject"].fillna("{}") if "subject" in table else ["{}"] * len(table)
    rows = zip(table["figure_id"], table["entry"], subjects, strict=True)
    return {name: Figure.model_validate_json(entry).traced(read_subject(subject)) for name, entry, subject in rows}
