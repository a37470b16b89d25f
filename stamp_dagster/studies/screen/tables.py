"""The schema of the screen's table."""

import pandas as pd
import pandera.pandas as pa
from pandera.typing import Series

from stamp_dagster.core.tables import Schema, shown, shown_if_public
from stamp_dagster.studies.screen.flags import FlagKind


class ScreenFlags(Schema):
    """One row per flag, and one with no kind for each screened draw that has none. It holds no text."""

    draw_id: Series[str] = shown()
    kind: Series[str] = shown(isin=[kind.value for kind in FlagKind], nullable=True, description="Null: nothing found")
    start: Series[pd.Int64Dtype] = shown_if_public(
        ge=0, nullable=True, description="In characters of the answer, from 0"
    )
    end: Series[pd.Int64Dtype] = shown_if_public(nullable=True, description="Just past the span's last character")

    @classmethod
    def published_schema(cls) -> pa.DataFrameSchema:
        schema = super().published_schema()
        schema.checks = []  # A held-out flag has a kind but no span.
        return schema

    @pa.dataframe_check
    @classmethod
    def has_a_span_if_it_has_a_kind(cls, table: pd.DataFrame) -> "pd.Series[bool]":
        return table["kind"].notna() == (table["start"] < table["end"]).fillna(False).astype(bool)
