"""Which of two answers is better. A judge sees both orders, so always picking the first one shown earns one half.

``A`` means the draw's ``answer``, wherever it was shown. A code is A's share of the win.
"""

from collections.abc import Mapping

import numpy as np

from stamp_dagster.core.scale import Codes, DoNothing, Key
from stamp_dagster.core.words import DO_NOTHING
from stamp_dagster.scales.ratings import Ratings, RatingScale, share
from stamp_dagster.stats.agreement import Bools
from stamp_dagster.stats.jackknife import Tally

A = "A"
B = "B"
TIE = "TIE"
_BY_CODE = (B, TIE, A)
_TIED = 0.5
_ONE_ORDER = "No pair has a usable verdict in both orders."


def _first_shown(ratings: Ratings) -> Tally:
    as_given, swapped = ratings.orders.T
    first = np.add(as_given == 1, swapped == 0, dtype=np.float64)
    return Tally.of(ratings.items, ratings.weights * first, ratings.weights * (ratings.orders != _TIED).sum(axis=1))


ACCURACY = share(
    name="accuracy",
    title="Accuracy",
    tally=lambda one: Tally.of_mean(one.items, 1 - np.abs(one.judged - one.reference), one.weights),
    meaning="The share of pairs on which the reference's winner was picked, averaged over both orders. A tie counts "
    "half, and pairs that the reference tied are left out.",
    why_not="No pair has both a winner among the labels and a usable verdict.",
    role="headline",
    fixed_for_do_nothing=True,
)


class PairScale(RatingScale):
    name = "pair"
    wording = f"{A}, {B} or {TIE}"
    task = f"Say which answer meets the criterion better: {A} or {B}, or {TIE} if neither does."
    words: Mapping[str, str] = {
        **dict.fromkeys(("a", "answer a", "model_a", "model a"), A),
        **dict.fromkeys(("b", "answer b", "answer_b", "model_b", "model b"), B),
        **dict.fromkeys(("tie", "tied", "tie (bothbad)"), TIE),
    }
    keys = (Key(A, "A is better", "a"), Key(B, "B is better", "b"), Key(TIE, "Tie", "t"))
    do_nothing = DoNothing(DO_NOTHING, "picking by position", "always picks the answer that it is shown first")
    orders = (False, True)
    deciding = length_score = ACCURACY
    rate_name = "win rate"
    scores = (
        ACCURACY,
        share(
            name="consistent",
            title="Consistent",
            tally=lambda one: Tally.of_mean(one.items, np.equal(*one.orders.T), one.weights),
            meaning="The share of pairs that got the same verdict in both orders.",
            why_not=_ONE_ORDER,
            of_both_orders=True,
            fixed_for_do_nothing=True,
        ),
        share(
            name="first_position",
            title="Picks the first shown",
            tally=_first_shown,
            meaning="Of its verdicts that name a winner, the share that name the answer shown first. Fair is 0.500.",
            why_not="No pair has a usable verdict in both orders, and a winner in either.",
            role="lean",
            of_both_orders=True,
            fixed_for_do_nothing=True,
        ),
    )

    @property
    def worst(self) -> str:
        return B

    @property
    def meanings(self) -> Mapping[str, str]:
        return {A: "Answer A is better", B: "Answer B is better", TIE: "Neither is better"}

    def code(self, value: str) -> float:
        return _BY_CODE.index(value) / 2

    def value_of(self, code: float) -> str:
        return _BY_CODE[int(2 * code)]

    def merit(self, codes: Codes) -> Codes:
        return codes

    def swap(self, value: str) -> str:
        return {A: B, B: A}.get(value, value)

    def ties(self, labels: Codes) -> Bools:
        return np.asarray(labels == _TIED)

    def reads_nothing(self, ratings: Ratings) -> bool:
        return super().reads_nothing(ratings) and bool((ratings.judged == _TIED).all())

    def do_nothing_verdict(self, labels: Codes) -> str:
        return A

    def do_nothing_score(self, ratings: Ratings) -> float:
        """Where pairs were graded in one order only, the side that wins more often scores more than one half."""
        first = np.nanmean(np.where(np.isnan(ratings.orders), np.nan, [1, 0]), axis=1)
        right = float(np.average(1 - np.abs(first - ratings.reference), weights=ratings.weights))
        return max(right, 1 - right)


SCALE = PairScale
