"""Runs a volume in this process, stage by stage, with no daemon."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

from stamp_dagster.assets.factory import IncompleteRun
from stamp_dagster.automation.connections import kept_open
from stamp_dagster.automation.definitions import build_definitions
from stamp_dagster.automation.instance import open_instance
from stamp_dagster.automation.runs import clear_dead_runs, command_tags
from stamp_dagster.automation.work import Work, legs_of, materialise_empty, work_in
from stamp_dagster.calls.watcher import TICK_SECONDS, Watcher
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.study import Study
from stamp_dagster.pipeline import graph
from stamp_dagster.resources.partitions import register
from stamp_dagster.resources.warehouse import DUCKDB
from stamp_dagster.warehouse.freshness import freshness_of

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
JUDGES_AT_ONCE = 8


def run_volume(workspace: Workspace, study: Study, watcher: Watcher) -> None:
    definitions = build_definitions(workspace, watcher)
    with (
        DUCKDB.get_connection(),
        kept_open(workspace.dagster_home),
        open_instance(workspace) as instance,
        command_tags(workspace) as tags,
    ):
        clear_dead_runs(instance, workspace)
        register(instance, study)

        def execute(work: Work) -> None:
            try:
                with watcher.dagster_lock, suppress(IncompleteRun):  # The later stages make a partial report.
                    definitions.resolve_job_def(work.job_name).execute_in_process(
                        _QUIET, instance, partition_key=work.partition.key, asset_selection=work.assets, tags=tags
                    )
            except BaseException:
                watcher.interrupted = True  # A bad key, say: the other judges stop too.
                raise

        put_off: list[Work] = []
        for leg in legs_of(study):
            with freshness_of(workspace, study.volume) as freshness:
                materialise_empty(instance, freshness)
                runs = work_in(freshness, leg)
            meanwhile = put_off
            put_off = []
            if study.called and runs and leg == "prepare":
                runs, put_off = _split_off_what_can_wait(runs[0])
            live = [one for one in runs if graph()[one.steps[0]].callee(one.partition.member) in study.callees]
            for work in (one for one in runs if one not in live):
                execute(work)
            _overlap(execute, live, meanwhile, watcher)
        with freshness_of(workspace, study.volume) as freshness:
            materialise_empty(instance, freshness)


def _overlap(execute: Callable[[Work], None], live: list[Work], free: list[Work], watcher: Watcher) -> None:
    """Live judges mostly wait, so each gets a thread. A killed command then leaves no child to spend on."""
    with watcher.catching_interrupts(), ThreadPoolExecutor(JUDGES_AT_ONCE) as pool:
        started = [pool.submit(execute, work) for work in live]
        while free and not watcher.replied.is_set() and wait(started, TICK_SECONDS).not_done:
            pass  # Until then, free work would only hold up the first calls.
        started += [pool.submit(execute, work) for work in free]
        errors = [error for run in started if (error := run.exception())]
    if errors:
        raise min(errors, key=lambda error: getattr(error, "exit_status", 0))


def _split_off_what_can_wait(work: Work) -> tuple[list[Work], list[Work]]:
    """Free work that no judge's first step needs, such as the screen, is done while those wait for their replies."""
    needed = {name for step in graph().values() if step.stage in ("prepare", "grade") for name in step.parents}
    now = tuple(name for name in work.steps if name in needed)
    later = tuple(name for name in work.steps if name not in needed)
    return [work._replace(steps=now)] * bool(now), [work._replace(steps=later)] * bool(later)
