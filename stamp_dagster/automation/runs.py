"""Which runs are under way, and which belong to a command that is still alive."""

import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import dagster as dg
from filelock import FileLock, Timeout

from stamp_dagster.automation.worker_runs import fail_abandoned_runs
from stamp_dagster.core.errors import StoppedError
from stamp_dagster.core.settings import Workspace
from stamp_dagster.resources.dagster_internals import PARTITION_TAG, mark_canceled
from stamp_dagster.resources.partitions import Partition

COMMAND_TAG = "stamp/command"


UNFINISHED = [
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.QUEUED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
    dg.DagsterRunStatus.CANCELING,
]


@contextmanager
def command_tags(workspace: Workspace) -> Iterator[dict[str, str]]:
    """Tags for a command's runs. They name a lock that is held for as long as the command lives."""
    token = uuid.uuid4().hex
    path = workspace.scratch / "locks" / token
    try:
        with FileLock(path):
            try:
                yield {COMMAND_TAG: token}
            except Exception:
                if path.exists():
                    raise
                raise StoppedError(
                    f"{workspace.scratch} was deleted during the run. Run it again: no call is paid for twice."
                ) from None
    finally:
        path.unlink(missing_ok=True)


def clear_dead_runs(instance: dg.DagsterInstance, workspace: Workspace) -> None:
    """A killed command's or worker's run would stay "started", and hold a slot in the queue, for ever."""
    fail_abandoned_runs(instance, workspace)
    for run in find_runs(instance, statuses=UNFINISHED):
        if COMMAND_TAG in run.tags and not _command_is_alive(workspace, run):
            cancel_if_still(instance, run, UNFINISHED, "The command that ran this has ended.")


def cancel_if_still(
    instance: dg.DagsterInstance, run: dg.DagsterRun, statuses: Collection[dg.DagsterRunStatus], why: str
) -> bool:
    """It may have moved on since it was listed. No process is signalled: Dagster would fail one that is starting."""
    current = instance.get_run_by_id(run.run_id)
    if current is None or current.status not in statuses:
        return False
    mark_canceled(instance, current, why)
    return True


def find_runs(instance: dg.DagsterInstance, limit: int | None = None, **filters: Any) -> list[dg.DagsterRun]:
    """Newest first. The filters are those of ``RunsFilter``."""
    return [record.dagster_run for record in instance.get_run_records(dg.RunsFilter(**filters), limit=limit)]


def partition_of(run: dg.DagsterRun) -> Partition:
    return Partition.parse(run.tags.get(PARTITION_TAG, ""))


def latest_run(instance: dg.DagsterInstance, partitions: Iterable[Partition]) -> dg.DagsterRun | None:
    return next(iter(find_runs(instance, 1, tags={PARTITION_TAG: [one.key for one in partitions]})), None)


def is_in_use(instance: dg.DagsterInstance, workspace: Workspace, volume: str) -> bool:
    if any(partition_of(run).volume == volume for run in find_runs(instance, statuses=UNFINISHED)):
        return True
    latest = latest_run(instance, [Partition(volume)])  # Between two stages a command has no run.
    return latest is not None and _command_is_alive(workspace, latest)


def _command_is_alive(workspace: Workspace, run: dg.DagsterRun) -> bool:
    token = run.tags.get(COMMAND_TAG, "")
    if not (token.isalnum() and (lock := workspace.scratch / "locks" / token).exists()):
        return False
    try:
        with FileLock(lock, timeout=0):
            return False
    except Timeout:
        return True
