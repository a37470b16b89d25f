"""Clears the queue for a volume that the ledger has halted. The reservation, not this, is what holds the cap."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import dagster as dg

from stamp_dagster.automation.cursors import EVERY_TICK, Cursor
from stamp_dagster.automation.passage import BATCH_TAG, Passage
from stamp_dagster.automation.runs import cancel_if_still, find_runs, is_in_use, partition_of
from stamp_dagster.automation.work import JOBS, legs_of
from stamp_dagster.calls.bookkeeper import halt_terms
from stamp_dagster.calls.budget import read_caps
from stamp_dagster.calls.kinds import terms_of
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.study import Study
from stamp_dagster.pipeline import graph, read_volume
from stamp_dagster.record.journal.ledger import Ledger
from stamp_dagster.resources import dagster_internals as internals
from stamp_dagster.resources.partitions import Partition
from stamp_dagster.resources.workspace import WorkspaceResource
from stamp_dagster.warehouse.freshness import freshness_of

HALT_TAG = "stamp/halted"
_CURSOR = Cursor(Passage)
_WAITING = [dg.DagsterRunStatus.QUEUED, dg.DagsterRunStatus.STARTING]


class Halt(NamedTuple):
    study: Study
    reason: str


@dg.sensor(jobs=list(JOBS.values()), minimum_interval_seconds=EVERY_TICK, default_status=dg.DefaultSensorStatus.RUNNING)
def budget_sensor(context: dg.SensorEvaluationContext, workspace: WorkspaceResource) -> dg.SensorResult:
    """Cancels the backfills and queued paid runs of a volume at its cap, says why, and has a partial report made."""
    instance = context.instance
    halted = standing_halts(workspace.paths)
    cut_short = {volume: one for volume, one in _CURSOR.read(context).items() if volume in halted}
    cut_short |= {volume: Passage() for volume in _cancel_backfills(context, halted)}
    _cancel_waiting_runs(instance, halted)
    requests = []
    for volume, passage in list(cut_short.items()):
        if not is_in_use(instance, workspace.paths, volume):
            # While the halt stands these runs buy nothing: they store what was graded, and mark the rest as owed.
            with freshness_of(workspace.paths, volume) as freshness:
                if passage.stage:
                    requests += passage.go_on(instance, freshness)
                else:
                    requests += passage.start(instance, freshness, legs_of(freshness.study)[1:])
            if passage.stage is None:
                del cut_short[volume]
    said = "\n".join(f"{volume} is halted. {halt.reason}" for volume, halt in halted.items()) or "No volume is halted."
    cursor = _CURSOR.write(cut_short)
    return dg.SensorResult(run_requests=requests, skip_reason=None if requests else said, cursor=cursor)


def standing_halts(workspace: Workspace) -> dict[str, Halt]:
    halted = {}
    if Ledger.exists(workspace.record):
        with Ledger(workspace.record) as ledger:
            for volume in ledger.halted_volumes():
                with suppress(InputError):  # A volume that can't be read can't spend.
                    study = read_volume(workspace, volume).study
                    terms = halt_terms(study, read_caps(workspace, volume, study.plan_model()))
                    if reason := ledger.standing_halt(volume, terms):
                        halted[volume] = Halt(study, reason)
    return halted


def _cancel_backfills(context: dg.SensorEvaluationContext, halted: dict[str, Halt]) -> Iterator[str]:
    """Yields the volume of each. Backfills go first, or they would queue new runs."""
    paid = [dg.AssetKey(name) for name, step in graph().items() if step.paid]
    for backfill in internals.active_backfills(context.instance, paid) if halted else ():
        for volume in halted.keys() & {
            one.volume for one in map(Partition.parse, backfill.partition_keys) if one.member
        }:
            internals.cancel_backfill(context.instance, backfill.id, {HALT_TAG: halted[volume].reason})
            context.log.warning(f"Cancelled backfill {backfill.id}. {volume}: {halted[volume].reason}")
            yield volume


def _cancel_waiting_runs(instance: dg.DagsterInstance, halted: dict[str, Halt]) -> None:
    """Running ones are left to stop themselves: ending one in the middle of a call would lose a paid reply."""
    for run in find_runs(instance, statuses=_WAITING) if halted else ():
        volume, member = partition_of(run)
        if volume not in halted or BATCH_TAG in run.tags:  # A sensor's runs lead to the partial report.
            continue
        study, reason = halted[volume]
        steps = (graph().get(key.path[-1]) for key in run.asset_selection or ())
        collects = run.job_name == JOBS["collect"].name or any(step and step.stage == "collect" for step in steps)
        file = (study.models if collects else study.callees).get(member or "")
        costs = file and not terms_of(file).free
        unwanted = costs or internals.BACKFILL_TAG in run.tags
        if unwanted and cancel_if_still(instance, run, _WAITING, f"Halted by the budget. {reason}"):
            internals.tag_run(instance, run.run_id, {HALT_TAG: reason})
