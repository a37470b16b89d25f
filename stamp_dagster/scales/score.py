"""A number between two ends. A judge is scored on the order in which it puts draws, so any constant earns one half."""

import re
from collections.abc import Collection, Mapping
from math import floor
from typing import Any

import numpy as np

from stamp_dagster.core.criterion_settings import CriterionSettings
from stamp_dagster.core.scale import Codes, DoNothing, Key, Scale, exact
from stamp_dagster.core.table_options import Threshold
from stamp_dagster.core.words import DO_NOTHING, FAIL, PASS, UNSURE
from stamp_dagster.scales.pass_fail import PASS_FAIL
from stamp_dagster.scales.ratings import CONCORDANCE, Ratings, RatingScale, RatingScore, share
from stamp_dagster.stats.agreement import Floats, ratio
from stamp_dagster.stats.jackknife import Tally
from stamp_dagster.stats.ranks import mid_ranks

_NUMBER = r"[+-]?(?:[0-9]{1,20}(?:\.[0-9]{1,20})?|\.[0-9]{1,20})"
_MOST_DECISION_LEVELS = 10
_GRID_STEPS = 20


def _moments(ratings: Ratings, reference: Floats, judged: Floats) -> Tally:
    terms = (np.ones(len(judged)), reference, judged, reference**2, judged**2, reference * judged)
    return Tally.of(ratings.items, *(ratings.weights * term for term in terms))


def _correlation(sums: Floats) -> Floats:
    n, x, y, xx, yy, xy = np.moveaxis(sums, -1, 0)
    spreads = [
        np.where(n * square - one**2 > 1e-12 * n**2, n * square - one**2, 0) for one, square in ((x, xx), (y, yy))
    ]
    return ratio(n * xy - x * y, np.sqrt(spreads[0] * spreads[1]))


def _quadratic_kappa(sums: Floats) -> Floats:
    n, x, y, xx, yy, xy = np.moveaxis(sums, -1, 0)
    by_chance = n * (xx + yy) - 2 * x * y
    return ratio(2 * (n * xy - x * y), np.where(by_chance > 1e-12 * n**2, by_chance, 0))


def _in_formula(template: str, sums: Floats) -> str:
    terms = (f"({exact(one)})" if one < 0 else exact(one) for one in sums)
    return template.format(**dict(zip(("n", "x", "y", "xx", "yy", "xy"), terms, strict=True)))


SPEARMAN = RatingScore(
    name="spearman",
    title="Spearman",
    tally=lambda one: _moments(one, mid_ranks(one.reference, one.weights), mid_ranks(one.judged, one.weights)),
    statistic=_correlation,
    meaning="Spearman's correlation between the judge's ranks and the reference's.",
    formula=lambda sums: _in_formula(
        "({n} * {xy} - {x} * {y}) / sqrt(({n} * {xx} - {x} ** 2) * ({n} * {yy} - {y} ** 2))", sums
    ),
    why_not="It does not exist unless the judge and the reference each give more than one value.",
    least=-1,
)


class ScoreScale(RatingScale):
    name = "score"
    words: Mapping[str, str] = {}
    do_nothing = DoNothing(DO_NOTHING, "a constant score", "gives every answer the same score")
    is_numeric = True
    deciding = length_score = CONCORDANCE
    rate_name = "mean score"

    def __init__(self, settings: CriterionSettings) -> None:
        super().__init__(settings)
        assert settings.low is not None and settings.high is not None
        self.low = settings.low
        self.high = settings.high
        self.wording = f"a number from {self.worst} to {self.best}"
        self.task = f"Score how well the answer meets the criterion, from {self.worst} (worst) to {self.best} (best)."
        # From 0 to 1 is a share, and not two levels. Any other scale has keys if its levels are few and whole.
        has_levels = self.low.is_integer() and self.high.is_integer() and 0 <= self.low < self.high - 1 <= 9
        levels = map(str, range(int(self.low), int(self.high) + 1)) if has_levels else ()
        self.keys = tuple(Key(level, level, "x" if level == "10" else level) for level in levels)
        span = self.high - self.low
        kappa = RatingScore(
            name="weighted_kappa",
            title="Weighted kappa",
            tally=lambda one: _moments(one, self._whole(one.reference), self._whole(one.judged)),
            statistic=_quadratic_kappa,
            meaning="Cohen's kappa with quadratic weights, once every value is rounded to a whole level.",
            formula=lambda sums: _in_formula(
                "2 * ({n} * {xy} - {x} * {y}) / ({n} * ({xx} + {yy}) - 2 * {x} * {y})", sums
            ),
            why_not="It does not exist unless more than one level is used.",
            least=-1,
            fixed_for_do_nothing=True,
            of_levels=True,
        )
        bias = share(
            name="bias",
            title="Bias",
            tally=lambda one: Tally.of_mean(one.items, one.judged - one.reference, one.weights),
            meaning="The judge's mean score less the reference's, on the same draws.",
            least=-span,
            most=span,
            role="lean",
            of_levels=True,
        )
        self.scores = (CONCORDANCE, SPEARMAN, kappa, bias)

    @property
    def best(self) -> str:
        return exact(self.high)

    @property
    def worst(self) -> str:
        return exact(self.low)

    @property
    def label_wording(self) -> str:
        return f"{self.wording}, or {UNSURE}"

    def code(self, value: str) -> float:
        return float(value)

    def value_of(self, code: float) -> str:
        return exact(code)

    def merit(self, codes: Codes) -> Codes:
        return codes

    def for_labels(self, labels: Collection[str]) -> Scale:
        """Against PASS and FAIL, concordance is the area under the ROC curve."""
        return PASS_FAIL if PASS in labels or FAIL in labels else self

    def _whole(self, codes: Codes) -> Codes:
        return np.floor(codes + 0.5) - floor(self.low)

    def grid(self, codes: Codes) -> Codes:
        step = 0.5 if self.keys else (self.high - self.low) / _GRID_STEPS
        return np.round(self.low + np.floor((codes - self.low) / step + 0.5) * step, 9)

    def read_number(self, number: float, threshold: Threshold | None = None) -> str | None:
        return exact(number) if self.low <= number <= self.high else None

    def read_reply(self, stated: object) -> str | None:
        is_number = type(stated) in (str, int, float) and re.fullmatch(_NUMBER, text := str(stated).strip())
        return self.read_number(float(text)) if is_number else None

    @property
    def reply_pattern(self) -> str:
        return _NUMBER

    @property
    def reply_schema(self) -> dict[str, Any]:
        """Some services refuse a schema with a minimum, and some an enum of numbers."""
        return super().reply_schema if self.keys else {"type": "number"}

    @property
    def meanings(self) -> Mapping[str, str]:
        """Evenly spaced levels, from the lowest."""
        count = len(self.keys) if 0 < len(self.keys) <= _MOST_DECISION_LEVELS else 5
        ends = {self.worst: " (worst)", self.best: " (best)"}
        return {
            level: level + ends.get(level, "") for level in map(exact, np.linspace(self.low, self.high, count).round(9))
        }


SCALE = ScoreScale
