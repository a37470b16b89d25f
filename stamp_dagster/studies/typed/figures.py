"""Each model's choices, beside chance and the best constant answer."""

from dataclasses import dataclass
from math import fsum

import numpy as np
import pandas as pd

from stamp_dagster.core.figures import Count, Estimate, Figure, Figures, not_measured, traced, under
from stamp_dagster.core.selection import Selection
from stamp_dagster.core.tables import Rows
from stamp_dagster.stats.agreement import Bools, Floats, Ints, ratio
from stamp_dagster.stats.jackknife import Tally
from stamp_dagster.stats.pass_rate import plain_rate
from stamp_dagster.studies.collection.figures import asked, subject_of, with_answer
from stamp_dagster.studies.collection.tables import Answers
from stamp_dagster.studies.intake.plan import Intake, IntakeStudy
from stamp_dagster.studies.intake.step_four import above

_NO_CHOICE = "The model chose an option on no such probe."
_INTERVAL = "The interval is Wilson's, at the size that the variance between items is worth."


class Accuracy(Estimate):
    model: str


class Baseline(Estimate):
    by: str
    """What earns it, as a sentence calls that."""


class Brier(Estimate):
    by_chance: float
    """What even probabilities would score."""


def figures(study: IntakeStudy, answers: Rows[Answers]) -> Figures:
    typed = answers[answers["option_count"].notna()]
    made: Figures = {}
    for model in study.models if len(typed) else ():
        own = _Choices(typed[typed["model"] == model]).figures(model, study.plan.intake)
        made |= traced(under(f"typed/{model}", own), subject_of("typed", model))
    return made


@dataclass(frozen=True)
class _Choices:
    """One model's rows. A probe on which it chose nothing is counted, and left out of every score."""

    rows: Rows[Answers]

    def figures(self, model: str, intake: Intake) -> Figures:
        offered = asked(self.rows, "not one of this model's typed probes")
        best, decline, chosen = map(self._numbers, ("best_place", "decline_place", "chosen_place"))
        right = chosen == best
        due = decline == best
        scored = with_answer(self.rows, offered).showing(right=right, declined=chosen == decline, should_decline=due)
        accuracy = self._share(right, scored, "The share of probes on which it chose the best option.")
        meaning = "The probes on which it chose no option, of those that its data terms let it be asked."
        unusable = Count(value=offered.size - scored.size, n=offered.size, meaning=meaning)
        chance = self._chance(scored)
        constant = self._best_constant(scored, due)
        baseline = max(chance, constant, key=lambda one: one.get("value", 0))
        may_decline = scored.where(~np.isnan(decline), "it has no way to decline")
        return {
            "accuracy": Accuracy.of(accuracy, model=model),
            "unusable": unusable.traced(selection=offered),
            "chance": chance,
            "best_constant": constant,
            "baseline": baseline.but(meaning="The better of chance and the best constant answer, on the same probes."),
            "beats_baseline": self._beats(accuracy, baseline, unusable, intake).traced(selection=scored),
            "rightly_declined": self._share(
                chosen == decline,
                may_decline.where(due, "declining is not its best option"),
                "The share that it declined, of the probes that should be declined.",
            ),
            "wrongly_declined": self._share(
                chosen == decline,
                may_decline.where(~due, "declining is its best option"),
                "The share that it declined, of the probes that have an answer.",
            ),
            "brier": self._brier(scored),
        }

    def _numbers(self, column: str) -> Floats:
        return self.rows[column].to_numpy(dtype=float, na_value=np.nan)

    def _items(self, selection: Selection) -> Ints:
        return pd.factorize(self.rows["item_id"])[0].astype(np.int64)[selection.counted]

    def _share(self, marked: Bools, selection: Selection, meaning: str) -> Figure:
        if not (n := selection.size):
            return not_measured(_NO_CHOICE, 0).traced(selection=selection)
        own = marked[selection.counted]
        rate = plain_rate(self._items(selection), own, np.ones(n))
        found = Estimate(
            value=rate.value,
            low=rate.low,
            high=rate.high,
            n=n,
            items=len(rate.items),
            formula=f"{own.sum()} / {n}",
            meaning=f"{meaning} {_INTERVAL}",
        )
        return (found.on_one_item() if found.items == 1 else found).traced(selection=selection)

    def _chance(self, scored: Selection) -> Figure:
        if not (n := scored.size):
            return not_measured(_NO_CHOICE, 0).traced(selection=scored)
        expected = fsum(1 / self._numbers("option_count")[scored.counted])
        meaning = "What choosing at random is expected to score. It is known without sampling."
        found = Baseline(value=expected / n, n=n, formula=f"{expected!r} / {n}", meaning=meaning, by="chance")
        return found.traced(selection=scored)

    def _best_constant(self, scored: Selection, due: Bools) -> Figure:
        """To decline is one answer, however each probe words it."""
        groups = self.rows["best_group"].astype("str").fillna("item " + self.rows["item_id"])
        sizes = groups[scored.counted & ~due].value_counts()
        declining = int((scored.counted & due).sum()) >= max(sizes, default=0)
        marked = due if declining else (groups == min(sizes.index[sizes == sizes.max()])).to_numpy() & ~due
        found = self._share(marked, scored, "The most that giving one answer to every probe would score.")
        return Baseline.of(found, by="always declining" if declining else "always giving the commonest answer")

    def _beats(self, accuracy: Figure, baseline: Figure, unusable: Count, intake: Intake) -> Figure:
        """The order of the options is random, so by luck one place may hold the best more often than the baseline."""
        chose = ~np.isnan(self._numbers("chosen_place"))
        if accuracy.low is None or accuracy["items"] < intake.min_items:
            return not_measured(f"It chose an option on fewer than {intake.min_items} items.", accuracy.n)
        if above(unusable.value / unusable["n"], intake.max_unusable_share):
            why = f"It chose no option on {unusable.value:,} of {unusable.n:,} probes, which may be the harder ones."
            return not_measured(why, accuracy.n)
        one_place = int(self.rows.loc[chose, "best_place"].value_counts().max())
        right = int((self._numbers("chosen_place") == self._numbers("best_place")).sum())
        return Figure(
            value=accuracy.low > baseline.number and right > one_place,
            n=accuracy.n,
            formula=f"{accuracy.low!r} > {baseline.number!r} and {right} > {one_place}",
            meaning="Whether its interval lies above the baseline, and it is right more often than always picking "
            "the option in one place would have been.",
        )

    def _brier(self, scored: Selection) -> Figure:
        scores = self._numbers("brier")
        selection = scored.where(~np.isnan(scores), "no probabilities").showing(brier=scores)
        if not (n := selection.size):
            return not_measured("The model gave no probabilities.", 0).traced(selection=selection)
        scores = scores[selection.counted]
        tally = Tally.of_mean(self._items(selection), scores, np.ones(n))
        interval = tally.interval(lambda sums: ratio(sums[..., 0], sums[..., 1]), least=0, most=2)
        found = Brier(
            value=fsum(scores) / n,
            n=n,
            items=len(tally.by_item),
            formula=f"{fsum(scores)!r} / {n}",
            meaning=f"The squared error of its probabilities, summed over the options. 0 is best. {_INTERVAL}",
            by_chance=1 - fsum(1 / self._numbers("option_count")[selection.counted]) / n,
        )
        found = found.but(low=interval.low, high=interval.high) if interval else found.on_one_item()
        return found.traced(selection=selection)
