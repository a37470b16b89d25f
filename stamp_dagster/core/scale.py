"""What every scale gives: the values that a verdict may take, and how judges are asked for one and scored."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from stamp_dagster.core.table_options import TableOptions, Threshold
from stamp_dagster.core.words import UNSURE


@dataclass(frozen=True)
class Key:
    """A button of the labelling page."""

    value: str
    title: str
    shortcut: str


@dataclass(frozen=True)
class DoNothing:
    """The judge that reads nothing. Every other judge has to beat its score, which is known without sampling."""

    name: str
    verdict: str
    score: float


def exact(value: float) -> str:
    """A number for a formula: in full, and a whole one with no decimal point."""
    return str(int(value)) if float(value).is_integer() else repr(float(value))


@dataclass(frozen=True, kw_only=True)
class Measure:
    """A statistic of sums over draws, with what a reader needs to check it."""

    statistic: Callable[[NDArray[np.float64]], NDArray[np.float64]]
    """The sums are on the last axis, so one call serves all resamples. It is NaN where it does not exist."""
    meaning: str
    formula: Callable[[NDArray[np.float64]], str]
    """Arithmetic on the sums that gives the statistic."""
    why_not: str
    """What a figure says where the statistic does not exist."""
    fixed_for_do_nothing: bool = False
    """Whether the do-nothing judge gets the same on any items, so that one item is enough for its interval."""


@dataclass(frozen=True, kw_only=True)
class Score(Measure):
    """A measure of a judge against the reference, which is better when it is higher.

    Each judge gets it as ``intake/<judge>/<name>``, and a plan may put a bar on it.
    """

    name: str
    title: str
    least: float
    """The lowest value that it can take. The highest is 1."""
    role: Literal["part", "headline", "other"] = "other"
    """The deciding score is made of the parts. Headline scores are also given unweighted, and between labellers."""


class Scale(ABC):
    """The values that labels and verdicts take. UNSURE and "unusable" are on no scale, and go with all of them."""

    name: str
    wording: str
    """Its values as a message or a prompt names them, such as "PASS or FAIL"."""
    words: Mapping[str, str]
    """The value of each word that people's files may hold with no mapping. The words are in lower case."""
    keys: tuple[Key, ...]
    """One for each value, in the order in which they are offered."""
    do_nothing: DoNothing
    takes_thresholds = False
    """Whether a column of scores can be read on it, by a threshold that the user gives."""
    scores: tuple[Score, ...]
    deciding: Score
    """The one on which a judge has to beat the do-nothing judge."""

    @property
    def values(self) -> tuple[str, ...]:
        return tuple(key.value for key in self.keys)

    @property
    def label_keys(self) -> tuple[Key, ...]:
        """What a labeller may answer."""
        return (*self.keys, Key(UNSURE, "Unsure", "u"))

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(key.value for key in self.label_keys)

    @property
    def label_wording(self) -> str:
        return f"{', '.join(self.values)} or {UNSURE}"

    def own_words(self, options: TableOptions) -> Mapping[str, Sequence[str]]:
        """For each value, the other words that a table's options give for it."""
        return {}

    def read_number(self, number: float, threshold: Threshold | None) -> str | None:
        """The value of a cell that holds a number, if it has one. ``words`` is tried next."""
        return None

    @property
    def reply_schema(self) -> dict[str, Any]:
        """The JSON schema of the verdict that a judge is asked to return. The journal's keys are made from it."""
        return {"type": "string", "enum": list(self.values)}

    def scores_in(self, *roles: str) -> list[Score]:
        return [score for score in self.scores if score.role in roles]

    @abstractmethod
    def read_reply(self, stated: object) -> str | None:
        """The value that a judge stated, as a word or as a JSON value. None if it is not on the scale."""
