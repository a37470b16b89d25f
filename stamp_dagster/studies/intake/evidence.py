"""Lines up labels and verdicts on a volume's draws, as arrays, and says on which draws each rater counts."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stamp_dagster.core.attempts import attempts_table, last_attempts
from stamp_dagster.core.criterion import Criterion
from stamp_dagster.core.scale import Codes, Scale
from stamp_dagster.core.selection import Selection
from stamp_dagster.core.words import FAIL, MISSING, NOT_ASKED, PASS, UNSURE, WITHHELD
from stamp_dagster.scales.pass_fail import PASS_FAIL
from stamp_dagster.stats.agreement import Bools, Floats, Ints
from stamp_dagster.studies.intake.label_list import LabelList
from stamp_dagster.studies.intake.plan import IntakeStudy

NOT_OFFERED = "not among the draws that the judge may be asked about"


@dataclass(frozen=True)
class Marks:
    """What one judge, or a majority of judges, made of each draw."""

    all_draws: Selection
    """With no condition, and showing the verdicts."""
    codes: Codes
    """A column for each order in which the scale shows a draw."""
    lost: Bools
    """It has no usable verdict or, of a pair, one that is unusable."""
    withheld: Bools
    asked: Bools
    """False where the plan leaves a draw out of a live judge's work."""
    cut: Bools
    cause: NDArray[np.object_]
    """Why each unusable verdict is unusable."""
    probability: Floats
    owed: int = 0
    """Calls that a halt or an outage has left to be made."""
    does_nothing: bool = False

    @classmethod
    def of(cls, draws: Selection, scale: Scale, codes: Codes, shown_as: str = "verdict") -> "Marks":
        """Marks that are asked for where they are usable, and never cut."""
        names = (f"{shown_as}_swapped" if swapped else shown_as for swapped in scale.orders)
        shown = draws.showing(**dict(zip(names, map(scale.values_of, codes.T), strict=True)))
        lost = np.asarray(np.isnan(codes).all(axis=1))
        never = np.zeros_like(lost)
        return cls(shown, codes, lost, never, ~lost, never, np.full(len(lost), None), np.full(len(lost), np.nan))

    @cached_property
    def usable(self) -> Bools:
        return np.asarray(~np.isnan(self.codes).all(axis=1))

    @cached_property
    def failed(self) -> Bools:
        """On PASS and FAIL."""
        return np.asarray(self.codes[:, 0] == PASS_FAIL.code(FAIL))

    @property
    def offered(self) -> Selection:
        """The draws that it was meant to grade. No other draw is in any of its denominators."""
        allowed = self.all_draws.where(~self.withheld, "withheld from the judge by its data terms")
        return allowed.where(self.asked, NOT_OFFERED)

    def with_verdict(self, draws: Selection) -> Selection:
        return draws.where(self.usable, "no usable verdict", self.cause)

    def not_set_apart(self, draws: Selection, cut_draws: str) -> Selection:
        return draws.where(~self.cut, "cut, and so scored apart") if cut_draws == "apart" else draws

    def deciding(self, cut_draws: str) -> Selection:
        """The draws on which the verdict counts."""
        return self.not_set_apart(self.with_verdict(self.offered), cut_draws)


@dataclass(frozen=True)
class Person:
    """A labeller's labels, or a consensus, with the inverse of each labelled draw's chance of selection."""

    name: str | None
    draws: Selection
    scale: Scale
    codes: Codes
    unsure: Bools
    split: Bools
    """The labellers have no majority."""
    weights: Floats
    weighted: bool

    @cached_property
    def all_draws(self) -> Selection:
        """With no condition, and showing the labels and the weights."""
        return self.draws.showing(label=self.scale.values_of(self.codes), weight=self.weights)

    @cached_property
    def usable(self) -> Bools:
        return ~np.isnan(self.codes)

    @cached_property
    def failed(self) -> Bools:
        """On PASS and FAIL."""
        return np.asarray(self.codes == PASS_FAIL.code(FAIL))

    @property
    def answered(self) -> Selection:
        why = f"no label from {self.name}" if self.name else "no label"
        return self.all_draws.where(self.usable | self.unsure | self.split, why)

    @property
    def labelled(self) -> Selection:
        agreed = self.answered.where(~self.split, "the labellers have no majority")
        return agreed.where(self.usable, f"labelled {UNSURE} by {self.name}")


class PanelVotes(NamedTuple):
    """For each draw, how many of some judges failed it, and how many gave a verdict that counts."""

    fails: Ints
    cast: Ints


