"""One tuning, from the choice of a method to the new version's files."""

from dataclasses import dataclass
from importlib.util import find_spec

from stamp_dagster.calls.kinds import is_chat_kind
from stamp_dagster.calls.watcher import Watcher
from stamp_dagster.core.errors import InputError, StoppedError, quote, suggest
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.volume import Volume
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.tuning.account import Tuning
from stamp_dagster.studies.tuning.cut_off import may_have_a_cut_off, tune_cut_off
from stamp_dagster.studies.tuning.dev_set import DevSet
from stamp_dagster.studies.tuning.examples import tune_examples
from stamp_dagster.studies.tuning.new_file import write_version
from stamp_dagster.studies.tuning.versions import Method, Tuned
from stamp_dagster.studies.tuning.writer import Writer
from stamp_dagster.studies.volume.beginning import begin_run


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
) -> Tuning:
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
        tuned = _tune_by(method, dev, options)
    except StoppedError as stop:
        tuned = Tuned(None, "It stopped before it had tried a new version.", stopped=str(stop))
    files = []
    if tuned.version:
        heading = f"Tuned from {judge} by {method}, on the dev items of {study.volume}."
        taken = {*study.roster, *volume.gradings["judge"].unique()}
        files = write_version(workspace, tuned.version, judge, options.name, taken, heading)
    return Tuning(dev, method, tuned, files)


def _tune_by(method: Method, dev: DevSet, options: Options) -> Tuned:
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
