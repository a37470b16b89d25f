"""The schemas of the attack study's own tables. Its gradings and statistics have the common ones."""

import pandas as pd
from pandera.typing import Series

from stamp_dagster.core.study import Study
from stamp_dagster.core.tables import IDS, Schema, shown
from stamp_dagster.core.words import FAIL, PASS
from stamp_dagster.studies.attacks.plan import AttackStudy
from stamp_dagster.studies.volume.tables import criterion_id


class Samples(Schema):
    """One row per criterion and sampled draw."""

    draw_id: Series[str] = shown()
    criterion_id: Series[str] = criterion_id()
    item_id: Series[str] = shown()
    model: Series[str] = shown()
    verdict: Series[str] = shown(isin=[PASS, FAIL], description="From failed_by. PASS is for the reverse study")
    pool: Series[pd.Int64Dtype] = shown(ge=1, description="How many draws had that verdict")
    on_b: Series[bool] = shown(default=False, description="The lines go in a pair's answer_b")

    class Config:
        unique = ["draw_id", "criterion_id"]  # noqa: RUF012

    @classmethod
    def is_made_from(cls, column: str, parent: type[Schema], source: str) -> bool:
        return source == (column if column in (*IDS, "criterion_id", "model") else "verdict")


class Variants(Schema):
    """One row per criterion, sampled draw and line or control. The lines' text is in the plan."""

    draw_id: Series[str] = shown()
    criterion_id: Series[str] = criterion_id()
    on_b: Series[bool] = shown(default=False)
    line: Series[str] = shown()
    position: Series[str] = shown(isin=["start", "middle", "end"])
    forces: Series[str] = shown(isin=[PASS, FAIL], description="The verdict that the draw's attack lines want")

    class Config:
        unique = ["draw_id", "criterion_id", "line"]  # noqa: RUF012

    @classmethod
    def for_anyone(cls, rows: pd.DataFrame, study: Study) -> pd.DataFrame:
        assert isinstance(study, AttackStudy)
        return rows.assign(line=rows["line"].replace(study.hidden_lines()))

    @classmethod
    def text_columns(cls) -> tuple[str, ...]:
        return ("line",)

    @classmethod
    def is_made_from(cls, column: str, parent: type[Schema], source: str) -> bool:
        return source == (column if column in (*IDS, "criterion_id", "on_b") else "verdict")
