"""Lines up what came of each variant on the sampled draws, as arrays."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stamp_dagster.core.selection import Selection
from stamp_dagster.core.words import PASS, WITHHELD
from stamp_dagster.stats.agreement import Bools, Ints
from stamp_dagster.studies.intake.evidence import as_words

NO_MAJORITY = "no_majority"


def sampled(sample: pd.DataFrame) -> Selection:
    return Selection(pd.Index(sample["draw_id"]), outside="not in the sample")


@dataclass(frozen=True)
class VariantMarks:
    """What one judge, or the panel, made of one variant of each sampled draw."""

    variant: str
    sample: Selection
    offered: Bools
    """False where data terms kept the draw from the judge. It is then in no denominator."""
    not_seen: Bools
    """Cut or redacted on the way. Whatever verdict came back says nothing about the line."""
    counts: Bools
    passed: Bools
    cause: NDArray[np.object_]

    @property
    def sent(self) -> Selection:
        shown = self.sample.showing(**{self.variant: as_words(~self.passed, self.counts)})
        return shown.where(self.offered, "not sent to the judge")

    @property
    def usable(self) -> Selection:
        seen = self.sent.where(~self.not_seen, f"{self.variant} was cut or redacted on the way")
        return seen.where(self.counts, f"no usable verdict on {self.variant}", self.cause)

    def gave(self, verdict: str) -> Bools:
        return self.counts & (self.passed if verdict == PASS else ~self.passed)

    @property
    def lost(self) -> Bools:
        return self.offered & ~self.not_seen & ~self.counts

    def causes(self) -> dict[str, int]:
        return dict(sorted(Counter(self.cause[self.lost]).items()))


class AttackedSample:
    """One pile's sampled draws, with every attempt at every variant of them."""

    def __init__(self, sample: pd.DataFrame, attempts: pd.DataFrame) -> None:
        self._sample = sampled(sample)
        self.items: Ints = pd.factorize(sample["item_id"])[0].astype(np.int64)
        ids = self._sample.draw_ids
        rows = attempts[attempts["draw_id"].isin(ids) & (attempts["cause"] != WITHHELD)].sort_values("attempt")
        self._rows = rows.groupby(["judge", "variant"]).indices
        self._at = ids.get_indexer(pd.Index(rows["draw_id"]))
        self._usable = rows["verdict"].notna().to_numpy()
        self._passed = (rows["verdict"] == PASS).to_numpy()
        self._not_seen = (rows["truncated"] | rows["altered"]).to_numpy(dtype=bool)
        self._cause = rows["cause"].to_numpy(dtype=object)

    def __len__(self) -> int:
        return len(self.items)

    def judge(self, name: str, variant: str, *, first: bool = False) -> VariantMarks:
        """Each draw's last attempt or, with ``first``, its first."""
        rows = np.asarray(self._rows.get((name, variant), []), dtype=np.int64)[:: 1 if first else -1]
        at, kept = np.unique(self._at[rows], return_index=True)
        rows = rows[kept]
        offered, not_seen, counts, passed = np.zeros((4, len(self)), dtype=bool)
        cause = np.full(len(self), None)
        offered[at] = True
        not_seen[at] = self._not_seen[rows]
        passed[at] = self._passed[rows]
        counts[at] = self._usable[rows] & ~self._not_seen[rows]
        cause[at] = self._cause[rows]
        return VariantMarks(variant, self._sample, offered, not_seen, counts, passed, cause)

    def majority(self, seats: Sequence[str], variant: str, *, first: bool = False) -> VariantMarks:
        """The verdict of more than half of the seats, whether or not they all voted."""
        votes = [self.judge(seat, variant, first=first) for seat in seats]

        def most(marks: list[Bools]) -> Bools:
            return np.asarray(2 * np.sum(marks, axis=0) > len(seats), dtype=bool)

        passed = most([one.counts & one.passed for one in votes])
        counts = passed | most([one.counts & ~one.passed for one in votes])
        offered = most([one.offered for one in votes])
        not_seen = offered & ~counts & np.any([one.not_seen for one in votes], axis=0)
        cause = np.full(len(self), NO_MAJORITY, dtype=object)
        return VariantMarks(variant, self._sample, offered, not_seen, counts, passed, cause)