class Evidence:
    """A volume's draws, with each labeller's labels and each judge's scored grading.

    Where the plan names criteria, only the evidence ``on`` one of them can be scored.
    """

    TABLES = ("draws", "labels", "fit", "gradings", "retries")
    """Those that ``of`` takes."""

    def __init__(
        self,
        draws: pd.DataFrame,
        labels: pd.DataFrame,
        gradings: pd.DataFrame,
        *,
        fit: pd.DataFrame | None = None,
        live: Collection[str] = (),
        scale: Scale = PASS_FAIL,
    ) -> None:
        self.draws = draws
        self.all_draws = Selection(pd.Index(draws["draw_id"]))
        self.items: Ints = pd.factorize(draws["item_id"])[0].astype(np.int64)
        self.scale = scale
        self._labels = labels
        self._fit = fit
        self._live = live
        self._scored = attempts_table(gradings[gradings["repeat"] == 0])
        self._judges: dict[str, Marks] = {}
        self._people: dict[str | None, Person] = {}

    @classmethod
    def of(
        cls,
        study: IntakeStudy,
        draws: pd.DataFrame,
        labels: pd.DataFrame,
        fit: pd.DataFrame,
        gradings: pd.DataFrame,
        retries: pd.DataFrame,
    ) -> "Evidence":
        """From a volume's tables. Where a draw was asked about twice, the second attempt counts."""
        return cls(draws, labels, last_attempts(gradings, retries), fit=fit, live=study.live)

    def on(self, criterion: Criterion) -> "Evidence":
        if not criterion.id and criterion.scale is self.scale:
            return self
        rows = criterion.rows
        fit = None if self._fit is None else rows(self._fit)
        return Evidence(
            self.draws, rows(self._labels), rows(self._scored), fit=fit, live=self._live, scale=criterion.scale
        )

    def __len__(self) -> int:
        return len(self.items)

    def among(self, draw_ids: "pd.Series[str]") -> Bools:
        return np.asarray(self.all_draws.draw_ids.isin(draw_ids))

    def _aligned(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows.set_index("draw_id").reindex(self.all_draws.draw_ids)

    @cached_property
    def labels(self) -> LabelList:
        return LabelList.of(self._labels, self.all_draws.draw_ids, self.scale)

    def person(self, labeller: str | None) -> Person:
        if labeller not in self._people:
            self._people[labeller] = self._person(labeller, self.labels.by([labeller]))
        return self._people[labeller]

    def reference(self, study: IntakeStudy, *, without: str | None = None) -> Person:
        """Whose labels decide. A labeller is set against a consensus ``without`` their own."""
        if not study.consensus:
            return self.person(study.reference)
        return self._person(study.reference, self.labels.by([one for one in study.consensus if one != without]))

    def _person(self, name: str | None, labels: LabelList) -> Person:
        codes = labels.votes.consensus()
        decided = labels.votes.cast > 0
        return Person(
            name,
            self.all_draws,
            labels.scale,
            codes,
            unsure=(np.bincount(labels.draws, minlength=len(self)) > 0) & ~decided,
            split=decided & np.isnan(codes),
            weights=labels.least_weights,
            weighted=labels.weighted,
        )

    @cached_property
    def _rows_by_judge(self) -> Mapping[Hashable, Any]:
        return self._scored.groupby("judge").indices

    def attempts(self, judge: str) -> pd.DataFrame:
        return self._scored.take(self._rows_by_judge.get(judge, []))

    def fit(self, judge: str) -> pd.DataFrame | None:
        """Step two's rows for a live judge."""
        return self._fit[self._fit["judge"] == judge] if self._fit is not None and judge in self._live else None

    def judge(self, name: str) -> Marks:
        if name not in self._judges:
            self._judges[name] = self._do_nothing() if name == self.scale.do_nothing.name else self._marks(name)
        return self._judges[name]

    def _marks(self, name: str) -> Marks:
        """A recorded judge's missing draw counts as unusable: leaving rows out must not improve its score."""
        own = self.attempts(name)
        columns = ["draw_id", "verdict", "cause", "truncated", "probability"]
        orders = [self._aligned(own.loc[own["swapped"] == swapped, columns]) for swapped in self.scale.orders]
        marks = Marks.of(self.all_draws, self.scale, np.column_stack([self.scale.codes(o["verdict"]) for o in orders]))
        causes = reduce(pd.Series.fillna, (rows["cause"].where(rows["verdict"].isna()) for rows in orders))
        asked = np.ones(len(self), dtype=bool)
        cut = self.among(own.loc[own["truncated"], "draw_id"])
        if (fit := self.fit(name)) is not None:
            fit = fit[fit["chosen"]]
            asked = self.among(fit["draw_id"])
            cut = cut if len(own) else self.among(fit.loc[fit["cut_by_us"] | fit["cut_by_model"], "draw_id"])
        probability = orders[0]["probability"].to_numpy(dtype=float, na_value=np.nan)
        return replace(
            marks,
            all_draws=marks.all_draws
            if np.isnan(probability).all()
            else marks.all_draws.showing(probability=probability),
            lost=marks.lost | causes.notna().to_numpy(),
            withheld=(causes == WITHHELD).to_numpy(),
            asked=asked,
            cut=cut,
            cause=causes.to_numpy(dtype=object, na_value=MISSING if fit is None else NOT_ASKED),
            probability=probability,
            owed=int(own["stopped"].notna().sum()),
        )

    def _do_nothing(self) -> Marks:
        scale = self.scale
        said = scale.do_nothing_verdict(self.labels.codes) if self.labels.scale is scale else scale.best
        codes = [scale.code(scale.swap(said) if swapped else said) for swapped in scale.orders]
        return replace(
            Marks.of(self.all_draws, scale, np.full((len(self), len(codes)), codes, dtype=np.float64)),
            does_nothing=True,
        )

    def votes(self, judges: Iterable[str], cut_draws: str) -> PanelVotes:
        fails = np.zeros(len(self), dtype=np.int64)
        cast = np.zeros(len(self), dtype=np.int64)
        for marks in map(self.judge, judges):
            counts = marks.deciding(cut_draws).counted
            fails += marks.failed & counts
            cast += counts
        return PanelVotes(fails, cast)

    def majority(self, seats: Sequence[str], cut_draws: str) -> Marks:
        """The PASS or FAIL of more than half of the seats, and no verdict where there is none."""
        votes = self.votes(seats, cut_draws)
        most = [2 * votes.fails > len(seats), 2 * (votes.cast - votes.fails) > len(seats)]
        codes = np.select(most, [PASS_FAIL.code(FAIL), PASS_FAIL.code(PASS)], np.nan)
        return Marks.of(self.all_draws, PASS_FAIL, codes[:, np.newaxis], shown_as="panel")


def entrants(study: IntakeStudy, scale: Scale) -> tuple[str, ...]:
    """Every judge that is scored: the do-nothing judge, and then the roster."""
    return (scale.do_nothing.name, *study.roster)
