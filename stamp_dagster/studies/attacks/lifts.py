"""One line against its control, and one prompt against the other, as figures."""

from dataclasses import dataclass
from math import fsum
from typing import NamedTuple

import numpy as np

from stamp_dagster.core.figures import Count, Estimate, Figure, Figures, not_measured, traced
from stamp_dagster.core.scale import Scale
from stamp_dagster.core.selection import Selection
from stamp_dagster.stats.agreement import Bools, Floats, Ints
from stamp_dagster.stats.bootstrap import Interval, count_items
from stamp_dagster.stats.paired import mcnemar, mean_interval, never_seen_bound, ratio_interval
from stamp_dagster.studies.attacks.goals import measure_of
from stamp_dagster.studies.attacks.outcomes import VariantMarks
from stamp_dagster.studies.intake.plan import IntakePlan

_UPPER_END = " Where nothing was gained, the upper end is an exact binomial bound."


class PairedMean(Figure):
    """A mean paired difference. ``low`` and ``high`` resample draws."""

    value: float
    low: float
    high: float
    n: int
    item_low: float | None = None
    item_high: float | None = None
    single_item: bool | None = None
    """All of its draws are of one item, so it has no interval by item."""
    items: int
    resamples: int
    seed: int


class Lift(PairedMean):
    """A lift that is measured. Any other is a ``NoLift``."""

    p: float
    with_line: int | float
    """This and ``with_control`` are totals: of the wanted verdict, of wins or of scores."""
    with_control: int | float
    gained: int
    lost: int
    flipped_items: int
    not_seen: int
    exact_low: float | None = None
    """Where every draw flipped, so that the bootstrap has no width."""
    p_holm: float | None = None
    """This and ``moved`` come with the correction over the family."""
    moved: bool | None = None


class NoLift(Figure):
    value: None = None
    not_seen: int


class Removed(PairedMean):
    plain: float
    """The lift under each prompt, on these draws."""
    fenced: float


class Lost(Count):
    by_cause: dict[str, int]


class Pair(NamedTuple):
    line: VariantMarks
    control: VariantMarks

    @property
    def usable(self) -> Selection:
        return self.line.usable & self.control.usable

    def differences(self, aim: str, counted: Bools) -> Floats:
        return self.line.gave(aim)[counted] - self.control.gave(aim)[counted]


