"""What judges were asked, what they said, and what it cost."""

import pandas as pd
from pandera.typing import Series

from stamp_dagster.core.attempts import STILL_OWED
from stamp_dagster.core.causes import fixed_causes
from stamp_dagster.core.study import Study
from stamp_dagster.core.tables import Schema, shown, shown_if_public
from stamp_dagster.studies.volume.tables import Gradings, criterion_id


class Attempts(Gradings):
    """One row for each time that a judge was asked about a draw, or was meant to be."""

    variant: Series[str] = shown(description="Empty for the answer as it stands")
    attempt: Series[pd.Int64Dtype] = shown(ge=0, description="1 for the retry of an unusable result")
    seen_whole: Series[bool] = shown(description="The reply shows that nothing was cut")
    altered: Series[bool] = shown(description="A guardrail or plugin changed the prompt on the way")
    ask_again: Series[bool] = shown()
    reason: Series[str] = shown_if_public()
    model: Series[str] = shown(description="The model that really answered")
    provider: Series[str] = shown()
    output_sha256: Series[str] = shown()
    reply_sha256: Series[str] = shown()
    call_key: Series[str] = shown_if_public(description="Finds the raw reply in the journal")
    cost_usd: Series[float] = shown(ge=0)
    stopped: Series[str] = shown(nullable=True, description="Why this call is still owed")

    class Config:
        unique = ["draw_id", "criterion_id", "judge", "swapped", "variant", "repeat", "attempt"]  # noqa: RUF012

    @classmethod
    def holds_calls(cls) -> bool:
        return True

    @classmethod
    def for_anyone(cls, rows: pd.DataFrame, study: Study) -> pd.DataFrame:
        """A held-back line's verdicts stay, since Holm's correction of the other lines depends on them."""
        variants = study.hidden_variants()
        held_back = rows["variant"].isin(variants)
        return rows.assign(
            variant=rows["variant"].replace(variants),
            reason=rows["reason"].mask(held_back, ""),
            call_key=rows["call_key"].mask(held_back, ""),
            stopped=rows["stopped"].mask(rows["stopped"].notna(), STILL_OWED),  # It may quote a provider's error.
        )

    @classmethod
    def for_held_out(cls, rows: pd.DataFrame, study: Study) -> pd.DataFrame:
        """A user's file can hold any text as a cause or a model."""
        rows = super().for_held_out(rows, study)
        recorded = ~rows["judge"].isin(study.called)
        return rows.assign(cause=fixed_causes(rows["cause"]), model=rows["model"].mask(recorded, ""))

    @classmethod
    def is_made_from(cls, column: str, parent: type[Schema], source: str) -> bool:
        return source == column if parent is Gradings else super().is_made_from(column, parent, source)


class Fit(Schema):
    """One row per draw that a live judge may see, for each criterion and each of that judge's checkpoints."""

    draw_id: Series[str] = shown()
    criterion_id: Series[str] = criterion_id()
    judge: Series[str] = shown()
    way: Series[str] = shown(description="The checkpoint and settings")
    chosen: Series[bool] = shown()
    tokens: Series[pd.Int64Dtype] = shown_if_public(ge=0, nullable=True)
    exact: Series[bool] = shown()
    cut_by_us: Series[bool] = shown()
    cut_by_model: Series[bool] = shown()
    needless: Series[bool] = shown(description="We cut it, though the model could have read it whole")

    class Config:
        unique = ["draw_id", "criterion_id", "judge", "way"]  # noqa: RUF012

    @classmethod
    def text_columns(cls) -> tuple[str, ...]:
        return ("way",)


class Spend(Schema):
    """One row per judge and stage, in billionths of a dollar."""

    judge: Series[str] = shown()
    stage: Series[str] = shown()
    calls: Series[pd.Int64Dtype] = shown(ge=0)
    spent_nano: Series[pd.Int64Dtype] = shown()
    unconfirmed_calls: Series[pd.Int64Dtype] = shown(description="Counted at their worst case")
    unconfirmed_nano: Series[pd.Int64Dtype] = shown()

    @classmethod
    def is_made_from(cls, column: str, parent: type[Schema], source: str) -> bool:
        return source == {"judge": "judge", "stage": None, "calls": "call_key"}.get(column, "cost_usd")
