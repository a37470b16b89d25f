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

    def wording(self, draws: pd.DataFrame) -> "pd.Series[str]":
        """What a judge or a labeller is asked about each draw: this criterion, and then the draw's own."""
        if not self.id:
            return draws["criterion"]
        return ((self.text.strip() or self.id) + "\n" + draws["criterion"]).str.strip()

    def own(self, figures: Mapping[str, Figure]) -> Figures:
        """These figures as this criterion's, under their ids in the volume."""
        if not self.id:
            return dict(figures)
        return {prefix_of(self.id) + name: one.about(criterion=self.id) for name, one in figures.items()}
