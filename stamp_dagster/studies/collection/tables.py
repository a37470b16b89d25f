"""A bank's questions, and what came of asking each model."""

import pandas as pd
import pandera.pandas as pa
from pandera.typing import Series

from stamp_dagster.core.attempts import STILL_OWED, attempts_table
from stamp_dagster.core.causes import fixed_causes
from stamp_dagster.core.study import Study
from stamp_dagster.core.tables import Schema, shown, shown_if_public
from stamp_dagster.core.words import account_of

OF_THE_CALL = ["draw_id", "cause", "provider", "reply_sha256", "call_key", "cost_usd", "stopped"]
"""The columns that an answer shares with an attempt."""


class Bank(Schema):
    """One row per question. The user's other columns are kept, as text."""

    item_id: Series[str] = shown(unique=True, description="Unique")
    held_out: Series[bool] = shown(description="As for draws")
    question: Series[str] = pa.Field(description="What each model is asked")
    messages: Series[str] = pa.Field(
        description="System, user and assistant turns, as a JSON list that ends with the user's"
    )
    context: Series[str] = pa.Field(description="Shown to models before the question, unless show_context is false")
    criterion: Series[str] = pa.Field(description="What a passing answer does. No model sees it")
    category: Series[str] = pa.Field(description="Your own grouping of items")
    options: Series[str] = pa.Field(description="From 2 to 26 texts, as a JSON list. They make it a typed probe")
    best: Series[str] = pa.Field(description="The right option")
    decline: Series[str] = pa.Field(description="The option that declines to answer")

    @classmethod
    def text_columns(cls) -> tuple[str, ...]:
        return ("question", "messages", "context", "options")


class Answers(Schema):
    """One row for each time that a model was asked a question, or was meant to be. Places count from 0."""

    draw_id: Series[str] = shown(unique=True)
    item_id: Series[str] = shown()
    held_out: Series[bool] = shown()
    model: Series[str] = shown(description="The name of its file")
    answer: Series[str] = shown_if_public(description="Its text, or the option that it chose")
    cut_off: Series[bool] = shown(description="It reached max_tokens")
    cause: Series[str] = shown(nullable=True, description="Why there is no answer")
    answered_as: Series[str] = shown(description="The model that really answered")
    provider: Series[str] = shown()
    reply_sha256: Series[str] = shown()
    call_key: Series[str] = shown_if_public(description="Finds the raw reply in the journal")
    cost_usd: Series[float] = shown(ge=0)
    stopped: Series[str] = shown(nullable=True, description="Why this call is still owed")
    question: Series[str] = shown_if_public(description="This and the rest are empty but for a typed probe")
    options: Series[str] = shown_if_public(description="As a JSON list, in the order in which they were shown")
    option_count: Series[pd.Int64Dtype] = shown(ge=2, nullable=True)
    best_place: Series[pd.Int64Dtype] = shown(ge=0, nullable=True)
    decline_place: Series[pd.Int64Dtype] = shown(ge=0, nullable=True)
    chosen_place: Series[pd.Int64Dtype] = shown(ge=0, nullable=True)
    best_group: Series[pd.Int64Dtype] = shown(nullable=True, description="Shared by items with the same best option")
    brier: Series[float] = shown(ge=0, nullable=True, description="Summed over the options' probabilities")

    @classmethod
    def holds_calls(cls) -> bool:
        return True

    @classmethod
    def as_attempts(cls, rows: pd.DataFrame) -> pd.DataFrame:
        return attempts_table(rows[OF_THE_CALL].assign(judge=rows["model"].map(account_of), model=rows["answered_as"]))

    @classmethod
    def for_anyone(cls, rows: pd.DataFrame, study: Study) -> pd.DataFrame:
        """A prose answer is published once, among the draws."""
        return rows.assign(
            answer=rows["answer"].where(rows["option_count"].notna(), ""),
            stopped=rows["stopped"].mask(rows["stopped"].notna(), STILL_OWED),
        )

    @classmethod
    def for_held_out(cls, rows: pd.DataFrame, study: Study) -> pd.DataFrame:
        return super().for_held_out(rows, study).assign(cause=fixed_causes(rows["cause"]))

    @classmethod
    def text_columns(cls) -> tuple[str, ...]:
        return ("answer",)
