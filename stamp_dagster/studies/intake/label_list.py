"""One criterion's labels as arrays with an element for each label, and their consensus."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from stamp_dagster.core.scale import Codes, Scale
from stamp_dagster.core.words import UNSURE
from stamp_dagster.stats.agreement import Bools, Floats, Ints
from stamp_dagster.stats.labellers import Votes


@dataclass(frozen=True)
class LabelList:
    scale: Scale
    size: int
    """How many draws there are."""
    draws: Ints
    """The place of each label's draw."""
    labellers: "pd.Categorical[str]"
    codes: Codes
    chances: Floats

    @classmethod
    def of(cls, labels: pd.DataFrame, draw_ids: "pd.Index[Any]", scale: Scale) -> Self:
        scale = scale.for_labels(set(labels["verdict"].unique()))
        draws = draw_ids.get_indexer(pd.Index(labels["draw_id"])).astype(np.int64)
        chances = labels["selection_probability"].to_numpy(dtype=float, na_value=np.nan)
        listed = cls(
            scale, len(draw_ids), draws, pd.Categorical(labels["labeller"]), scale.codes(labels["verdict"]), chances
        )
        return listed._where(draws >= 0)

    def _where(self, kept: Bools) -> Self:
        parts = {name: getattr(self, name)[kept] for name in ("draws", "labellers", "codes", "chances")}
        return replace(self, **parts)

    @property
    def names(self) -> list[str]:
        """Of the labellers, sorted."""
        return list(self.labellers.remove_unused_categories().categories)

    def by(self, labellers: Collection[str | None]) -> Self:
        return self._where(self.labellers.isin(list(labellers)))

    @cached_property
    def usable(self) -> Self:
        return self._where(~np.isnan(self.codes))

    @cached_property
    def votes(self) -> Votes:
        return Votes(self.usable.draws, self.usable.codes, self.size, self.scale.is_numeric)

    @property
    def weighted(self) -> bool:
        return bool((~np.isnan(self.usable.chances)).any())

    @property
    def weights(self) -> Floats:
        return np.where(np.isnan(self.chances), 1.0, 1 / self.chances)

    @property
    def least_weights(self) -> Floats:
        """For each draw. Rounds are taken in order, so its largest chance is that of being labelled by anyone."""
        weights = np.full(self.size, np.nan)
        np.fmin.at(weights, self.draws, self.weights)
        return np.where(np.isnan(weights), 1.0, weights)

    @cached_property
    def most_weights(self) -> Floats:
        """For each draw. Its smallest chance is that of being labelled by all who did."""
        weights = np.ones(self.size)
        np.maximum.at(weights, self.draws, self.weights)
        return weights


def labels_of(labellers: Collection[str | None], labels: pd.DataFrame, scale: Scale) -> pd.DataFrame:
    """One labeller's rows among a criterion's labels, or rows like them for a consensus. A split has none."""
    labels = labels[labels["labeller"].isin(labellers)]
    if len(labellers) < 2:
        return labels[["draw_id", "verdict", "selection_probability"]]
    ids = pd.Index(labels["draw_id"].unique())
    listed = LabelList.of(labels, ids, scale)
    verdicts = pd.Series(listed.scale.values_of(listed.votes.consensus())).astype("str")
    rows = {
        "draw_id": ids,
        "verdict": verdicts.where(listed.votes.cast > 0, UNSURE),
        "selection_probability": 1 / listed.least_weights if listed.weighted else np.nan,
    }
    return pd.DataFrame(rows).dropna(subset="verdict")
