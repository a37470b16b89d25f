"""Which runs a Celery worker still has. Celery itself goes on calling a killed worker's task "started"."""

import time
from contextlib import suppress

import dagster as dg
from filelock import FileLock, Timeout

from stamp_dagster.core.settings import Workspace
from stamp_dagster.record.journal.storage import read_servers
from stamp_dagster.resources.dagster_internals import CELERY_TASK_TAG, mark_failed

QUEUE = "dagster"
_OVERDUE_SECONDS = 30
_HANDOVER_SECONDS = 5
_LAUNCHED = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]


def run_lock(workspace: Workspace, run_id: str) -> FileLock:
    """A worker holds this from before a run starts until it has ended."""
    return FileLock(workspace.scratch / "locks" / f"run-{run_id}")


def fail_abandoned_runs(instance: dg.DagsterInstance, workspace: Workspace) -> None:
    launched = [
        record
        for record in instance.get_run_records(dg.RunsFilter(statuses=_LAUNCHED))
        if CELERY_TASK_TAG in record.dagster_run.tags
    ]
    gone = [record for record in launched if record.start_time]
    overdue = [
        record
        for record in launched
        if not record.start_time and time.time() - record.update_timestamp.timestamp() > _OVERDUE_SECONDS
    ]
    if overdue and _queue_is_empty(workspace):  # The broker lost these, or a worker died as it took one.
        time.sleep(_HANDOVER_SECONDS)  # Unless a worker took one a moment ago, and is about to lock it.
        gone += overdue
    for record in gone:
        with suppress(Timeout), run_lock(workspace, record.dagster_run.run_id).acquire(timeout=0):
            run = instance.get_run_by_id(record.dagster_run.run_id)
            if run and not run.is_finished:
                mark_failed(instance, run, "No worker has this run any more. Run it again to go on.")


def _queue_is_empty(workspace: Workspace) -> bool:
    if (servers := read_servers(workspace.root)) is None:
        return True
    import redis

    try:
        with redis.Redis.from_url(servers.broker, socket_timeout=5) as broker:
            return not broker.keys(f"{QUEUE}*")  # A list for each priority, which exists only while it holds a task.
    except redis.RedisError:
        return False
