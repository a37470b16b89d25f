"""Everything that Dagster loads."""

from typing import Any

import dagster as dg

from stamp_dagster.assets.factory import make_asset
from stamp_dagster.automation.budget_sensor import budget_sensor
from stamp_dagster.automation.flagged import FLAGGED
from stamp_dagster.automation.screen_schedule import judge_screen_schedule, screen_schedule
from stamp_dagster.automation.seat_schedule import seat_review_schedule
from stamp_dagster.automation.stale_sensor import stale_sensor
from stamp_dagster.automation.volume_sensor import volume_sensor
from stamp_dagster.automation.watch_schedule import watch_schedule
from stamp_dagster.automation.work import JOBS
from stamp_dagster.calls.watcher import Watcher
from stamp_dagster.core.settings import Workspace
from stamp_dagster.pipeline import graph
from stamp_dagster.resources.judges import JudgesResource
from stamp_dagster.resources.warehouse import DUCKDB, Warehouse
from stamp_dagster.resources.workspace import WorkspaceResource


def build_definitions(workspace: Workspace, watcher: Watcher | None = None) -> dg.Definitions:
    watching: Any = dg.ResourceDefinition(lambda _: watcher or Watcher(), description="Shows progress.")
    root = str(workspace.root)
    return dg.Definitions(
        assets=[make_asset(step, FLAGGED.get(step.name)) for step in graph().values()],
        jobs=list(JOBS.values()),
        sensors=[volume_sensor, budget_sensor, stale_sensor],
        schedules=[judge_screen_schedule, seat_review_schedule, screen_schedule, watch_schedule],
        resources={
            "workspace": WorkspaceResource(root=root),
            "judges": JudgesResource(watcher=watching),
            "io_manager": Warehouse(root=root, duckdb=DUCKDB),
            "stops_in_run": dg.ResourceDefinition(lambda _: {}, description="What each step of a run left owed."),
        },
        # A process for each step costs seconds of imports. Parallelism comes from runs, one per judge.
        executor=dg.in_process_executor,
    )
