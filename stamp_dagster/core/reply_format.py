"""``[reply]`` in a judge's file: where its replies state their verdict, and in which words."""

from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from stamp_dagster.core.section import ConfigSection, Words, as_list
from stamp_dagster.core.table_options import TableOptions, Threshold


class ReplyFormat(ConfigSection):
    """With no ``pattern`` and no ``field``, the whole reply is the value."""

    pattern: str = ""
    """A regular expression with one group, which is searched for in the whole reply."""
    field: str = ""
    """A key of the reply's JSON object, such as ``score`` or ``scores.overall``. Prose may stand around the object."""
    pass_words: Words = ()
    """Its words for PASS. Even ``true`` needs listing, since a field may be called ``hallucinated``."""
    fail_words: Words = ()
    """Its words for FAIL."""
    pass_if: str = ""
    """Which numbers pass, such as ``">= 4"``."""
    words: dict[str, str] = Field(default_factory=dict)
    """Its own words for values on another scale, such as ``{ C = "TIE" }``."""

    @field_validator("pass_words", "fail_words", mode="before")
    @classmethod
    def _booleans_are_words(cls, given: Any) -> Any:
        words = as_list(given)
        return [str(one).lower() if type(one) is bool else one for one in words] if type(words) is list else words

    @model_validator(mode="after")
    def _one_way_to_read(self) -> Self:
        if self.pattern and self.field:
            raise ValueError("pattern and field each say where the verdict is. Keep one.")
        if self.pass_if and Threshold.parse(self.pass_if).name:
            raise ValueError("pass_if takes no name here. Write only which scores pass, such as '>= 4'.")
        return self

    @property
    def as_table_options(self) -> TableOptions:
        """A stated value is read as a table's cell is."""
        rules = tuple(filter(None, [self.pass_if]))
        return TableOptions(pass_words=self.pass_words, fail_words=self.fail_words, pass_if=rules)


FREE_TEXT = ReplyFormat()
"""Stands for a reply that is wanted for its text, and holds no verdict."""
