"""What one tuning came to, in words and as JSON."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stamp_dagster.core.figures import Figure, not_measured
from stamp_dagster.core.words import counted
from stamp_dagster.report import numbers
from stamp_dagster.report.tables import Table
from stamp_dagster.studies.intake.step_four import above
from stamp_dagster.studies.tuning.dev_set import DevSet
from stamp_dagster.studies.tuning.versions import Method, Tuned
from stamp_dagster.studies.volume.comparing import json_entry


@dataclass(frozen=True)
class Tuning:
    dev: DevSet
    method: Method
    tuned: Tuned
    files: list[Path]

    @property
    def gain(self) -> Figure:
        check = self.tuned.check
        return check.difference("the new version", self.dev.judge) if check else not_measured(self.tuned.note)

    @property
    def lost(self) -> int:
        """Checked draws on which the judge's verdict counts, and the new version's does not."""
        if not (check := self.tuned.check):
            return 0
        return (check.a.offered & check.b.deciding(check.cut_draws)).size - check.selection.size

    @property
    def is_gain(self) -> bool:
        """A version that loses many verdicts may gain on the rest only by leaving out the hard ones."""
        gain = self.gain
        if gain.low is None or not gain.n:
            return False
        lost_share = self.lost / (self.lost + gain.n)
        return gain.low > 0 and not above(lost_share, self.dev.study.plan.intake.max_unusable_share)

    def scores(self) -> dict[str, dict[str, float | None]]:
        """The deciding score and its parts, before and after."""
        if not (check := self.tuned.check) or self.gain.value is None:
            return {}
        scale = self.dev.criterion.scale
        sums = {"before": check.tally(check.b).sums, "after": check.tally(check.a).sums}
        scores = (scale.deciding, *scale.scores_in("part"))
        return {score.name: {when: float(score.statistic(one)) for when, one in sums.items()} for score in scores}

    def as_json(self) -> dict[str, Any]:
        return {
            "format": 1,
            "volume": self.dev.study.volume,
            "judge": self.dev.judge,
            "method": self.method,
            "version": self.files[0].stem if self.files else None,
            "files": list(map(self.dev.workspace.relative, self.files)),
            "note": self.tuned.note,
            "scores": self.scores(),
            "gain": json_entry(self.gain),
            "gain_shown": self.is_gain,
            "lost": self.lost,
            "complete": not self.tuned.stopped,
        }

    def describe(self) -> Iterator[str | Table]:
        dev = self.dev
        size = f"{counted(len(dev.draws), 'labelled draw')} on {counted(dev.draws['item_id'].nunique(), 'dev item')}"
        yield f"Tuning {dev.judge} by {self.method}, with {size}.\n{self.tuned.note}"
        if scores := self.scores():
            titles = {score.name: score.title for score in dev.criterion.scale.scores}
            rows = [[titles[name], *map(numbers.decimal, own.values())] for name, own in scores.items()]
            title = f"{self.tuned.checked_by}: {counted(self.gain['n'], 'draw')}"
            yield Table.of("tuned", title, ["Score", dev.judge, self.files[0].stem], rows)
        yield f"\n{self._finding()}"
        if self.lost:
            yield f"It also has no verdict that counts on {counted(self.lost, 'draw')} where {dev.judge} has one."
        if not self.files:
            yield "No file was written."
            return
        if self.method != "examples" and dev.study.criteria[1:]:
            yield f"The change holds on the other criteria too, but was measured on {dev.criterion.id} alone."
        name = self.files[0].stem
        volume = dev.study.volume
        yield f"It is in {' and '.join(map(dev.workspace.relative, self.files))}."
        compare = f"stamp compare {volume} {name} {dev.judge}"
        yield f"Next: list {name} as a candidate in the plan, then `stamp run {volume}` and `{compare}`."

    def _finding(self) -> str:
        gain = self.gain
        if gain.value is None:
            return "Its gain is not measured." if self.tuned.version else "No gain was found."
        change = f"{self.dev.criterion.scale.deciding.title} changes by {numbers.with_interval(gain)}."
        if self.is_gain:
            return f"A gain was found. {change}"
        worse = gain.high is not None and gain.high < 0
        return f"No gain was found. {change}" + " That is a loss." * worse
