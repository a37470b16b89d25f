"""The weekly drift check. It is a job, not an asset, so that materialising a volume never pays for one."""

import os
from contextlib import suppress

import dagster as dg

from stamp_dagster.calls.budget import read_plan
from stamp_dagster.core.errors import InputError, StampError
from stamp_dagster.core.settings import Workspace
from stamp_dagster.pipeline import read_volume, study_model
from stamp_dagster.publishing.pages import write_index
from stamp_dagster.record.drift_checks import read_checks
from stamp_dagster.resources.judges import JudgesResource
from stamp_dagster.resources.workspace import WorkspaceResource
from stamp_dagster.studies.watch.check import run_check
from stamp_dagster.studies.watch.terminal import about

VOLUME_TAG = "stamp/watch"
WEEKLY = "0 5 * * 1"


class Watched(dg.Config):
    volume: str


@dg.op
def drift_check(
    context: dg.OpExecutionContext, config: Watched, workspace: WorkspaceResource, judges: JudgesResource
) -> None:
    paths = workspace.paths
    try:
        with judges.logged(context.log) as watcher:
            check, why_stopped = run_check(paths, read_volume(paths, config.volume), watcher)
    except StampError as error:
        raise dg.Failure(str(error), allow_retries=False) from None
    write_index(paths)
    said = " ".join([*map(about, check.judges), *why_stopped])
    if check.alarm or why_stopped:
        raise dg.Failure(said, allow_retries=False)
    (context.log.warning if any(one.changes for one in check.judges) else context.log.info)(said)


@dg.job
def watch() -> None:
    """Asks a volume's watched judges again about its labelled draws, and fails on an alarm."""
    drift_check()


@dg.schedule(
    job=watch,
    cron_schedule=os.environ.get("STAMP_WATCH_CRON") or WEEKLY,
    default_status=dg.DefaultScheduleStatus.RUNNING,
)
def watch_schedule(workspace: WorkspaceResource) -> list[dg.RunRequest] | dg.SkipReason:
    """Each Monday morning (UTC), checks every volume whose plan has `[watch]`, under that section's cap."""
    requests = [
        dg.RunRequest(volume, dg.RunConfig({drift_check.name: Watched(volume=volume)}), {VOLUME_TAG: volume})
        for volume in workspace.paths.volumes()
        if _is_watched(workspace.paths, volume)
    ]
    return requests or dg.SkipReason("No plan has [watch].")


def _is_watched(workspace: Workspace, volume: str) -> bool:
    """A plan that can't be read must not end a watch in silence, so its run goes ahead and says what is wrong."""
    with suppress(InputError):
        return getattr(read_plan(workspace, volume, study_model().plan_model()), "watch", None) is not None
    return any(check.volume == volume for check in read_checks(workspace))
