"""The contract with the parts of Dagster that have no public API. Run it first when the pin is moved."""

import ast
import inspect
import re
import tomllib

import dagster as dg
import pytest
from dagster._annotations import is_public
from dagster._core.execution.backfill import BulkActionStatus, PartitionBackfill
from dagster._core.remote_origin import (
    RegisteredCodeLocationOrigin,
    RemoteJobOrigin,
    RemoteRepositoryOrigin,
)
from dagster._grpc.server import DagsterApiServer

from stamp_dagster.automation.instance import open_instance
from stamp_dagster.core.settings import Workspace
from stamp_dagster.resources import dagster_internals as internals
from tests.support import ROOT

ORIGIN = RemoteRepositoryOrigin(RegisteredCodeLocationOrigin("stamp"), "repository")


@pytest.fixture
def instance(tmp_path):
    with open_instance(Workspace(tmp_path / "what? 100%20")) as opened:
        yield opened


def test_the_version_is_the_pinned_one():
    assert (
        f"dagster=={dg.__version__}" in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    )


def test_no_other_module_uses_a_private_module_or_a_private_method_of_the_instance():
    found = []
    for path in (one for one in (ROOT / "stamp_dagster").rglob("*.py") if one.name != "dagster_internals.py"):
        text = path.read_text()
        imported = (node.module or "" for node in ast.walk(ast.parse(text)) if isinstance(node, ast.ImportFrom))
        found += [(path.name, name) for name in imported if re.match(r"dagster\w*\.", name)]
        used = {name for name in re.findall(r"\binstance\.(\w+)", text) if hasattr(dg.DagsterInstance, name)}
        found += [(path.name, name) for name in used if not is_public(getattr(dg.DagsterInstance, name))]
    assert found == []


def test_the_history_is_in_its_stock_folders_at_any_path(instance, tmp_path):
    made = {path.relative_to(tmp_path / "what? 100%20/.stamp/dagster").as_posix() for path in tmp_path.rglob("*.db")}
    assert instance.get_runs() == instance.all_instigator_state() == []
    assert made == {"history/runs.db", "history/runs/index.db", "schedules/schedules.db"}


@pytest.mark.parametrize(
    ("before", "end", "after"),
    [
        ("QUEUED", internals.mark_canceled, "CANCELED"),
        ("STARTED", internals.mark_canceled, "CANCELED"),
        ("STARTED", internals.mark_failed, "FAILURE"),
    ],
)
def test_a_run_is_tagged_and_ended_with_its_reason(instance, before, end, after):
    origin = RemoteJobOrigin(ORIGIN, "job")
    run = instance.add_run(dg.DagsterRun("job", status=dg.DagsterRunStatus(before), remote_job_origin=origin))
    internals.tag_run(instance, run.run_id, {"stamp/halted": "The cap."})
    end(instance, run, "The reason.")
    ended = instance.get_run_by_id(run.run_id)
    assert (ended.status.value, ended.tags["stamp/halted"]) == (after, "The cap.")
    assert "The reason." in [entry.message for entry in instance.all_logs(run.run_id)]


def test_a_backfill_is_found_and_cancelled(instance):
    instance.add_backfill(
        PartitionBackfill(
            "b",
            BulkActionStatus.REQUESTED,
            from_failure=False,
            tags={},
            backfill_timestamp=0.0,
            partition_set_origin=ORIGIN.get_partition_set_origin("set"),
            partition_names=["j|v"],
        )
    )
    assert list(internals.active_backfills(instance, [])) == [("b", {"j|v"})]
    internals.cancel_backfill(instance, "b", {"stamp/halted": "The cap."})
    assert list(internals.active_backfills(instance, [])) == []
    assert instance.get_backfill("b").tags == {"stamp/halted": "The cap."}


def test_a_partitions_check_can_change_again_and_again_outside_a_run(instance):
    asset = dg.AssetKey("figures")
    instance.report_runless_asset_event(dg.AssetMaterialization(asset, partition="v"))
    for passed in (False, True, False):
        internals.report_check(instance, dg.AssetCheckEvaluation(asset, "current", passed, partition="v"))
        [shown] = instance.event_log_storage.get_asset_check_partition_info([dg.AssetCheckKey(asset, "current")])
        assert (shown.latest_execution_status.value, shown.is_current) == ("SUCCEEDED" if passed else "FAILED", True)


def test_the_code_server_still_makes_its_runs_from_the_context_that_is_replaced():
    source = inspect.getsource(DagsterApiServer)
    assert "self._mp_ctx = " in source and "self._mp_ctx.Process(" in source


def test_a_query_makes_no_new_engine(instance):
    with instance.run_storage.connect() as first, instance.run_storage.connect() as second:
        assert first.engine is second.engine
