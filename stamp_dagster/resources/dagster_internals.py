"""Every use of Dagster that has no public API. Its version is pinned exactly, and a contract test covers this module.

The workspace's ``dagster.yaml`` names its instance and its SQLite storage classes through this module, so that each of
Dagster's processes imports it.
"""

import json
import multiprocessing
import os
import sys
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import dagster as dg
import sqlalchemy as sa
from alembic.script import ScriptDirectory
from dagster._core.definitions.asset_checks.asset_check_evaluation import AssetCheckEvaluationTargetMaterializationData
from dagster._core.execution.backfill import BulkActionsFilter, BulkActionStatus, PartitionBackfill
from dagster._core.instance.ref import InstanceRef
from dagster._core.storage import sql
from dagster._core.storage.event_log.schema import AssetCheckExecutionsTable
from dagster._core.storage.event_log.sqlite.sqlite_event_log import SqliteEventLogStorage
from dagster._core.storage.runs.sqlite.sqlite_run_storage import SqliteRunStorage
from dagster._core.storage.schedules.sqlite.sqlite_schedule_storage import SqliteScheduleStorage
from dagster._core.storage.tags import BACKFILL_ID_TAG, PARTITION_NAME_TAG
from dagster._grpc.types import ExecuteRunArgs
from dagster._record import replace

from stamp_dagster.core.settings import Workspace

PARTITION_TAG: str = PARTITION_NAME_TAG
BACKFILL_TAG: str = BACKFILL_ID_TAG
CELERY_TASK_TAG = "dagster-celery/task_id"
NO_OUTPUT_CAPTURE = {"module": "dagster._core.storage.noop_compute_log_manager", "class": "NoOpComputeLogManager"}
RUN_MODULES = ("dagster._cli.api", "dagster._grpc.server")
"""What a run's process needs, and `import dagster` leaves out."""

_STORES = {
    "run_storage": (SqliteRunStorage, "history"),
    "event_log_storage": (SqliteEventLogStorage, "history/runs"),
    "schedule_storage": (SqliteScheduleStorage, "schedules"),
}
"""Each setting's class, and its stock folder."""


def _address(folder: str, name: str) -> str:
    return sa.URL.create("sqlite", database=str(Path(folder, f"{name}.db").absolute())).render_as_string()


def _engine(address: str, **options: Any) -> sa.Engine:
    if options.get("poolclass") is not sa.NullPool:
        return sa.create_engine(address, **options)
    del options["poolclass"]
    return _kept_engine(address, json.dumps(options))


@lru_cache(maxsize=32)
def _kept_engine(address: str, options: str) -> sa.Engine:
    """It keeps compiled statements. PostgreSQL's keeps connections too, since each costs the server a process."""
    if not address.startswith("postgresql"):
        return sa.create_engine(address, poolclass=sa.NullPool, **json.loads(options))
    engine = sa.create_engine(address, pool_size=3, max_overflow=-1, pool_pre_ping=True, **json.loads(options))
    os.register_at_fork(after_in_child=lambda: engine.dispose(close=False))
    return engine


# Dagster pastes the path into an address, where ? and %20 mean something else, and it has no setting for the address.
# It also makes an engine or a connection for each query, and reads all its migrations for each run and each tick.
for _store, _ in _STORES.values():
    vars(sys.modules[_store.__module__]).update(create_db_conn_string=_address, create_engine=_engine)
vars(sql).update(create_engine=_engine)  # dagster-postgres takes it from there, once it is imported.
ScriptDirectory.from_config = lru_cache(maxsize=8)(ScriptDirectory.from_config)  # type: ignore[method-assign]


def sqlite_settings(home: Path) -> dict[str, dict[str, Any]]:
    """The stock storage in its stock folders, at any path."""
    return {
        key: {"module": __name__, "class": store.__name__, "config": {"base_dir": str(home / folder)}}
        for key, (store, folder) in _STORES.items()
    }


class StampInstance(dg.DagsterInstance):
    """Adds the reports to the UI. `dagster dev` starts the webserver itself, and this is its only hook there."""

    config_schema = staticmethod(dict[str, Any])
    config_defaults = staticmethod(InstanceRef.config_defaults)

    def optimize_for_webserver(self, *arguments: Any, **options: Any) -> None:
        from dagster_webserver.webserver import DagsterWebserver

        from stamp_dagster.resources.report_routes import report_routes

        super().optimize_for_webserver(*arguments, **options)
        stock: Any = DagsterWebserver.build_routes
        ours = report_routes(Workspace.current())
        DagsterWebserver.build_routes = lambda server: [*ours, *stock(server)]  # type: ignore[method-assign]


