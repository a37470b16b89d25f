"""A criterion, with its own part of a volume's tables and figures. Criteria are never pooled."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from stamp_dagster.core.figures import Figure, Figures, prefix_of
from stamp_dagster.core.scale import Scale


@dataclass(frozen=True)
class Criterion:
    id: str
    """Blank for the one criterion of a plan that names none. Its figures' ids have no prefix."""
    scale: Scale
    text: str = ""

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        """Those that are about this criterion, or about none."""
        return table[table["criterion_id"].isin([self.id, ""])] if self.id and "criterion_id" in table else table

    def as_asked(self, draws: pd.DataFrame) -> pd.DataFrame:
        """As judges and labellers get them: this criterion before each draw's own, and ``answer_b`` only in a pair."""
        wording = draws["criterion"]
        if self.id:
            wording = ((self.text.strip() or self.id) + "\n" + wording).str.strip()
        return draws.assign(criterion=wording, answer_b=draws["answer_b"] if self.scale.compares else "")

    def own(self, figures: Mapping[str, Figure]) -> Figures:
        """These figures as this criterion's, under their ids in the volume."""
        if not self.id:
            return dict(figures)
        return {prefix_of(self.id) + name: one.about(criterion=self.id) for name, one in figures.items()}
