"""A Celery worker that executes the workspace's Dagster runs, each in one process of its own."""

import os
import socket
from importlib import import_module
from pathlib import Path
from typing import Any

import celery
import sqlalchemy as sa

from stamp_dagster.automation.instance import dagster_environment, open_instance
from stamp_dagster.automation.worker_runs import BROKER_TIMEOUTS, QUEUE, run_lock
from stamp_dagster.core.settings import Workspace
from stamp_dagster.record.journal.reconnect import WaitingConnector, reconnect_seconds
from stamp_dagster.resources.dagster_internals import celery_app, run_id_of_task


class _LockedRun(celery.Task):  # type: ignore[misc]
    def __call__(self, execute_job_args_packed: Any) -> Any:
        sa.event.listen(
            sa.Engine, "do_connect", WaitingConnector(reconnect_seconds())
        )  # This process ends with the run.
        lock = run_lock(Workspace.current(), run_id_of_task(execute_job_args_packed))
        try:
            with lock:
                return self.run(execute_job_args_packed)
        finally:
            Path(lock.lock_file).unlink(missing_ok=True)


def work(workspace: Workspace, broker: str, runs: int) -> None:
    open_instance(workspace).dispose()
    os.environ.update(dagster_environment(workspace))
    os.chdir(workspace.dagster_home)
    import_module("stamp_dagster.automation.preload")
    app = celery_app(broker, _LockedRun)
    app.conf.update(
        task_ignore_result=True,  # Dagster's storage has the outcome.
        worker_max_tasks_per_child=1,
        worker_prefetch_multiplier=1,
        worker_disable_prefetch=True,  # A run may take hours, so none may wait behind it while another worker is idle.
        worker_redirect_stdouts=False,
        broker_connection_max_retries=None,
        broker_transport_options=BROKER_TIMEOUTS,
    )
    name = f"stamp-{os.getpid()}@{socket.gethostname()}"
    alone = ["--without-gossip", "--without-mingle"]
    app.worker_main(["worker", "-Q", QUEUE, "-n", name, "-c", str(runs), "--loglevel", "WARNING", *alone])