INSTANCE_SETTINGS = {"instance_class": {"module": __name__, "class": StampInstance.__name__}}


def fork_runs_from(module: str) -> None:
    """Have this process, if it is Dagster's code server, fork each run from a process that has imported ``module``.

    Dagster starts a new Python for each. That stays so on macOS, whose system libraries are not safe in a fork.
    """
    if sys.platform == "linux" and (server := sys.modules.get("dagster._grpc.server")):
        forking = multiprocessing.get_context("forkserver")
        forking.set_forkserver_preload([module])
        server.DagsterApiServer._mp_ctx = property(lambda _: forking, lambda *_: None)


def tag_run(instance: dg.DagsterInstance, run_id: str, tags: Mapping[str, str]) -> None:
    instance.add_run_tags(run_id, tags)


def mark_canceled(instance: dg.DagsterInstance, run: dg.DagsterRun, why: str) -> None:
    instance.report_run_canceled(run, why)


def mark_failed(instance: dg.DagsterInstance, run: dg.DagsterRun, why: str) -> None:
    instance.report_run_failed(run, why)


def step_errors(instance: dg.DagsterInstance, run: dg.DagsterRun) -> Iterator[set[str]]:
    """For each step that failed, the class names of its error and of those that led to it."""
    for entry in instance.all_logs(run.run_id, of_type=dg.DagsterEventType.STEP_FAILURE):
        error = entry.get_dagster_event().step_failure_data.error
        names = set()
        while error:
            names.add(str(error.cls_name))
            error = error.cause or error.context
        yield names


def report_check(instance: dg.DagsterInstance, result: dg.AssetCheckEvaluation) -> None:
    """A check's result on a partition's latest materialisation, from outside any run.

    Dagster's index has room for one such result for each partition, so the one before goes. Its event stays in the log.
    """
    wanted = dg.AssetRecordsFilter(result.asset_key, asset_partitions=[str(result.partition)])
    for latest in instance.fetch_materializations(wanted, limit=1).records:
        target = AssetCheckEvaluationTargetMaterializationData(
            storage_id=latest.storage_id, run_id=latest.run_id, timestamp=latest.timestamp
        )
        result = replace(result, target_materialization_data=target)
    earlier = AssetCheckExecutionsTable.delete().filter_by(
        asset_key=result.asset_key.to_string(), check_name=result.check_name, partition=result.partition, run_id=""
    )
    with instance.event_log_storage.index_connection() as connection:  # type: ignore[attr-defined]
        connection.execute(earlier)
    instance.report_runless_asset_event(result)


class Backfill(NamedTuple):
    id: str
    partition_keys: frozenset[str]


def active_backfills(instance: dg.DagsterInstance, assets: Collection[dg.AssetKey]) -> Iterator[Backfill]:
    """Each with the partitions that it asks for: of these assets, or of its job."""
    for backfill in instance.get_backfills(BulkActionsFilter(statuses=[BulkActionStatus.REQUESTED])):
        keys = frozenset(backfill.partition_names or ())
        if data := backfill.asset_backfill_data:
            subsets = data.target_subset.partitions_subsets_by_asset_key
            keys = frozenset(key for one in subsets if one in assets for key in subsets[one].get_partition_keys())
        yield Backfill(backfill.backfill_id, keys)


def cancel_backfill(instance: dg.DagsterInstance, backfill_id: str, tags: Mapping[str, str]) -> None:
    backfill: PartitionBackfill | None = instance.get_backfill(backfill_id)
    assert backfill is not None
    canceling = backfill._replace(tags={**(backfill.tags or {}), **tags}, status=BulkActionStatus.CANCELING)
    instance.update_backfill(canceling)


def celery_app(broker: str, run_task: type) -> Any:
    """A Celery app that executes Dagster's runs, with ``run_task`` as the base class of their task."""
    from dagster_celery.make_app import make_app
    from dagster_celery.tasks import create_execute_job_task

    app = make_app({"broker": broker})  # type: ignore[no-untyped-call]
    options: dict[str, Any] = {"base": run_task, "shared": False}
    create_execute_job_task(app, **options)
    return app


def run_id_of_task(packed_arguments: Any) -> str:
    from dagster._serdes import unpack_value

    return unpack_value(packed_arguments, ExecuteRunArgs).run_id
