"""Reads a cell as a value on a scale, by the scale's words and by the user's own words and thresholds."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from stamp_dagster.core.errors import InputError, Problems, quote, suggest
from stamp_dagster.core.scale import Scale
from stamp_dagster.core.table_options import TableOptions
from stamp_dagster.core.words import BLANK, OFF_SCALE, UNSURE, fold, squash
from stamp_dagster.formats.cells import NO_NUMBER, is_number, is_yes_or_no, number
from stamp_dagster.scales.pass_fail import PASS_FAIL

HOW_TO_MAP = "--pass-word, --fail-word and --unusable-word, or a threshold such as --pass-if 'NAME>=0.5'"
_OR_A_SCALE = " To keep them as scores, name their scale: with --scale score, or under [criteria] in a plan."
_OFF_SCALE = "\0"
"""Read from a judge's cell that is off its scale. No value can be this."""


class VerdictWords:
    """For the judge or labeller ``name``, who may have a threshold of their own. Only a label can be UNSURE."""

    def __init__(
        self,
        options: TableOptions,
        name: str = "",
        *,
        labels: bool = False,
        how_to_map: str = HOW_TO_MAP,
        scale: Scale = PASS_FAIL,
    ) -> None:
        self.scale = scale
        self._labels = labels
        self._threshold = options.threshold(name) if scale.takes_thresholds else None
        self._how_to_map = how_to_map
        own: dict[str, str | None] = {}
        for meaning, typed in (*scale.own_words(options).items(), (None, options.unusable_words)):
            for word in typed:
                if own.setdefault(_plain(word), meaning) != meaning:
                    raise InputError(f"The verdict word {quote(word)} is given two meanings. Keep one.")
        words = (scale.for_labels(PASS_FAIL.values) if labels else scale).words
        usual = {_plain(word): value for word, value in words.items()}
        self.meanings = {"": None, **usual, "unsure": UNSURE if labels else None, **own}
        """None is no verdict."""
        self.unusable = set(map(self.spelling, options.unusable_words))

    def spelling(self, text: str) -> str:
        """The word under which a cell is looked up in ``meanings``. A chat model writes ``**PASS**``."""
        word = _plain(text)
        return word if word in self.meanings else word.strip("*_`\"'. ") or word

    def read(self, text: str) -> str | None:
        """Raises ``ValueError`` for a cell that nothing covers. What it reads of a judge goes to ``grading``."""
        word = self.spelling(text)
        numeric = is_number(fold(text))
        unusable = word in self.meanings and self.meanings[word] is None
        if numeric and not unusable and (value := self.scale.read_number(number(text), self._threshold)):
            return value
        if word in self.meanings and (word or not text):
            return self.meanings[word]
        if self._threshold and word in NO_NUMBER:
            return None
        values = self.scale.wording
        if not self.scale.takes_thresholds:  # There is nothing that the user could map it to.
            if self._labels:
                raise ValueError(f"{quote(text)} is off the scale: it is not {values}. Correct it or leave it blank.")
            return _OFF_SCALE
        how = self._how_to_map
        if is_yes_or_no(text):
            raise ValueError(f"nothing says whether {quote(text)} means {values}. Say which with {how}.")
        if numeric:
            raise ValueError(f"it holds scores, and nothing says which of them pass. Say so with {how}.{_OR_A_SCALE}")
        raise ValueError(f"{quote(text)} is not {values}. Correct it, leave it blank, or map it with {how}.")


def grading(read: str | None) -> dict[str, str | None]:
    """What was read of a judge's cell, as a row's verdict or its cause."""
    return {"cause": OFF_SCALE} if read == _OFF_SCALE else {"verdict": read}


def gradings(read: "pd.Series[Any]", causes: "pd.Series[Any] | str" = BLANK) -> dict[str, "pd.Series[Any]"]:
    """The same for a column. ``causes`` are for the cells that are blank."""
    is_off = read == _OFF_SCALE
    causes = pd.Series(causes, read.index, dtype=object).where(read.isna()).mask(is_off, OFF_SCALE)
    return {"verdict": read.where(~is_off, None), "cause": causes.astype("str")}


def column_words(options: TableOptions, name: str, *, labels: bool, scale: Scale) -> VerdictWords:
    """Where judges and people share options. A threshold that names nobody is for the judges: people seldom score."""
    if not labels:
        return VerdictWords(options, name, scale=scale)
    how = f"{HOW_TO_MAP}, where NAME says whose labels it is for" if options.threshold("") else HOW_TO_MAP
    return VerdictWords(options.named_thresholds_only(), name, labels=True, how_to_map=how, scale=scale)


def _plain(text: str) -> str:
    """A column with a gap in it is often saved as 1.0 and 0.0."""
    word = fold(text)
    return f"{number(word):.17g}" if is_number(word) else word


def refuse_idle_thresholds(where: str, options: TableOptions, names: Collection[str], problems: Problems) -> None:
    """A threshold for a misspelt name would leave its judge under the general one."""
    known = set(map(squash, names))
    for threshold in options.thresholds:
        if threshold.name and squash(threshold.name) not in known:
            remedy = suggest(threshold.name, names) or " Correct the name."
            problems.add(where, f"a threshold names {quote(threshold.name)}, which gave no verdict.{remedy}")
