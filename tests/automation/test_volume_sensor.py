import shutil

import dagster as dg
import pytest

from stamp_dagster.automation.definitions import build_definitions
from stamp_dagster.automation.instance import open_instance
from stamp_dagster.automation.runs import COMMAND_TAG, clear_dead_runs, command_tags
from stamp_dagster.automation.volume_sensor import volume_sensor
from tests.support import figures_of, judge_file, live_volume, small_volume


class Daemon:
    """Ticks the sensor, and runs what it asks for in this process."""

    def __init__(self, workspace, instance):
        self.definitions, self.instance, self.cursor = build_definitions(workspace), instance, None

    def tick(self):
        given = {"definitions": self.definitions, "resources": self.definitions.resources}
        with dg.build_sensor_context(cursor=self.cursor, instance_ref=self.instance.get_ref(), **given) as context:
            result = volume_sensor.evaluate_tick(context)
        self.cursor = result.cursor
        for request in result.run_requests:
            self.definitions.resolve_job_def(request.job_name).execute_in_process(
                instance=self.instance,
                partition_key=request.partition_key,
                tags=request.tags,
                asset_selection=request.asset_selection,
                raise_on_error=False,
            )
        return result

    def settle(self):
        return [request.partition_key for _ in range(10) for request in self.tick().run_requests]


@pytest.fixture
def daemon(workspace):
    with open_instance(workspace) as instance:
        yield Daemon(workspace, instance)


def test_a_volume_runs_once_and_again_only_when_its_content_changes(daemon, root):
    daemon.instance.add_dynamic_partitions("judge", ["stranger"])
    labels = small_volume(root, "v") / "labels.csv"
    assert set(daemon.settle()) == {"v", "sharp|v"}
    labels.touch()
    assert daemon.settle() == []
    labels.write_text(labels.read_text().replace("d07,ref,FAIL", "d07,ref,PASS"))
    assert daemon.settle()
    assert figures_of(root, "v")["intake/sharp/balanced_accuracy"]["value"] == 1


def test_a_finished_volume_that_dagsters_history_lacks_is_made_again_with_no_call(stamp, root, workspace, server):
    judge_file(root, "j", server)
    live_volume(root, n=6)
    stamp("run")
    figures = figures_of(root, "v")
    shutil.rmtree(workspace.dagster_home)
    with open_instance(workspace) as instance:
        assert set(Daemon(workspace, instance).settle()) == {"v", "j|v"}
        assert instance.get_materialized_partitions(dg.AssetKey("report")) == {"v"}
    assert (figures_of(root, "v"), len(server.calls)) == (figures, 6)


def test_a_half_copied_volume_is_left_with_a_message_until_it_is_whole(daemon, root):
    gradings = small_volume(root, "v") / "gradings.csv"
    whole = gradings.read_bytes()
    for size in (40, 60, 80):
        gradings.write_bytes(whole[:size])
        assert daemon.tick().skip_message == "v: waiting for its files to stop changing."
    assert "v: not run. assets/v/gradings.csv, row 5: the file stops in the middle" in daemon.tick().skip_message
    assert daemon.settle() == []
    assert daemon.instance.get_dynamic_partitions("volume") == []
    gradings.write_bytes(whole)
    daemon.settle()
    assert figures_of(root, "v")["intake/sharp/caught"]["value"] == 7


def test_a_stage_that_fails_is_reported_and_not_tried_for_ever(daemon, root):
    small_volume(root, "v")
    (root / "reports").write_text("a file where a folder should be")
    daemon.settle()
    assert daemon.settle() == []
    assert "the report stage did not finish" in daemon.tick().skip_message


def test_a_dead_commands_run_gives_up_its_slot_and_a_live_ones_does_not(daemon, workspace):
    with command_tags(workspace) as tags:
        live, dead = (
            daemon.instance.add_run(dg.DagsterRun("job", tags=one, status=dg.DagsterRunStatus.STARTED))
            for one in (tags, {COMMAND_TAG: "ended"})
        )
        clear_dead_runs(daemon.instance, workspace)
    assert [daemon.instance.get_run_by_id(run.run_id).is_finished for run in (live, dead)] == [False, True]
