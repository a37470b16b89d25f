"""A judge against a person, by scores that take their intervals from a tally: those of every scale without piles."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from stamp_dagster.core.figures import Count, Estimate, Figures
from stamp_dagster.core.scale import Codes, Score
from stamp_dagster.core.selection import Selection
from stamp_dagster.scales.ratings import Ratings, RatingScale, RatingScore, TalliedScore
from stamp_dagster.stats.agreement import Bools, Floats, Ints
from stamp_dagster.stats.bootstrap import Interval
from stamp_dagster.stats.jackknife import Tally
from stamp_dagster.studies.intake.evidence import Marks, Person
from stamp_dagster.studies.intake.scores import Absent, cut_draws_of


class ConfusionTable(Count):
    cells: list[tuple[str, str, int]]
    """A label, a verdict, and how many draws have both."""


def point(score: Score, sums: Floats, selection: Selection, meaning: str) -> Estimate:
    """The score with no interval, or "not measured" where it does not exist."""
    if np.isnan(value := float(score.statistic(sums))):
        return Estimate(value=None, note=score.why_not, n=selection.size).traced(selection=selection)
    found = Estimate(value=value, n=selection.size, meaning=meaning, formula=score.formula(sums))
    return found.traced(selection=selection)


def gap_between(score: Score, meaning: str) -> TalliedScore:
    """One rater's score less another's, whose sums stand side by side."""

    def statistic(sums: Floats) -> Floats:
        first, second = np.split(sums, 2, axis=-1)
        return score.statistic(first) - score.statistic(second)

    return TalliedScore(
        name="difference",
        title="Difference",
        statistic=statistic,
        meaning=meaning,
        formula=lambda sums: " - ".join(map(score.formula, np.split(sums, 2))),
        why_not=score.why_not,
        least=-1,
    )


def estimate(score: TalliedScore, tally: Tally, selection: Selection, interval: Interval | None = None) -> Estimate:
    """The score with this interval, or else with the jackknife's."""
    found = point(score, tally.sums, selection, f"{score.meaning} {score.interval_is}")
    if found.value is None:
        return found
    found = found.but(items=(items := len(tally.by_item)))
    interval = interval or tally.interval(score.statistic, least=score.least, most=score.most)
    return found.but(low=interval.low, high=interval.high) if interval and items > 1 else found.on_one_item()


@dataclass(frozen=True)
class RatingComparison:
    """A rater's codes beside a person's, for all of a volume's draws, and the ones that count."""

    items: Ints
    person: Person
    codes: Codes
    selection: Selection

    @classmethod
    def of(cls, items: Ints, person: Person, judge: Marks, cut_draws: str) -> "RatingComparison":
        """On the labelled draws where the judge's verdict counts."""
        return cls(items, person, judge.codes, decided(person) & judge.deciding(cut_draws))

    @cached_property
    def ratings(self) -> Ratings:
        kept = self.selection.counted
        return Ratings(self.items[kept], self.person.codes[kept], self.codes[kept], self.person.weights[kept])

    def where(self, met: Bools, otherwise: str) -> "RatingComparison":
        return replace(self, selection=self.selection.where(met, otherwise))

    def value(self, score: RatingScore) -> float | None:
        value = float(score.statistic(score.tally(self.ratings).sums))
        return None if np.isnan(value) else value

    def estimate(self, score: RatingScore, *, reads_nothing: bool = False) -> Estimate:
        tally = score.tally(self.ratings)
        if reads_nothing and score.fixed_for_do_nothing:
            known = float(score.statistic(tally.sums))
            return estimate(score, tally, self.selection, Interval(known, known))
        return estimate(score, tally, self.selection, score.interval and score.interval(self.ratings))


def decided(person: Person) -> Selection:
    """The labelled draws that a judge can be right or wrong about."""
    return person.labelled.where(~person.scale.ties(person.codes), f"labelled a tie by {person.name}")


def score_judge(scale: RatingScale, comparison: RatingComparison, judge: Marks, cut_draws: str) -> Figures:
    """Every score of the scale that exists for one judge, and "not measured" for the rest."""
    person = comparison.person
    deciding = scale.deciding

    def score_on(draws: RatingComparison, score: RatingScore) -> Estimate:
        return draws.estimate(score, reads_nothing=scale.reads_nothing(draws.ratings))

    # With chances of selection, the judge may have graded only that enriched sample.
    graded = (person.labelled if person.weighted else person.all_draws) & judge.deciding(cut_draws)
    both = replace(comparison, selection=graded).where(
        ~np.isnan(judge.codes.sum(axis=1)), "a verdict in one order only"
    )
    figures: Figures = {}
    for score in scale.scores:
        if score.of_levels and person.scale is not scale:
            why = f"The labels are {person.scale.wording}, so there are no levels to compare."
            figures[score.name] = Estimate(value=None, note=why)
        else:
            figures[score.name] = score_on(both if score.of_both_orders else comparison, score)
    figures |= _best_and_worst_case(
        deciding, comparison, judge.not_set_apart(decided(person) & judge.offered, cut_draws)
    )
    if person.weighted:
        plain = replace(comparison, person=replace(person, weights=np.ones_like(person.weights)))
        figures[f"{deciding.name}_unweighted"] = score_on(plain, deciding)
    cut = replace(comparison, selection=cut_draws_of(decided(person), judge))
    on_cut = score_on(cut, deciding) if cut.selection.size else Absent().traced(selection=cut.selection)
    tabled = {} if scale.compares or judge.does_nothing else {"confusion": _confusion(scale, comparison)}
    return figures | {f"{deciding.name}_on_cut": on_cut} | tabled


def _best_and_worst_case(deciding: RatingScore, comparison: RatingComparison, offered: Selection) -> Figures:
    """The deciding score if every draw without a verdict had been judged rightly, and if every one wrongly."""
    right, asked = np.split(deciding.tally(comparison.ratings).sums, 2)
    everything = asked
    if offered.size > comparison.selection.size:
        faultless = replace(comparison, codes=comparison.person.codes[:, np.newaxis], selection=offered)
        everything = np.split(deciding.tally(faultless.ratings).sums, 2)[1]
    return {
        f"{deciding.name}_{name}_case": point(
            deciding,
            np.hstack([sums, everything]),
            offered,
            f"{deciding.title} if every unusable verdict had been {were}.",
        )
        for name, were, sums in (("best", "right", right + everything - asked), ("worst", "wrong", right))
    }


def _confusion(scale: RatingScale, comparison: RatingComparison) -> ConfusionTable:
    ratings = comparison.ratings
    of_labels = comparison.person.scale
    labels = scale.grid(ratings.reference) if of_labels is scale else ratings.reference
    cells, counts = np.unique(labels + 1j * scale.grid(ratings.judged), return_counts=True)
    return ConfusionTable(
        value=len(labels),
        meaning="The draws in the table of labels against verdicts. Its counts are raw, and scores are rounded for it.",
        cells=[
            (of_labels.value_of(cell.real), scale.value_of(cell.imag), int(n))
            for cell, n in zip(cells, counts, strict=True)
        ],
    )
