"""What the scales without piles share: a judge's values beside the reference's, and the scores made of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from stamp_dagster.core.scale import Codes, Scale, Score, exact
from stamp_dagster.stats.agreement import Floats, Ints, ratio
from stamp_dagster.stats.bootstrap import Interval
from stamp_dagster.stats.jackknife import Tally
from stamp_dagster.stats.ranks import concordance_tally

NO_DRAWS = "No draw has both a label and a usable verdict."


@dataclass(frozen=True)
class Ratings:
    """The draws that a score counts."""

    items: Ints
    reference: Codes
    orders: Codes
    """The judge's, with a column for each order in which it was shown the draw."""
    weights: Floats

    @cached_property
    def judged(self) -> Codes:
        """Averaged over the orders that have a verdict."""
        return np.asarray(np.nanmean(self.orders, axis=1))


@dataclass(frozen=True, kw_only=True)
class TalliedScore(Score):
    """A score whose interval comes from leaving out one item at a time, unless it says otherwise."""

    interval_is: str = "The 95% interval is a jackknife over whole items, in Wilson's form."


@dataclass(frozen=True, kw_only=True)
class RatingScore(TalliedScore):
    tally: Callable[[Ratings], Tally]
    interval: Callable[[Ratings], Interval | None] | None = None
    of_both_orders: bool = False
    """It needs no label, and a verdict in each order."""
    of_levels: bool = False
    """It needs labels on the judge's own scale."""


SHARE: Mapping[str, Any] = {
    "statistic": lambda sums: ratio(sums[..., 0], sums[..., 1]),
    "formula": lambda sums: " / ".join(map(exact, sums)),
    "least": 0,
    "why_not": NO_DRAWS,
}
"""The fields of a score that is the first of its two sums over the second."""


def share(**fields: Any) -> RatingScore:
    return RatingScore(**{**SHARE, **fields})


CONCORDANCE = share(
    name="concordance",
    title="Concordance",
    tally=lambda one: concordance_tally(one.items, one.reference, one.judged, one.weights),
    meaning="Of the pairs of draws that the reference scored differently, the share that are put in the same order. "
    "A tie counts half.",
    why_not="It needs usable verdicts on draws that the reference scored differently.",
    role="headline",
    fixed_for_do_nothing=True,
)


class RatingScale(Scale):
    """A scale with no piles. A deciding score's sums are what the judge got right, and then what it was asked."""

    scores: tuple[RatingScore, ...]
    deciding: RatingScore

    def do_nothing_score(self, ratings: Ratings) -> float:
        """What reading nothing would score on these draws."""
        return 0.5

    def reads_nothing(self, ratings: Ratings) -> bool:
        """Whether these are a do-nothing judge's verdicts, whose score is known without sampling."""
        return bool((ratings.orders == ratings.orders[:1]).all())

    def grid(self, codes: Codes) -> Codes:
        """The values to count these under, in a table of one rater against another."""
        return codes
