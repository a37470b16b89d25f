"""Screens each volume whose current draws have not been screened."""

from functools import lru_cache
from typing import NamedTuple

import dagster as dg

from stamp_dagster.assets.factory import SCREEN_JOB
from stamp_dagster.automation.runs import clear_dead_runs, find_runs, is_in_use
from stamp_dagster.automation.signs import inputs_sign, outputs_sign
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import Workspace
from stamp_dagster.pipeline import graph
from stamp_dagster.resources.dagster_internals import PARTITION_TAG
from stamp_dagster.resources.partitions import Partition, register
from stamp_dagster.resources.workspace import WorkspaceResource
from stamp_dagster.studies.screen.plan import ScreenStudy
from stamp_dagster.warehouse.freshness import PLAN, Status, freshness_of
from stamp_dagster.warehouse.parquet import Part

SCREEN_TAG = "stamp/screen"
MOST_TRIES = 3

_FREE_JOB = dg.define_asset_job(
    SCREEN_JOB,
    dg.AssetSelection.assets(PLAN, "draws", "screen_flags"),
    description="Reads a volume's draws and screens them. It calls no judge.",
)
_PAID_JOB = dg.define_asset_job("judge_screen", "judge_screen_flags", description="The second, paid screen.")


class Screening(NamedTuple):
    study: ScreenStudy
    screened: bool
    waits_for_judge: bool


@dg.schedule(job=_FREE_JOB, cron_schedule="* * * * *", default_status=dg.DefaultScheduleStatus.RUNNING)
def screen_schedule(
    context: dg.ScheduleEvaluationContext, workspace: WorkspaceResource
) -> list[dg.RunRequest] | dg.SkipReason:
    """Screens each volume whose current draws have not been screened. It spends nothing."""
    requests = []
    notes = []
    clear_dead_runs(context.instance, workspace.paths)
    for volume in workspace.paths.volumes():
        found = _screening(workspace.paths, volume)
        if isinstance(found, str):
            notes.append(f"{volume}: not screened. {found}")
        elif found.screened:
            continue
        elif obstacle := _obstacle(context.instance, workspace.paths, found.study):
            notes.append(f"{volume}: not screened. {obstacle}")
        else:
            register(context.instance, found.study)
            requests.append(dg.RunRequest(volume, partition_key=volume, tags={SCREEN_TAG: found.study.fingerprint}))
    for note in notes:
        context.log.info(note)
    return requests or dg.SkipReason("\n".join(notes) or "Every volume's draws have been screened.")


@dg.schedule(job=_PAID_JOB, cron_schedule="* * * * *", default_status=dg.DefaultScheduleStatus.RUNNING)
def judge_screen_schedule(
    context: dg.ScheduleEvaluationContext, workspace: WorkspaceResource
) -> list[dg.RunRequest] | dg.SkipReason:
    """Where a plan names a judge as a second screen, runs it once on each newly screened version of the volume."""
    instance = context.instance
    requests = []
    for volume in workspace.paths.volumes():
        found = _screening(workspace.paths, volume)
        if isinstance(found, str) or not found.waits_for_judge or is_in_use(instance, workspace.paths, volume):
            continue
        register(instance, found.study)
        tags = {SCREEN_TAG: found.study.fingerprint}
        if not find_runs(instance, 1, job_name=_PAID_JOB.name, tags=tags):
            key = Partition(volume, found.study.plan.screen.judge).key
            assets = [dg.AssetKey("judge_screen_flags")]
            requests.append(dg.RunRequest(volume, partition_key=key, tags=tags, asset_selection=assets))
    return requests or dg.SkipReason("No plan is waiting for a paid screen.")


def _screening(workspace: Workspace, volume: str) -> Screening | str:
    """How far the volume has been screened, or why it can't be read."""
    return _look(workspace, volume, inputs_sign(workspace, volume), outputs_sign(workspace, volume))


@lru_cache(maxsize=1024)  # A schedule has no cursor. With this, a tick reads only the volumes that have changed.
def _look(workspace: Workspace, volume: str, *signs: str) -> Screening | str:
    try:
        with freshness_of(workspace, volume) as freshness:
            study = freshness.study

            def status(name: str, member: str | None = None) -> Status:
                return freshness.status(Part(graph()[name], member))

            if any(status("answers", model) in (Status.MISSING, Status.STALE) for model in study.models):
                return "Its answers have not been collected."
            judge = study.plan.screen.judge
            ready = judge and study.may_call and status(PLAN) is status("draws") is Status.CURRENT
            waits = ready and status("judge_screen_flags", judge) in (Status.MISSING, Status.STALE)
            return Screening(study, status("screen_flags") is Status.CURRENT, bool(waits))
    except (InputError, OSError) as error:
        return str(error)


def _obstacle(instance: dg.DagsterInstance, workspace: Workspace, study: ScreenStudy) -> str:
    if is_in_use(instance, workspace, study.volume):
        return "Another run is using it."
    tags = {PARTITION_TAG: study.volume, SCREEN_TAG: study.fingerprint}
    failed = find_runs(instance, MOST_TRIES, tags=tags, statuses=[dg.DagsterRunStatus.FAILURE])
    if len(failed) == MOST_TRIES:
        return f"The screen failed {MOST_TRIES} times. See the log of run {failed[0].run_id[:8]}, then materialise it."
    return ""
