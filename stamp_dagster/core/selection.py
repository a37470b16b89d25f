"""Which draws a figure counts, and why it leaves out each of the others."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Condition:
    met: NDArray[np.bool_]
    reason: str
    """Why a draw that misses it is left out."""
    causes: NDArray[np.object_] | None = None
    """Each draw's own cause, to follow the reason."""


@dataclass(frozen=True, eq=False)
class Selection:
    """Conditions on some draws, in order. A draw counts if it meets all, and else the first that it misses says why.

    Every array has an element for each of ``draw_ids``.
    """

    draw_ids: "pd.Index[Any]"
    outside: str | None = None
    """Why the volume's other draws are left out, where ``draw_ids`` are not all of them."""
    conditions: tuple[Condition, ...] = ()
    columns: Mapping[str, Any] = field(default_factory=dict)
    """What the figure was computed from, such as each draw's label and verdict."""

    def where(self, met: NDArray[np.bool_], otherwise: str, causes: NDArray[np.object_] | None = None) -> Self:
        return replace(self, conditions=(*self.conditions, Condition(met, otherwise, causes)))

    def showing(self, **columns: Any) -> Self:
        return replace(self, columns={**self.columns, **columns})

    def __and__(self, other: "Selection") -> Self:
        """This one's conditions, and then those of another on the same draws."""
        return replace(self, conditions=self.conditions + other.conditions).showing(**other.columns)

    @property
    def counted(self) -> NDArray[np.bool_]:
        counted = np.ones(len(self.draw_ids), dtype=bool)
        for condition in self.conditions:
            counted &= condition.met
        return counted

    @property
    def size(self) -> int:
        return int(self.counted.sum())

    def reasons(self) -> "pd.Series[Any]":
        """By draw id, why each is left out. None where it counts."""
        reasons = np.full(len(self.draw_ids), None)
        for condition in reversed(self.conditions):
            missed = ~condition.met
            if condition.causes is None:
                reasons[missed] = condition.reason
            else:
                reasons[missed] = [f"{condition.reason}: {cause}" for cause in condition.causes[missed]]
        return pd.Series(reasons, index=self.draw_ids, dtype=object)

    def rows(self) -> pd.DataFrame:
        """``columns``, by draw id."""
        return pd.DataFrame(dict(self.columns), index=self.draw_ids)