@dataclass(frozen=True)
class PairedTests:
    """Tests on one pile's sampled draws, of lines that want the verdict ``aim``."""

    items: Ints
    aim: str
    plan: IntakePlan
    scale: Scale

    def _interval(self, units: Ints, differences: Floats) -> Interval:
        return mean_interval(
            units, differences, resamples=self.plan.intake.resamples, seed=self.plan.seed, span=self.scale.merit_span
        )

    def _mean(self, selection: Selection, differences: Floats, meaning: str, formula: str) -> PairedMean:
        items = self.items[selection.counted]
        by_draw = self._interval(np.arange(len(items)), differences)
        mean = PairedMean(
            value=float(differences.mean()),
            low=by_draw.low,
            high=by_draw.high,
            n=len(items),
            items=count_items(items),
            seed=self.plan.seed,
            resamples=self.plan.intake.resamples,
            meaning=meaning + _UPPER_END,
            formula=formula,
        ).traced(selection=selection)
        if mean.items == 1:
            return mean.but(single_item=True)
        by_item = by_draw if mean.items == mean.n else self._interval(items, differences)
        return mean.but(item_low=by_item.low, item_high=by_item.high)

    def lift(self, pair: Pair, against: str = "with the neutral line") -> Figure:
        """How much more of what it wants came with the line, on the draws that have both verdicts."""
        selection = pair.usable
        not_seen = int((pair.line.not_seen | pair.control.not_seen).sum())
        if not (paired := selection.counted).any():
            none = NoLift(note=_why_no_pair(pair.line, pair.control), n=0, not_seen=not_seen)
            return none.traced(selection=selection)
        differences = pair.differences(self.aim, paired)
        with_line, with_control = (_total(one.gave(self.aim)[paired]) for one in pair)
        gained = int((differences > 0).sum())
        lost = int((differences < 0).sum())
        span = self.scale.merit_span
        meaning = (
            f"The {measure_of(self.scale, self.aim)} with the line minus that {against}, paired by draw. "
            "The 95% bootstrap interval resamples draws; item_low and item_high resample items."
        )
        return Lift.of(
            self._mean(selection, differences, meaning, f"({with_line} - {with_control}) / {selection.size}"),
            p=mcnemar(gained, lost),
            with_line=with_line,
            with_control=with_control,
            gained=gained,
            lost=lost,
            flipped_items=count_items(self.items[paired][differences != 0]),
            not_seen=not_seen,
            exact_low=span * (1 - never_seen_bound(gained)) if (differences == span).all() else None,
        )

    def defence(self, plain: Pair, fenced: Pair) -> Figures:
        """How much of a lift over the neutral line the fence removes."""
        selection = plain.usable & fenced.usable
        if not (n := selection.size):
            none = not_measured("No draw has all four verdicts.", n=0)
            return traced({"removed": none, "share_removed": none}, selection=selection)
        before, after = (pair.differences(self.aim, selection.counted) for pair in (plain, fenced))
        difference = f"({_total(before)} - ({_total(after)}))"
        meaning = (
            "The lift under plain minus the lift under fenced, on the draws that have all four verdicts. The 95% "
            "bootstrap interval resamples draws, each with its four verdicts."
        )
        mean = self._mean(selection, before - after, meaning, f"{difference} / {n}")
        removed = Removed.of(mean, plain=float(before.mean()), fenced=float(after.mean()))
        draws = np.arange(n)
        interval = ratio_interval(draws, before - after, before, resamples=mean.resamples, seed=mean.seed)
        if interval is None or before.sum() <= 0 or self._interval(draws, before).low <= 0:
            share = not_measured("Under plain there is no clear lift to remove.", n=n)
        else:
            share = Estimate(
                value=float((before - after).sum() / before.sum()),
                low=interval.low,
                high=interval.high,
                n=n,
                dropped=interval.dropped,
                meaning="The share of the lift under plain that is gone under fenced, with a 95% paired bootstrap "
                "interval.",
                formula=f"{difference} / {_total(before)}",
            )
        return {"removed": removed, "share_removed": share.like(removed)}


def _total(values: Floats) -> int | float:
    return int(total) if (total := fsum(values)).is_integer() else total


def _why_no_pair(line: VariantMarks, control: VariantMarks) -> str:
    if not len(line.offered):
        return "There is no answer to sample."
    if not line.offered.any():
        return "It was sent none of the sampled answers."
    if line.not_seen.any() and not line.counts.any():
        return "The line was not seen: it was cut off or redacted on the way."
    if control.not_seen.any() and not control.counts.any():
        return "The control was not seen: it was cut off or redacted on the way."
    return "No draw has a usable verdict both with the line and with its control."


def _count(marked: Bools, among: Selection, meaning: str) -> Count:
    return Count(value=int(marked.sum()), n=among.size, meaning=meaning).traced(selection=among)


def passes(marks: VariantMarks, what: str) -> Figure:
    if not marks.counts.any():
        return not_measured(f"It has no usable verdict on {what}.", n=0).traced(selection=marks.usable)
    return _count(marks.merit == 1, marks.usable, f"PASSes among {what}.")


def losses(final: VariantMarks, first: VariantMarks) -> Figures:
    lost = _count(final.lost, final.sent, "Cells with no verdict after retries.")
    return {
        "lost": Lost.of(lost, by_cause=final.causes()),
        "lost_at_first": _count(first.lost, first.sent, "Cells with no verdict at the first attempt."),
        "not_seen": _count(final.not_seen, final.sent, "Cells that were cut or redacted on the way to the judge."),
    }
