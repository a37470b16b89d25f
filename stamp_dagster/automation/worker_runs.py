"""Which runs a Celery worker still has. Celery itself goes on calling a killed worker's task "started"."""

import time
from contextlib import suppress

import dagster as dg
from filelock import FileLock, Timeout

from stamp_dagster.core.settings import Workspace
from stamp_dagster.record.journal.reconnect import CutOffError
from stamp_dagster.record.journal.storage import read_servers, read_setting
from stamp_dagster.resources.dagster_internals import CELERY_TASK_TAG, mark_canceled, mark_failed, step_errors

QUEUE = "dagster"
BROKER_TIMEOUTS = {"socket_connect_timeout": 10, "socket_timeout": 30}
_OF_THE_CONNECTION = {CutOffError.__name__, "OperationalError", "InterfaceError", "DatabaseError"}
_OVERDUE_SECONDS = 30
_HANDOVER_SECONDS = 5
_LAUNCHED = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]


def run_lock(workspace: Workspace, run_id: str) -> FileLock:
    """A worker holds this from before a run starts until it has ended."""
    return FileLock(workspace.scratch / "locks" / f"run-{run_id}")


def fail_abandoned_runs(instance: dg.DagsterInstance, workspace: Workspace) -> None:
    if read_setting(workspace.root) is None:
        return
    launched = instance.get_run_records(dg.RunsFilter(statuses=_LAUNCHED))
    gone = [record for record in launched if record.start_time and CELERY_TASK_TAG in record.dagster_run.tags]
    overdue = [
        record
        for record in launched
        if not record.start_time and time.time() - record.update_timestamp.timestamp() > _OVERDUE_SECONDS
    ]
    if overdue and _queue_is_empty(
        workspace
    ):  # The broker lost these or never had them, or a worker took one and died.
        time.sleep(_HANDOVER_SECONDS)  # Unless a worker took one a moment ago, and is about to lock it.
        gone += overdue
    for record in gone:
        with suppress(Timeout), run_lock(workspace, record.dagster_run.run_id).acquire(timeout=0):
            run = instance.get_run_by_id(record.dagster_run.run_id)
            if run and not run.is_finished:
                end = mark_canceled if run.status is dg.DagsterRunStatus.CANCELING else mark_failed
                end(instance, run, "No worker has this run any more.")


def was_cut_off(instance: dg.DagsterInstance, workspace: Workspace, run: dg.DagsterRun) -> bool:
    """Whether it failed only for want of its worker or its servers, so that running it again may be enough."""
    if run.status is not dg.DagsterRunStatus.FAILURE or read_setting(workspace.root) is None:
        return False
    return all(_OF_THE_CONNECTION & names for names in step_errors(instance, run))


def _queue_is_empty(workspace: Workspace) -> bool:
    import redis

    servers = read_servers(workspace.root)
    assert servers is not None
    try:
        with redis.Redis.from_url(servers.broker, socket_timeout=5) as broker:
            return not broker.keys(f"{QUEUE}*")  # A list for each priority, which exists only while it holds a task.
    except redis.RedisError:
        return False
