"""``[split]`` in a plan. A judge is improved on dev items, and test items stay unseen until the seal."""

from collections.abc import Mapping
from typing import Any, Final, Literal, Self

import pandas as pd
from pydantic import Field, model_validator

from stamp_dagster.core.frozen import FrozenModel
from stamp_dagster.core.section import ConfigSection

DEV: Final = "dev"
TEST: Final = "test"
Side = Literal["dev", "test"]
COLUMN = "split"
"""Of the stored draws, in a volume that has a split."""


class Split(ConfigSection):
    dev: float | None = Field(None, gt=0, lt=1)
    """The share of items that are dev items."""
    column: str = ""
    """A column of the draws that says ``dev`` or ``test``. One cell is enough for an item."""

    @model_validator(mode="after")
    def _one_way_to_split(self) -> Self:
        if bool(self.dev) == bool(self.column):
            raise ValueError('give either a share, such as dev = 0.4, or a column, such as column = "split".')
        return self


class SplitInUse(FrozenModel):
    """The side that a volume's figures rest on, and the size of both."""

    side: Side
    dev_items: int
    test_items: int


def among(draws: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """The rows that are about these draws."""
    return table[table["draw_id"].isin(draws["draw_id"])].reset_index(drop=True)


def on_side(split: SplitInUse | None, tables: Mapping[str, Any]) -> dict[str, Any]:
    """These tables without the other side's draws. A bundle holds one side only, and so has no column for it."""
    draws = tables.get("draws")
    if split is None or draws is None or COLUMN not in draws:
        return dict(tables)
    others = draws.loc[draws[COLUMN] != split.side, "draw_id"]
    of_draws = {name: one for name, one in tables.items() if isinstance(one, pd.DataFrame) and "draw_id" in one}
    return {
        **tables,
        **{name: one[~one["draw_id"].isin(others)].reset_index(drop=True) for name, one in of_draws.items()},
    }
