"""Notices a new or changed volume folder, takes it through the stages, and resumes it after an outage."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

import dagster as dg

from stamp_dagster.assets.factory import INCOMPLETE_TAG, describe_stops
from stamp_dagster.automation.budget_sensor import standing_halts
from stamp_dagster.automation.cursors import EVERY_TICK, Cursor
from stamp_dagster.automation.passage import Passage
from stamp_dagster.automation.runs import COMMAND_TAG, clear_dead_runs, is_in_use, latest_run
from stamp_dagster.automation.signs import inputs_sign, outputs_sign
from stamp_dagster.automation.work import JOBS, legs_of
from stamp_dagster.calls.stops import Stop, StopKind
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import Workspace
from stamp_dagster.pipeline import graph
from stamp_dagster.record.journal.reconnect import seconds_in
from stamp_dagster.resources.partitions import Partition, register
from stamp_dagster.resources.workspace import WorkspaceResource
from stamp_dagster.warehouse.freshness import PLAN, Freshness, Status, freshness_of
from stamp_dagster.warehouse.parquet import Part

FIRST_WAIT_SECONDS = 60
LONGEST_WAIT_SECONDS = 6 * 3600
MOST_RESUMES = 12
"""About a day of them. A failed call can be billed, so they do not go on for ever."""
_CUT_OFF = Stop(StopKind.OUTAGE, "A run lost its worker or its servers.")


@dataclass
class Watch:
    """What the sensor remembers of one volume between ticks."""

    signature: str
    settled: bool = False
    passage: Passage = field(default_factory=Passage)
    outputs: str = ""
    """The sign of its results when they were last looked at."""
    waiting: str = ""
    """Why it is not complete."""
    resumes: int = 0
    resume_at: float | None = None

    @property
    def status(self) -> str:
        if not self.settled:
            return "waiting for its files to stop changing."
        if self.passage.stage:
            return f"the {self.passage.stage} stage is running."
        return self.passage.trouble or self.waiting


_CURSOR = Cursor(Watch)


@dg.sensor(jobs=list(JOBS.values()), minimum_interval_seconds=EVERY_TICK, default_status=dg.DefaultSensorStatus.RUNNING)
def volume_sensor(context: dg.SensorEvaluationContext, workspace: WorkspaceResource) -> dg.SensorResult:
    """Runs each new or changed folder under `assets/` once its files stop changing, and resumes after an outage."""
    clear_dead_runs(context.instance, workspace.paths)
    before = _CURSOR.read(context)
    watches = {}
    requests = []
    for volume in workspace.paths.volumes():
        watch = watches[volume] = before.get(volume, Watch(""))
        if watch.passage.is_running(context.instance):
            continue
        if (signature := inputs_sign(workspace.paths, volume)) != watch.signature:
            watches[volume] = Watch(signature)
            continue
        said = watch.passage.trouble
        try:
            requests += _advance(context.instance, workspace.paths, volume, watch)
        except InputError as error:
            watch.passage = Passage(trouble=f"not run. {error}")
            watch.settled = True
        if watch.passage.trouble not in ("", said):
            watch.outputs = outputs_sign(workspace.paths, volume)
            context.log.error(f"{volume}: {watch.passage.trouble}")
    status = "\n".join(f"{volume}: {watch.status}" for volume, watch in watches.items() if watch.status)
    return dg.SensorResult(
        run_requests=requests,
        skip_reason=None if requests else status or "Every volume is up to date.",
        cursor=_CURSOR.write(watches),
    )


def _advance(instance: dg.DagsterInstance, workspace: Workspace, volume: str, watch: Watch) -> list[dg.RunRequest]:
    due = watch.resume_at is not None and watch.resume_at <= time.time()
    if watch.settled and not (watch.passage.stage or due or outputs_sign(workspace, volume) != watch.outputs):
        return []
    with freshness_of(workspace, volume) as freshness:
        if watch.passage.stage:
            requests = watch.passage.go_on(instance, freshness)
            if requests or watch.passage.trouble:
                return requests
        elif is_in_use(instance, workspace, volume):
            watch.waiting = "a run is under way."
            return []
        changed = not watch.settled
        watch.settled = True
        watch.outputs = outputs_sign(workspace, volume)
        register(instance, freshness.study)
        freshness.study.refuse_unsealed_calls()
        watch.passage = Passage(cut_off=watch.passage.cut_off)
        if changed and freshness.all_current() and not _is_in_history(instance, volume):
            for part in freshness.parts():  # They are made again from the journal, so that the UI has them.
                freshness.store.path(part).unlink()
        if not _should_run(instance, freshness, watch, changed=changed, due=due):
            return []
        return watch.passage.start(instance, freshness, legs_of(freshness.study))


def _is_in_history(instance: dg.DagsterInstance, volume: str) -> bool:
    """It is not after a move to PostgreSQL, which leaves Dagster's history behind."""
    wanted = dg.AssetRecordsFilter(dg.AssetKey("report"), asset_partitions=[volume])
    return bool(instance.fetch_materializations(wanted, limit=1).records)


def _should_run(instance: dg.DagsterInstance, freshness: Freshness, watch: Watch, *, changed: bool, due: bool) -> bool:
    """If it should not, ``watch`` says what the volume waits for."""
    watch.waiting = ""
    watch.resume_at = None
    if freshness.all_current():
        watch.resumes = 0
        watch.passage.cut_off = False
        return False
    stops = [_CUT_OFF] * watch.passage.cut_off + list(freshness.stops(freshness.parts()))
    same_files = freshness.status(Part(graph()[PLAN])) is Status.CURRENT
    if same_files and (why := _needs_a_person(instance, freshness, stops)):
        watch.waiting = f"{why} It waits for you."
        return False
    if changed:
        return True
    if not stops:
        watch.waiting = "not up to date. Materialise it, or change a file."
    elif watch.resumes >= MOST_RESUMES:
        watch.waiting = f"{describe_stops(stops)} It was resumed {MOST_RESUMES} times, and now waits for you."
    elif due:
        watch.resumes += 1
        return True
    else:
        first = seconds_in("STAMP_RESUME_SECONDS", FIRST_WAIT_SECONDS)
        watch.resume_at = time.time() + min(first * 2**watch.resumes, LONGEST_WAIT_SECONDS)
        at = datetime.fromtimestamp(watch.resume_at, UTC)
        watch.waiting = f"{describe_stops(stops)} It resumes by itself at {at:%H:%M:%S} UTC."
    return False


def _needs_a_person(instance: dg.DagsterInstance, freshness: Freshness, stops: Sequence[Stop]) -> str:
    """Why running the same files again would be against someone's wish, or of no use."""
    volume = freshness.study.volume
    kinds = {stop.kind for stop in stops}
    if kinds & {StopKind.INTERRUPT, StopKind.ACCOUNT}:
        return describe_stops(stops)
    # After a cut, a halted volume still needs its partial report, and buys nothing.
    if StopKind.HALT in kinds and _CUT_OFF not in stops and volume in standing_halts(freshness.store.workspace):
        return describe_stops(stops)
    last = latest_run(instance, {Partition(volume, part.member) for part in freshness.parts()})
    if last and COMMAND_TAG in last.tags and not (last.is_success or INCOMPLETE_TAG in last.tags):
        return f"Incomplete. `stamp run` was stopped, or failed (run {last.run_id[:8]})."
    return ""
