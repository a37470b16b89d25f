"""An entry in the register of seats."""

from datetime import date
from typing import Literal

from pydantic import Field

from stamp_dagster.core.frozen import FrozenModel


class SeatEntry(FrozenModel):
    action: Literal["give", "review", "keep", "remove", "failed_trial"]
    judge: str
    at: str
    by: str
    why: str
    volume: str | None = None
    model: str = ""
    answered_as: tuple[str, ...] = ()
    """The models that the replies named, which may be dated versions of ``model``."""
    way: str = ""
    """The checkpoint that step two chose."""
    criteria: tuple[str, ...] = Field((), exclude_if=lambda criteria: not criteria)
    """Those that it was tried on, where the plan named any."""
    outcome: str | None = None
    review_due: date | None = None
