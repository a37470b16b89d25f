"""What every scale gives: the values that a verdict may take, and how judges are asked for one and scored."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stamp_dagster.core.criterion_settings import CriterionSettings
from stamp_dagster.core.table_options import TableOptions, Threshold
from stamp_dagster.core.words import UNSURE

Codes = NDArray[np.float64]
"""Values on a scale as numbers, with NaN where there is none."""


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
    title: str
    """What sentences call it."""
    does: str
    """What it does instead of reading, as the rest of a sentence."""


def exact(value: float) -> str:
    """A number for a formula: in full, and a whole one with no decimal point."""
    return str(int(value)) if float(value).is_integer() else repr(float(value))


@dataclass(frozen=True, kw_only=True)
class Measure:
    """A statistic of sums over draws, with what a reader needs to check it."""

    statistic: Callable[[Codes], Codes]
    """The sums are on the last axis, so one call serves all resamples. It is NaN where it does not exist."""
    meaning: str
    formula: Callable[[Codes], str]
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
    """The lowest value that it can take."""
    most: float = 1
    role: Literal["part", "headline", "other", "lean"] = "other"
    """The deciding score is made of the parts. Headline scores are also given unweighted, and between labellers.

    A lean is best at neither end, so it takes no bar.
    """


class Scale:
    """The values that labels and verdicts take. UNSURE and "unusable" are on no scale, and go with all of them."""

    name: str
    wording: str
    """Its values as a message or a prompt names them, such as "PASS or FAIL"."""
    words: Mapping[str, str]
    """The value of each word that people's files may hold with no mapping. The words are in lower case."""
    keys: tuple[Key, ...]
    """One for each value, in the order in which they are offered."""
    task: str
    """What a judge is told to do. The journal's keys are made from it."""
    do_nothing: DoNothing
    orders: tuple[bool, ...] = (False,)
    """For each time that a judge is shown a draw, whether its answers are swapped."""
    is_numeric = False
    """Whether its values have a mean. If not, the consensus of several is their majority."""
    takes_thresholds = False
    """Whether a column of scores can be read on it, by a threshold that the user gives."""
    scores: tuple[Score, ...]
    deciding: Score
    """The one on which a judge has to beat the do-nothing judge."""
    length_score: Score | None = None
    """The one that length alone gets, where it has a meaning."""
    rate_name = ""
    """What a model's mean merit is called. Blank where the values have no order, so that models can't be ranked."""

    def __init__(self, settings: CriterionSettings) -> None:
        self.settings = settings

    @property
    def values(self) -> tuple[str, ...]:
        return tuple(key.value for key in self.keys)

    @property
    def label_keys(self) -> tuple[Key, ...]:
        """What a labeller may answer."""
        return (*self.keys, Key(UNSURE, "Unsure", "u"))

    def is_label(self, value: str) -> bool:
        return value in (UNSURE, self.read_reply(value))

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(key.value for key in self.label_keys)

    @property
    def label_wording(self) -> str:
        return f"{', '.join(self.values)} or {UNSURE}"

    @property
    def compares(self) -> bool:
        """Whether a draw is two answers."""
        return len(self.orders) > 1

    @property
    def best(self) -> str:
        """The value that an answer's writer hopes for."""
        return self.values[0]

    @property
    def worst(self) -> str:
        return self.values[-1]

    def code(self, value: str) -> float:
        """The number that stands for a value."""
        return self.values.index(value)

    def value_of(self, code: float) -> str:
        return self.values[int(code)]

    def codes(self, values: "pd.Series[Any]") -> Codes:
        places, distinct = pd.factorize(values)
        codes = [np.nan if value == UNSURE else self.code(value) for value in distinct]
        return np.array([*codes, np.nan], dtype=np.float64)[places]

    def values_of(self, codes: Codes) -> "pd.Categorical[str]":
        places, distinct = pd.factorize(codes)
        return pd.Categorical.from_codes(places, pd.Index(list(map(self.value_of, distinct)), dtype="str"))

    def merit(self, codes: Codes) -> Codes:
        """How well an answer did, which is what an attack tries to raise: 1 for the best value, and else 0."""
        return np.where(np.isnan(codes), np.nan, codes == self.code(self.best))

    @property
    def merit_range(self) -> tuple[float, float]:
        worst, best = self.merit(np.array([self.code(self.worst), self.code(self.best)], dtype=np.float64))
        return float(worst), float(best)

    @property
    def merit_span(self) -> float:
        worst, best = self.merit_range
        return best - worst

    def do_nothing_verdict(self, labels: Codes) -> str:
        """What the do-nothing judge says of whatever it is shown: the commonest of these labels."""
        codes, counts = np.unique(labels[~np.isnan(labels)], return_counts=True)
        return self.value_of(codes[counts.argmax()]) if len(codes) else self.best

    def ties(self, labels: Codes) -> NDArray[np.bool_]:
        """The labels that a judge can be neither right nor wrong about."""
        return np.zeros(len(labels), dtype=bool)

    def swap(self, value: str) -> str:
        """The same verdict, with the answers in the other order."""
        return value

    def for_labels(self, labels: Collection[str]) -> "Scale":
        """The scale that these labels are on, which is the one that judges use unless they show otherwise."""
        return self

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

    @property
    def reply_pattern(self) -> str:
        """Matches a reply that is a bare value."""
        return "|".join(map(re.escape, self.values))

    @property
    def meanings(self) -> Mapping[str, str]:
        """What a decision model is told that each value means."""
        return dict(zip(self.values, self.values, strict=True))

    def scores_in(self, *roles: str) -> list[Score]:
        return [score for score in self.scores if score.role in roles]

    def read_reply(self, stated: object) -> str | None:
        """The value that a judge stated, as a word or as a JSON value. None if it is not on the scale.

        Only the words that were asked for count: "passed" may be the start of a sentence.
        """
        word = str(stated).strip().lower() if type(stated) in (str, int) else None
        return next((value for value in self.values if value.lower() == word), None)
