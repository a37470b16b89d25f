"""Lines up labels and verdicts on a volume's draws, as arrays, and says on which draws each rater counts."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stamp_dagster.core.attempts import attempts_table, last_attempts
from stamp_dagster.core.selection import Selection
from stamp_dagster.core.words import FAIL, MISSING, NOT_ASKED, PASS, UNSURE, WITHHELD
from stamp_dagster.scales.pass_fail import PASS_FAIL
from stamp_dagster.stats.agreement import Bools, Floats, Ints
from stamp_dagster.studies.intake.plan import IntakeStudy

NOT_OFFERED = "not among the draws that the judge may be asked about"


def as_words(failed: Bools, usable: Bools) -> "pd.Categorical[str]":
    """Verdicts as a selection shows them, in a byte for each draw."""
    return pd.Categorical.from_codes(np.where(usable, failed, -1), pd.Index([PASS, FAIL]))


@dataclass(frozen=True)
class Marks:
    """What one judge, or a majority of judges, made of each draw."""

    all_draws: Selection
    """With no condition, and showing the verdicts."""
    failed: Bools
    usable: Bools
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
    def of(cls, draws: Selection, failed: Bools, usable: Bools, shown_as: str = "verdict") -> "Marks":
        """Marks that are asked for where they are usable, and never cut."""
        shown = draws.showing(**{shown_as: as_words(failed, usable)})
        never = np.zeros_like(usable)
        n = len(usable)
        return cls(shown, failed & usable, usable, never, usable, never, np.full(n, None), np.full(n, np.nan))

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
    """A labeller's labels, with the inverse of each labelled draw's chance of selection."""

    name: str | None
    all_draws: Selection
    """With no condition, and showing the labels and the weights."""
    failed: Bools
    usable: Bools
    unsure: Bools
    weights: Floats
    weighted: bool

    @property
    def answered(self) -> Selection:
        why = f"no label from {self.name}" if self.name else "no label"
        return self.all_draws.where(self.usable | self.unsure, why)

    @property
    def labelled(self) -> Selection:
        return self.answered.where(self.usable, f"labelled {UNSURE} by {self.name}")


class Votes(NamedTuple):
    """For each draw, how many of some judges failed it, and how many gave a verdict that counts."""

    fails: Ints
    cast: Ints


class Evidence:
    """A volume's draws, with each labeller's labels and each judge's scored grading."""

    def __init__(
        self,
        draws: pd.DataFrame,
        labels: pd.DataFrame,
        gradings: pd.DataFrame,
        *,
        fit: pd.DataFrame | None = None,
        live: Collection[str] = (),
    ) -> None:
        self.all_draws = Selection(pd.Index(draws["draw_id"]))
        self.items: Ints = pd.factorize(draws["item_id"])[0].astype(np.int64)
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

    def __len__(self) -> int:
        return len(self.items)

    def among(self, draw_ids: "pd.Series[str]") -> Bools:
        return np.asarray(self.all_draws.draw_ids.isin(draw_ids))

    def _aligned(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows.set_index("draw_id").reindex(self.all_draws.draw_ids)

    def person(self, labeller: str | None) -> Person:
        if labeller not in self._people:
            self._people[labeller] = self._person(labeller)
        return self._people[labeller]

    def _person(self, labeller: str | None) -> Person:
        rows = self._aligned(
            self._labels.loc[self._labels["labeller"] == labeller, ["draw_id", "verdict", "selection_probability"]]
        )
        usable = rows["verdict"].isin(PASS_FAIL.values).to_numpy()
        failed = (rows["verdict"] == FAIL).to_numpy()
        chances = rows["selection_probability"].to_numpy(dtype=float, na_value=np.nan)
        weights = 1 / np.nan_to_num(chances, nan=1.0)
        return Person(
            labeller,
            self.all_draws.showing(label=as_words(failed, usable), weight=weights),
            failed=failed,
            usable=usable,
            unsure=rows["verdict"].notna().to_numpy() & ~usable,
            weights=weights,
            weighted=bool((~np.isnan(chances[usable])).any()),
        )

    def attempts(self, judge: str) -> pd.DataFrame:
        return self._scored[self._scored["judge"] == judge]

    def fit(self, judge: str) -> pd.DataFrame | None:
        """Step two's rows for a live judge."""
        return self._fit[self._fit["judge"] == judge] if self._fit is not None and judge in self._live else None

    def judge(self, name: str) -> Marks:
        if name not in self._judges:
            self._judges[name] = self._do_nothing() if name == PASS_FAIL.do_nothing.name else self._marks(name)
        return self._judges[name]

    def _marks(self, name: str) -> Marks:
        """A recorded judge's missing row counts as unusable: leaving rows out must not improve its score."""
        own = self.attempts(name)
        rows = self._aligned(own[["draw_id", "verdict", "cause", "truncated", "probability"]])
        asked = np.ones(len(self), dtype=bool)
        cut = rows["truncated"].to_numpy(dtype=bool, na_value=False)
        if (fit := self.fit(name)) is not None:
            fit = fit[fit["chosen"]]
            asked = self.among(fit["draw_id"])
            cut = cut if len(own) else self.among(fit.loc[fit["cut_by_us"] | fit["cut_by_model"], "draw_id"])
        return replace(
            Marks.of(self.all_draws, (rows["verdict"] == FAIL).to_numpy(), rows["verdict"].notna().to_numpy()),
            withheld=(rows["cause"] == WITHHELD).to_numpy(),
            asked=asked,
            cut=cut,
            cause=rows["cause"].to_numpy(dtype=object, na_value=MISSING if fit is None else NOT_ASKED),
            probability=rows["probability"].to_numpy(dtype=float, na_value=np.nan),
            owed=int(own["stopped"].notna().sum()),
        )

    def _do_nothing(self) -> Marks:
        failed = np.full(len(self), PASS_FAIL.do_nothing.verdict == FAIL)
        return replace(Marks.of(self.all_draws, failed, np.ones_like(failed)), does_nothing=True)

    def votes(self, judges: Iterable[str], cut_draws: str) -> Votes:
        fails = np.zeros(len(self), dtype=np.int64)
        cast = np.zeros(len(self), dtype=np.int64)
        for marks in map(self.judge, judges):
            counts = marks.deciding(cut_draws).counted
            fails += marks.failed & counts
            cast += counts
        return Votes(fails, cast)

    def majority(self, seats: Sequence[str], cut_draws: str) -> Marks:
        """The verdict of more than half of the seats, and no verdict where there is none."""
        votes = self.votes(seats, cut_draws)
        failed = 2 * votes.fails > len(seats)
        passed = 2 * (votes.cast - votes.fails) > len(seats)
        return Marks.of(self.all_draws, failed, failed | passed, shown_as="panel")


def entrants(study: IntakeStudy) -> tuple[str, ...]:
    """Every judge that is scored: the do-nothing judge, and then the roster."""
    return (PASS_FAIL.do_nothing.name, *study.roster)
