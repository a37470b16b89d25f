"""The tables that come from a volume's own files."""

from typing import Any

import pandas as pd
import pandera.pandas as pa
from pandera.typing import Series

from stamp_dagster.core.tables import Schema, shown, shown_if_public
from stamp_dagster.core.words import FAIL, PASS, UNSURE


class PlanRow(Schema):
    """One row: the plan as it was read, with the roster and the hashes of the source files."""

    volume: Series[str]
    study: Series[str] = pa.Field(description="The plan, roster and source hashes, as JSON")


class Draws(Schema):
    """One row per answer. The user's other columns are kept, as text."""

    draw_id: Series[str] = shown(unique=True)
    item_id: Series[str] = shown(description="Draws of one item are resampled together")
    held_out: Series[bool] = shown(description="True for every draw of an item with a held-out draw")
    question: Series[str] = shown_if_public()
    messages: Series[str] = shown_if_public(description="The conversation, as a JSON list, or empty")
    context: Series[str] = shown_if_public()
    answer: Series[str] = shown_if_public()
    criterion: Series[str] = shown_if_public()
    model: Series[str] = shown()
    category: Series[str] = shown_if_public()
    answer_b: Series[str] = shown_if_public(default="", description="The second answer of a pair")
    model_b: Series[str] = shown(default="")
    length: Series[pd.Int64Dtype] = shown(default=None, ge=0, nullable=True, description="Of the answer, in characters")
    length_b: Series[pd.Int64Dtype] = shown(default=None, ge=0, nullable=True)

    @classmethod
    def text_columns(cls) -> tuple[str, ...]:
        return ("question", "messages", "context", "answer", "answer_b", "criterion")


def criterion_id() -> Any:
    return shown(default="", description="Empty where the plan names no criterion")


class Labels(Schema):
    """One row per draw, criterion and labeller."""

    draw_id: Series[str] = shown()
    criterion_id: Series[str] = criterion_id()
    labeller: Series[str] = shown()
    verdict: Series[str] = shown(description="A value on the criterion's scale, or UNSURE")
    at: Series[str] = shown_if_public(nullable=True, description="When it was made, in ISO 8601")
    selection_probability: Series[float] = shown(gt=0, le=1, nullable=True)

    class Config:
        unique = ["draw_id", "criterion_id", "labeller"]  # noqa: RUF012

    @pa.dataframe_check
    @classmethod
    def is_pass_or_fail_unless_a_criterion_says(cls, table: pd.DataFrame) -> "pd.Series[bool]":
        return (table["criterion_id"] != "") | table["verdict"].isin([PASS, FAIL, UNSURE])


class Gradings(Schema):
    """One row per draw, criterion, judge, order and repeat. Repeat 0 is the scored grading."""

    draw_id: Series[str] = shown()
    criterion_id: Series[str] = criterion_id()
    judge: Series[str] = shown()
    swapped: Series[bool] = shown(default=False, description="A pair's answer_b was shown first")
    repeat: Series[pd.Int64Dtype] = shown(ge=0)
    verdict: Series[str] = shown(nullable=True, description="A value on the criterion's scale. Null: unusable")
    cause: Series[str] = shown(nullable=True, description="Why there is no verdict")
    probability: Series[float] = shown(ge=0, le=1, nullable=True, description="Of FAIL")
    truncated: Series[bool] = shown(description="The judge saw only part of the draw")

    class Config:
        unique = ["draw_id", "criterion_id", "judge", "swapped", "repeat"]  # noqa: RUF012

    @pa.dataframe_check
    @classmethod
    def is_pass_or_fail_unless_a_criterion_says(cls, table: pd.DataFrame) -> "pd.Series[bool]":
        return (table["criterion_id"] != "") | table["verdict"].isna() | table["verdict"].isin([PASS, FAIL])

    @pa.dataframe_check
    @classmethod
    def has_a_verdict_or_a_cause(cls, table: pd.DataFrame) -> "pd.Series[bool]":
        return table["verdict"].isna() != table["cause"].isna()
