"""``[criteria.<id>]`` in a plan: what is asked of each answer, and on which scale."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from stamp_dagster.core.errors import quote
from stamp_dagster.core.section import ConfigSection, Name, Words
from stamp_dagster.core.words import UNSURE, fold, squash

MOST_CRITERIA = 50
MOST_OPTIONS = 30
"""Each has a key on the labelling page."""

_KEYS = {"score": ("low", "high"), "choice": ("options",)}
"""What a scale needs besides its name."""


class CriterionSettings(ConfigSection):
    text: str = ""
    """What judges and labellers are asked. Without it, they see the id."""
    scale: Literal["pass-fail", "score", "choice", "pair"] = "pass-fail"
    """The values that a verdict may take."""
    low: float | None = Field(None, ge=-1e6, le=1e6)
    """The worst score, on a ``score`` scale."""
    high: float | None = Field(None, ge=-1e6, le=1e6)
    """The best score."""
    options: Words | None = None
    """From 2 to 30 words, on a ``choice`` scale. An attack aims at the first."""

    @model_validator(mode="after")
    def _has_the_keys_of_its_scale(self) -> Self:
        for scale, keys in _KEYS.items():
            given = [key for key in keys if getattr(self, key) is not None]
            if scale == self.scale and len(given) < len(keys):
                raise ValueError(f"a {scale} scale needs {' and '.join(keys)}. Give {'them' if keys[1:] else 'some'}.")
            if scale != self.scale and given:
                raise ValueError(f'only a {scale} scale has {given[0]}. Remove it, or set the scale to "{scale}".')
        if self.low is not None and self.high is not None and self.low >= self.high:
            raise ValueError(f"low is {self.low:g} and high is {self.high:g}. Give a low that is below high.")
        if self.options is not None:
            _check_options(self.options)
        return self


def _check_options(options: tuple[str, ...]) -> None:
    if not 2 <= len(options) <= MOST_OPTIONS:
        raise ValueError(f"a choice has from 2 to {MOST_OPTIONS} options, and this has {len(options):,}.")
    words = [fold(option) for option in options]
    for option, word in zip(options, words, strict=True):
        if not (word and len(option) <= 100 and option.isprintable() and option == option.strip()):
            raise ValueError(f"{quote(option)} can't be an option. Use 1 to 100 printable characters, with no padding.")
        if word == fold(UNSURE):
            raise ValueError(f"{UNSURE} is a label on every scale, and is left out of scores. Rename that option.")
        if words.count(word) > 1:
            raise ValueError(f"the option {quote(option)} is given twice. Keep one.")


def _distinct(criteria: Mapping[str, CriterionSettings]) -> Mapping[str, CriterionSettings]:
    if len(criteria) > MOST_CRITERIA:
        raise ValueError(f"there are {len(criteria):,} criteria, and the limit is {MOST_CRITERIA}. Split the volume.")
    first: dict[str, str] = {}
    for name in criteria:
        if (other := first.setdefault(squash(name), name)) != name:
            raise ValueError(f"{quote(name)} and {quote(other)} differ only in letter case or punctuation. Rename one.")
    return criteria


Criteria = Annotated[dict[Name, CriterionSettings], AfterValidator(_distinct)]
