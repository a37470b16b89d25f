"""One of several options. A judge is scored on each option's own draws, so any constant earns one over their number."""

from collections.abc import Callable

import numpy as np

from stamp_dagster.core.criterion_settings import CriterionSettings
from stamp_dagster.core.scale import DoNothing, Key, exact
from stamp_dagster.core.words import DO_NOTHING, fold
from stamp_dagster.scales.pass_fail import beyond_chance
from stamp_dagster.scales.ratings import NO_DRAWS, Ratings, RatingScale, RatingScore
from stamp_dagster.stats.agreement import Floats, ratio
from stamp_dagster.stats.jackknife import Tally
from stamp_dagster.stats.small_sample import mean_recall_interval

_SHORTCUTS = "123456789abcdefghijklmopqrstvw"
"""The page keeps n, u and z for itself."""


def _parts(sums: Floats, parts: int) -> list[Floats]:
    return np.split(sums, parts, axis=-1)


def _mean_recall(sums: Floats) -> Floats:
    right, labelled = _parts(sums, 2)
    used = (labelled > 0).sum(axis=-1)
    return ratio(np.nansum(ratio(right, labelled), axis=-1), np.where(used > 1, used, 0))


def _mean_recall_formula(sums: Floats) -> str:
    recalls = [f"{exact(right)} / {exact(size)}" for right, size in zip(*_parts(sums, 2), strict=True) if size]
    return f"({' + '.join(recalls)}) / {len(recalls)}"


def _cohen(labelled: Floats, judged: Floats) -> Floats:
    return np.asarray((labelled * judged).sum(axis=-1))


def _gwet(labelled: Floats, judged: Floats) -> Floats:
    pooled = (labelled + judged) / 2
    return np.asarray((pooled * (1 - pooled)).sum(axis=-1) / (pooled.shape[-1] - 1))


class ChoiceScale(RatingScale):
    name = "choice"
    do_nothing = DoNothing(DO_NOTHING, "a constant choice", "always picks the commonest option")

    def __init__(self, settings: CriterionSettings) -> None:
        super().__init__(settings)
        assert settings.options
        options = settings.options
        self.wording = f"{', '.join(options[:-1])} or {options[-1]}"
        self.task = f"Pick the one option that best describes the answer under the criterion: {self.wording}."
        self.words = {fold(option): option for option in options}
        self.keys = tuple(Key(option, option, key) for option, key in zip(options, _SHORTCUTS, strict=False))
        self.deciding = RatingScore(
            name="balanced_accuracy",
            title="Balanced accuracy",
            tally=lambda one: Tally.of(one.items, *self._by_option(one)[:2]),
            statistic=_mean_recall,
            meaning="For each option that the reference used, the share of its draws that got it; then their mean.",
            formula=_mean_recall_formula,
            why_not="It needs usable verdicts on draws of at least two of the reference's options.",
            interval=lambda one: mean_recall_interval(
                one.items, one.reference.astype(np.int64), one.reference == one.judged, one.weights, student=True
            ),
            interval_is="The 95% interval joins a Wilson interval for each option, at its effective size, by MOVER.",
            least=0,
            role="headline",
            fixed_for_do_nothing=True,
        )
        self.scores = (
            self.deciding,
            self._agreement(
                "kappa", "Kappa", _cohen, "Cohen's kappa: agreement less what each rater's own shares give."
            ),
            self._agreement("ac1", "AC1", _gwet, "Gwet's AC1 over all the options: agreement less what chance gives."),
        )

    def _by_option(self, ratings: Ratings) -> list[Floats]:
        """A column for each option: a draw's weight where both raters gave it, the reference did, and the judge did."""
        labelled, judged = (
            codes[:, np.newaxis] == range(len(self.keys)) for codes in (ratings.reference, ratings.judged)
        )
        return [marks * ratings.weights[:, np.newaxis] for marks in (labelled & judged, labelled, judged)]

    def _agreement(
        self, name: str, title: str, chance: Callable[[Floats, Floats], Floats], meaning: str
    ) -> RatingScore:
        def shares(sums: Floats) -> tuple[Floats, Floats]:
            right, labelled, judged = _parts(sums, 3)
            total = labelled.sum(axis=-1, keepdims=True)
            return ratio(right, total).sum(axis=-1), chance(ratio(labelled, total), ratio(judged, total))

        def statistic(sums: Floats) -> Floats:
            agreeing, by_chance = shares(sums)
            return ratio(agreeing - by_chance, 1 - by_chance)

        return RatingScore(
            name=name,
            title=title,
            tally=lambda one: Tally.of(one.items, *self._by_option(one)),
            statistic=statistic,
            meaning=meaning,
            formula=lambda sums: beyond_chance(*(exact(float(one)) for one in shares(sums))),
            why_not=NO_DRAWS if chance is _gwet else "It does not exist unless more than one option is used.",
            least=-1,
            fixed_for_do_nothing=chance is _cohen,
        )

    def do_nothing_score(self, ratings: Ratings) -> float:
        return 1 / max(len(np.unique(ratings.reference)), 2)


SCALE = ChoiceScale
