"""One tuning, from the choice of a method to an account of what it found."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from stamp_dagster.calls.kinds import is_chat_kind
from stamp_dagster.calls.watcher import Watcher
from stamp_dagster.core.errors import InputError, StoppedError, quote, suggest
from stamp_dagster.core.figures import Figure, not_measured
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.volume import Volume
from stamp_dagster.core.words import counted
from stamp_dagster.report import numbers
from stamp_dagster.report.tables import Table
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.intake.step_four import above
from stamp_dagster.studies.tuning.cut_off import may_have_a_cut_off, tune_cut_off
from stamp_dagster.studies.tuning.dev_set import DevSet, Tuned
from stamp_dagster.studies.tuning.examples import tune_examples
from stamp_dagster.studies.tuning.new_file import write_version
from stamp_dagster.studies.tuning.writer import Writer
from stamp_dagster.studies.volume.beginning import begin_run
from stamp_dagster.studies.volume.comparing import json_entry

Method = Literal["cut-off", "examples", "rewrite"]


@dataclass(frozen=True)
class Options:
    method: Method | None
    name: str | None
    criterion: str | None
    examples: int
    writer: str | None
    rounds: int


def tune_judge(
    workspace: Workspace, volume: Volume[IntakeStudy], judge: str, options: Options, watcher: Watcher
) -> "Tuning":
    study = volume.study
    if not study.split:
        raise InputError(
            f"{study.volume} has no dev items, and a judge that is tuned on its test can't be confirmed by it. "
            "Add [split] to its plan, with dev = 0.4."
        )
    if judge not in study.roster:
        remedy = suggest(judge, study.roster) or " List it under [judges] in the plan."
        raise InputError(f"{quote(judge)} is not a judge in {study.volume}.{remedy}")
    if options.criterion is None and study.criteria[1:]:
        raise InputError(f"Give --criterion one of {', '.join(study.plan.criteria)}.")
    criterion = study.criteria[0] if options.criterion is None else study.criterion_named(options.criterion)
    dev = DevSet(workspace, volume, judge, criterion, watcher)
    method = options.method or ("cut-off" if may_have_a_cut_off(dev) else "examples")
    if dev.file.live:
        study.refuse_unsealed_calls()
    begin_run(workspace, volume)
    try:
        tuned = _by(method, dev, options)
    except StoppedError as stop:
        tuned = Tuned(None, "It stopped before it had tried a new version.", stopped=str(stop))
    files = []
    if tuned.version:
        heading = f"Tuned from {judge} by {method}, on the dev items of {study.volume}."
        taken = {*study.roster, *volume.gradings["judge"].unique()}
        files = write_version(workspace, tuned.version, judge, options.name, taken, heading)
    return Tuning(dev, method, tuned, files)


def _by(method: Method, dev: DevSet, options: Options) -> Tuned:
    if method == "cut-off":
        return tune_cut_off(dev)
    if not is_chat_kind(dev.file):
        raise InputError(f"{dev.judge} is of kind {dev.file.kind}, and only a chat model's prompt can be tuned.")
    if method == "examples":
        return tune_examples(dev, options.examples)
    if not find_spec("gepa"):
        raise InputError('A rewrite needs the gepa library. In your clone, run: pip install ".[tune]"')
    from stamp_dagster.studies.tuning.rewrite import tune_rewrite

    return tune_rewrite(dev, Writer(dev, options.writer or dev.judge), options.rounds)


@dataclass(frozen=True)
class Tuning:
    dev: DevSet
    method: Method
    tuned: Tuned
    files: list[Path]

    @property
    def gain(self) -> Figure:
        check = self.tuned.check
        return check.difference("the new version", self.dev.judge) if check else not_measured(self.tuned.said)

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
        return gain.low > 0 and not above(
            self.lost / (self.lost + gain.n), self.dev.study.plan.intake.max_unusable_share
        )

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
            "note": self.tuned.said,
            "scores": self.scores(),
            "gain": json_entry(self.gain),
            "gain_shown": self.is_gain,
            "lost": self.lost,
            "complete": not self.tuned.stopped,
        }

    def describe(self) -> Iterator[str | Table]:
        dev = self.dev
        size = f"{counted(len(dev.draws), 'labelled draw')} on {counted(dev.draws['item_id'].nunique(), 'dev item')}"
        yield f"Tuning {dev.judge} by {self.method}, with {size}.\n{self.tuned.said}"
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
