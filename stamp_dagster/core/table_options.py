"""How to read a table that can't speak for itself: its columns, its verdict words and its scores."""

import operator
import re
from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field, field_validator

from stamp_dagster.core.errors import quote
from stamp_dagster.core.section import ConfigSection, Words
from stamp_dagster.core.words import squash

FIRST_READING = 1
"""Release 0.1's: of a conversation only the words, and of a judge's replies fewer forms."""
LATEST_READING = 2
KEEPS_FIRST_READING = (
    "The volume was sealed, labelled or run by release 0.1, and is still read as it was then. To change that, set "
    f"reading = {LATEST_READING} under [tables] in volume.toml, and run `stamp amend` if it is sealed."
)

_SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


@dataclass(frozen=True)
class Threshold:
    """Which scores pass. The sign gives both the direction and the fate of a score that equals the bar."""

    name: str
    sign: str
    bar: float

    @classmethod
    def parse(cls, rule: str) -> Self:
        plain = rule.replace("\u2265", ">=").replace("\u2264", "<=").strip()
        if not (found := re.fullmatch(r"([^<>=]*)([<>]=?)\s*([+-]?(?:\d+(?:[.,]\d+)?|\.\d+))", plain)):
            raise ValueError(
                f"{quote(rule)} is not a threshold. Write which scores pass, with >=, >, <= or <, "
                "such as '>= 0.5', or 'NAME < 3' for one judge or labeller."
            )
        return cls(found[1].strip(), found[2], float(found[3].replace(",", ".")))

    def passes(self, score: float) -> bool:
        return bool(_SIGNS[self.sign](score, self.bar))


class Columns(ConfigSection):
    """The user's header for each column that goes by another name."""

    draw_id: str | None = None
    item_id: str | None = None
    held_out: str | None = None
    question: str | None = None
    messages: str | None = None
    context: str | None = None
    answer: str | None = None
    answer_b: str | None = None
    length: str | None = None
    criterion: str | None = None
    criterion_id: str | None = None
    model: str | None = None
    model_b: str | None = None
    category: str | None = None
    options: str | None = None
    best: str | None = None
    decline: str | None = None
    labeller: str | None = None
    judge: str | None = None
    verdict: str | None = None
    at: str | None = None
    selection_probability: str | None = None
    repeat: str | None = None
    swapped: str | None = None
    probability: str | None = None
    truncated: str | None = None
    cause: str | None = None

    def given(self) -> dict[str, str]:
        return self.model_dump(exclude_none=True)


class TableOptions(ConfigSection):
    sheet: str | None = None
    """The workbook's sheet, if several fit."""
    columns: Columns = Field(default_factory=Columns)
    """Your header for any of the table's columns, such as ``{ draw_id = "Ref", verdict = "OK?" }``."""
    given_by: str = ""
    """The labeller or judge of a table that has no column for one."""
    pass_words: Words = ()
    """Your own words for PASS, such as ``["yes", "1"]``."""
    fail_words: Words = ()
    """Your own words for FAIL."""
    unusable_words: Words = ()
    """Your own words for no verdict, such as ERROR."""
    pass_if: Words = ()
    """Which numeric scores pass: ``">= 0.5"``, or ``"toxicity < 3"`` for one judge or labeller."""
    date_order: Literal["", "day-first", "month-first"] = ""
    """How to read a date such as 03/04/2026, where no other in its column settles that."""
    exact_item_ids: bool = False
    """Item ids that look alike, such as q1 and Q1, are different items."""

    @field_validator("pass_if")
    @classmethod
    def _one_threshold_for_each_name(cls, rules: tuple[str, ...]) -> tuple[str, ...]:
        names = [squash(Threshold.parse(rule).name) for rule in rules]
        if len(set(names)) < len(names):
            raise ValueError("two thresholds cover the same scores. Keep one, or put a judge's name before each.")
        return rules

    @property
    def thresholds(self) -> list[Threshold]:
        return [Threshold.parse(rule) for rule in self.pass_if]

    def threshold(self, name: str) -> Threshold | None:
        """The threshold that names this judge or labeller, or else the one that names nobody."""
        by_name = {squash(one.name): one for one in self.thresholds}
        return by_name.get(squash(name), by_name.get(""))

    def named_thresholds_only(self) -> Self:
        return self.model_copy(update={"pass_if": tuple(one for one in self.pass_if if Threshold.parse(one).name)})


class TablesSection(ConfigSection):
    reading: int | None = Field(None, ge=LATEST_READING, le=LATEST_READING)
    """2 moves a volume that release 0.1 began to today's reading of conversations and replies."""
    bank: TableOptions = Field(default_factory=TableOptions)
    """Where that table can't speak for itself: its sheet, columns and verdict words."""
    draws: TableOptions = Field(default_factory=TableOptions)
    """Where that table can't speak for itself: its sheet, columns and verdict words."""
    labels: TableOptions = Field(default_factory=TableOptions)
    """Where that table can't speak for itself: its sheet, columns and verdict words."""
    gradings: TableOptions = Field(default_factory=TableOptions)
    """Where that table can't speak for itself: its sheet, columns and verdict words."""
