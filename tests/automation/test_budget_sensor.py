"""The budget sensor, under the real daemon."""

from stamp_dagster.automation.instance import open_instance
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
            register(instance, "v", ["a", "b", "down"])
        materialise_from_the_ui(page, url, "v")
        wait_for(lambda: backfills(url) == ["CANCELED"], "the backfill to be cancelled", pause=2)
        assert 0.28 <= server.bill_usd <= 0.30
        wait_for((root / "reports/v/figures.json").exists, "a partial report")
        wait_for(lambda: "Raise cap_usd" in sensor_says(url, "budget_sensor"), "the sensor's reason", pause=2)

        def reason_is_shown():
            """Each new tick draws the page again, which takes the hint away."""
            page.goto(f"{url}/locations/stamp/sensors/budget_sensor")
            page.get_by_text("0 runs requested").first.hover()
            page.wait_for_timeout(2000)
            return page.get_by_text("Raise cap_usd in assets/v/volume.toml").count()

        wait_for(reason_is_shown, "the reason on the sensor's page")
        assert "Raise cap_usd" in (root / "reports/v/index.html").read_text()
        assert 0.28 <= server.bill_usd <= 0.30
        assert all("stamp/incomplete" in run["tags"] for run in runs(url) if run["status"] == "FAILURE")

    edit(folder / "volume.toml", "cap_usd = 0.30", "cap_usd = 2")
    run_stamp(root, "run", status=3)
    outcomes = [figures_of(root, "v")[f"intake/{judge}/outcome"]["value"] for judge in ("a", "b", "down")]
    assert (outcomes, server.bill_usd) == (["passed", "passed", "undecided"], 1.20)
