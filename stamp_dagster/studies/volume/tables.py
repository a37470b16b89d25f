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

    draw_id: Series[str] = shown(unique=True, description="Unique, and always text: 007 is not 7")
    item_id: Series[str] = shown(
        description="Draws of one item are resampled together. Without it, draws with one question share an item"
    )
    held_out: Series[bool] = shown(
        description="True keeps the text of the whole item from readers and from most services. Blank is public"
    )
    question: Series[str] = shown_if_public(description="What was asked")
    messages: Series[str] = shown_if_public(
        description="The turns before the answer, as a JSON list, with any tool calls"
    )
    context: Series[str] = shown_if_public(
        description="What the answer should rest on, such as sources or a reference answer"
    )
    answer: Series[str] = shown_if_public(description="The text that is graded")
    criterion: Series[str] = shown_if_public(description="What a passing answer does, for this draw")
    model: Series[str] = shown(description="The model that answered")
    category: Series[str] = shown_if_public(description="Your own grouping of items")
    answer_b: Series[str] = shown_if_public(default="", description="The second answer of a pair")
    model_b: Series[str] = shown(default="", description="The model that gave the second answer")
    length: Series[pd.Int64Dtype] = shown(
        default=None,
        ge=0,
        nullable=True,
        description="Of the answer, in characters. Give it only where there is no text",
    )
    length_b: Series[pd.Int64Dtype] = shown(
        default=None, ge=0, nullable=True, description="The same, of the second answer"
    )

    @classmethod
    def text_columns(cls) -> tuple[str, ...]:
        return ("question", "messages", "context", "answer", "answer_b", "criterion")


def criterion_id() -> Any:
    return shown(default="", description="Which of the plan's criteria. It is needed where there are several")


class Labels(Schema):
    """One row per draw, criterion and labeller."""

    draw_id: Series[str] = shown(description="The draw that was labelled")
    criterion_id: Series[str] = criterion_id()
    labeller: Series[str] = shown(description="Who labelled it")
    verdict: Series[str] = shown(description="PASS, FAIL or a value on the criterion's scale; or UNSURE")
    at: Series[str] = shown_if_public(nullable=True, description="When it was made. UTC, unless it gives an offset")
    selection_probability: Series[float] = shown(
        gt=0,
        le=1,
        nullable=True,
        description="The draw's chance of being chosen for labelling. All of a labeller's rows have one, or none",
    )

    class Config:
        unique = ["draw_id", "criterion_id", "labeller"]  # noqa: RUF012

    @pa.dataframe_check
    @classmethod
    def is_pass_or_fail_unless_a_criterion_says(cls, table: pd.DataFrame) -> "pd.Series[bool]":
        return (table["criterion_id"] != "") | table["verdict"].isin([PASS, FAIL, UNSURE])


class Gradings(Schema):
    """One row per draw, criterion, judge, order and repeat. Repeat 0 is the scored grading."""

    draw_id: Series[str] = shown(description="The draw that was graded")
    criterion_id: Series[str] = criterion_id()
    judge: Series[str] = shown(description="The judge that graded it")
    swapped: Series[bool] = shown(default=False, description="A pair's answer_b was shown first")
    repeat: Series[pd.Int64Dtype] = shown(ge=0, description="From 0, which is the scored grading")
    verdict: Series[str] = shown(
        nullable=True, description="PASS, FAIL or a value on the criterion's scale. Blank is unusable"
    )
    cause: Series[str] = shown(nullable=True, description="Why there is no verdict")
    probability: Series[float] = shown(ge=0, le=1, nullable=True, description="The judge's probability of FAIL")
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
