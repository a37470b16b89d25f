"""The budget sensor: one tick in this process, and a whole backfill under the real daemon."""

import dagster as dg
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteJobOrigin, RemoteRepositoryOrigin

from stamp_dagster.automation.budget_sensor import budget_sensor
from stamp_dagster.automation.definitions import build_definitions
from stamp_dagster.automation.instance import open_instance
from stamp_dagster.automation.runs import find_runs
from stamp_dagster.pipeline import read_volume
from stamp_dagster.resources.partitions import register
from tests.automation.ui import backfills, materialise_from_the_ui, runs, sensor_says, stop_sensor
from tests.standin import default_script, error
from tests.support import (
    STAMP,
    edit,
    figures_of,
    judge_file,
    live_volume,
    run_stamp,
    serving,
    wait_for,
)


def test_a_halt_cancels_runs_that_wait_or_are_starting_and_never_one_that_has_started(
    root, workspace, server, stamp, monkeypatch
):
    judge_file(root, "j", server, price=(0, 100), max_tokens=100)
    server.cost = 0.01
    live_volume(root, n=12, top="exploratory = true\ncap_usd = 0.04")
    stamp("run", status=3)
    definitions = build_definitions(workspace)
    origin = RemoteJobOrigin(RemoteRepositoryOrigin(RegisteredCodeLocationOrigin("stamp"), "repository"), "job")
    with open_instance(workspace) as instance:
        given = {"tags": {"dagster/partition": "j|v"}, "remote_job_origin": origin}
        added = [
            instance.add_run(dg.DagsterRun("job", status=dg.DagsterRunStatus(status), **given))
            for status in ("QUEUED", "STARTING", "STARTED", "QUEUED", "QUEUED")
        ]

        def overtaken(*arguments, **filters):
            listed = find_runs(*arguments, **filters)
            for run, kind in zip(added[3:], ("PIPELINE_STARTING", "PIPELINE_START"), strict=True):
                instance.report_dagster_event(dg.DagsterEvent(kind, "job"), run.run_id)
            return listed

        monkeypatch.setattr("stamp_dagster.automation.budget_sensor.find_runs", overtaken)
        given = {"definitions": definitions, "resources": definitions.resources}
        with dg.build_sensor_context(instance_ref=instance.get_ref(), **given) as context:
            budget_sensor.evaluate_tick(context)
        after = [instance.get_run_by_id(run.run_id) for run in added]
    assert [run.status.value for run in after] == ["CANCELED", "CANCELED", "STARTED", "CANCELED", "STARTED"]
    assert ["Raise cap_usd" in run.tags.get("stamp/halted", "") for run in after] == [True, True, False, True, False]


def test_a_paid_backfill_is_halted_near_the_cap_with_its_reason_and_raising_the_cap_resumes(
    root, workspace, server, page
):
    for judge in ("a", "b", "down"):
        judge_file(root, judge, server, price=(0, 100), max_tokens=100)
    edit(root / "dagster.yaml", "max_concurrent_runs: 4", "max_concurrent_runs: 1")
    server.cost = 0.01
    server.script = lambda call: error(500) if call.body["model"] == "test/down" else default_script(call)
    with serving([*STAMP, "ui"], root) as url:
        stop_sensor(url, "volume_sensor")
        folder = live_volume(root, n=60, candidates=["a", "b", "down"], top="exploratory = true\ncap_usd = 0.30")
        with open_instance(workspace) as instance:
            register(instance, read_volume(workspace, "v").study)
        materialise_from_the_ui(page, url, "v")
        wait_for(lambda: backfills(url) == ["CANCELED"], "the backfill to be cancelled", pause=2)
        assert 0.28 <= server.bill_usd <= 0.30
        wait_for((root / "reports/v/figures.json").exists, "a partial report")
        wait_for(lambda: "Raise cap_usd" in sensor_says(url, "budget_sensor"), "the sensor's reason", pause=2)

        def reason_is_shown():
            """Each new tick draws the page again, which takes the hint away."""
            page.mouse.move(0, 0)
            page.get_by_text("0 runs requested").first.hover()
            page.wait_for_timeout(2000)
            return page.get_by_text("Raise cap_usd in assets/v/volume.toml").count()

        page.goto(f"{url}/locations/stamp/sensors/budget_sensor")
        wait_for(reason_is_shown, "the reason on the sensor's page")
        page.goto("about:blank")
        assert "Raise cap_usd" in (root / "reports/v/index.html").read_text()
        assert 0.28 <= server.bill_usd <= 0.30
        assert [run for run in runs(url) if run["status"] == "FAILURE" and "stamp/incomplete" not in run["tags"]] == []

    edit(folder / "volume.toml", "cap_usd = 0.30", "cap_usd = 2")
    run_stamp(root, "run", status=3)
    outcomes = [figures_of(root, "v")[f"intake/{judge}/outcome"]["value"] for judge in ("a", "b", "down")]
    assert (outcomes, server.bill_usd) == (["passed", "passed", "undecided"], 1.20)
