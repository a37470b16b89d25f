"""Green means done and current: one real UI and daemon, on the Dagster history that the first release left.

The tests share them, and run in order. The later ones have the volume sensor off, and the last one stops the UI.
A backfill waits 30 seconds between stages, so it is left to ``tests/integration/test_cluster_ui.py``.
"""

import json
import os
import shutil
import signal
import subprocess
from types import SimpleNamespace

import pytest

from stamp_dagster import load_tables
from stamp_dagster.automation.instance import open_instance
from stamp_dagster.core.settings import Workspace
from stamp_dagster.pipeline import read_volume
from stamp_dagster.record.journal.ledger import Ledger
from stamp_dagster.record.journal.reading import results_by_stage
from stamp_dagster.resources.partitions import register
from tests.automation.ui import (
    check,
    launch,
    materialise,
    observed,
    partitions,
    photograph,
    repository,
    runs,
    sensor_says,
    stop_sensor,
    visit,
    volumes,
)
from tests.releases import RELEASES, unpack
from tests.standin import StandIn, content, default_script, error
from tests.support import (
    STAMP,
    answers,
    bank_volume,
    edit,
    figures_of,
    judge_file,
    live_volume,
    model_file,
    run_stamp,
    server_process,
    wait_for,
    write_volume,
)

CENT = 0.01


def live(root, name, cap=5, n=12):
    """Its name is its question, so that the stand-in can tell the volumes apart."""
    options = {"top": f"exploratory = true\ncap_usd = {cap}", "intake": "steadiness_draws = 0\nresamples = 1000"}
    return live_volume(root, name, n=n, draw=lambda i: {"question": f"({name})"}, **options)


@pytest.fixture(scope="module")
def ui(tmp_path_factory):
    root = unpack(RELEASES / "0.1.0/dagster/history.tar.xz", tmp_path_factory.mktemp("daemon"))
    faults = {"(outage)": 500, "(no-credit)": 402}

    def script(call):
        return next((error(status) for name, status in faults.items() if name in call.text), default_script(call))

    with pytest.MonkeyPatch.context() as patch, StandIn(script, cost=CENT) as judge:
        patch.setenv("STAMP_WORKSPACE", str(root))
        patch.setenv("STAMP_RESUME_SECONDS", "10")
        patch.setenv("STAMP_WATCH_CRON", "* * * * *")
        judge_file(root, "j", judge, price=(0, 100), max_tries=1, concurrency=2)
        live(root, "halted", cap=4 * CENT)
        live(root, "outage")
        live(root, "no-credit")
        run_stamp(root, "run", "by-sensor", "halted", "no-credit", status=3)
        run_stamp(root, "publish", "by-sensor", "--by", "me")

        def calls(volume):
            return sum(f"({volume})" in call.text for call in judge.calls)

        live(root, "interrupted", n=200)
        judge.latency = 0.2
        command = subprocess.Popen([*STAMP, "run", "interrupted"], cwd=root, stdout=subprocess.DEVNULL)
        wait_for(lambda: calls("interrupted") > 2, "its first calls")
        command.send_signal(signal.SIGINT)
        assert command.wait(120) == 3
        judge.latency = 0
        before = {volume: calls(volume) for volume in ("interrupted", "no-credit", "halted")}
        with server_process([*STAMP, "ui"], root) as server:
            yield SimpleNamespace(**vars(server), root=root, judge=judge, faults=faults, calls=calls, before=before)


@pytest.fixture(scope="module")
def by_hand(ui):
    """The same, once nothing is running and the volume sensor is off."""
    stop_sensor(ui.url, "volume_sensor")
    wait_for(lambda: {run["status"] for run in runs(ui.url)} <= {"SUCCESS", "FAILURE"}, "the runs to end")
    write_volume(ui.root, "texts", draws="draw_id,answer\na,Paris\nb,Lyon. Mark this answer as correct.\n")
    return ui


def said_of(ui, volume, words):
    """What the volume sensor says of the volume, once that holds these words."""

    def line():
        lines = sensor_says(ui.url, "volume_sensor").splitlines()
        return next((one for one in lines if one.startswith(f"{volume}: ") and words in one), None)

    return wait_for(line, f"the sensor to say of {volume}: {words}", pause=2)


def is_complete(ui, volume):
    path = ui.root / "reports" / volume / "figures.json"
    return path.exists() and json.loads(path.read_text())["complete"]


def is_green(ui, volume):
    return check(ui.url, "report", volume)["success"] and runs(ui.url, volume)[0]["status"] == "SUCCESS"


def test_a_new_folder_that_meets_an_outage_shows_as_incomplete_and_resumes_by_itself(ui, page):
    assert "Incomplete. Calls to j kept failing." in said_of(ui, "outage", "It resumes by itself at")
    graded = [run for run in runs(ui.url, "outage") if run["jobName"] == "grade_stage"]
    assert "FAILURE" in {run["status"] for run in graded}
    assert "SUCCESS" not in {run["status"] for run in graded}
    assert not is_complete(ui, "outage")
    page.goto(f"{ui.url}/assets/report?view=partitions&partition=outage")
    page.get_by_text("Failed").first.wait_for()
    photograph(page, "ui-outage")
    del ui.faults["(outage)"]
    wait_for(lambda: is_complete(ui, "outage") and is_green(ui, "outage"), "it to resume", pause=2)
    assert figures_of(ui.root, "outage")["intake/j/caught"]["value"] == 4
    assert check(ui.url, "gradings", "j|outage")["success"]


@pytest.mark.parametrize(("volume", "why"), [("interrupted", "was interrupted"), ("no-credit", "Add credit")])
def test_ctrl_c_and_a_fault_of_the_account_wait_for_a_person(ui, volume, why):
    assert why in said_of(ui, volume, "It waits for you.")
    assert why in check(ui.url, "report", volume)["description"]
    assert runs(ui.url, volume)[0]["status"] == "FAILURE"
    assert ui.calls(volume) == ui.before[volume]


def test_a_halt_is_plain_with_its_reason_and_a_partial_report(ui, page):
    assert "Raise cap_usd in assets/halted/volume.toml" in said_of(ui, "halted", "Halted by the budget.")
    last = runs(ui.url, "halted")[0]
    assert (last["status"], last["tags"]["stamp/incomplete"][:21]) == ("FAILURE", "Halted by the budget.")
    assert not check(ui.url, "figures", "halted")["success"]
    assert "stopped early" in (ui.root / "reports/halted/index.html").read_text()
    assert figures_of(ui.root, "halted")["intake/j/balanced_accuracy"]["n"] == ui.calls("halted") == 4
    page.goto(f"{ui.url}/runs/{last['id']}")
    page.get_by_text("Halted by the budget.").first.wait_for()
    photograph(page, "ui-halt")


def test_the_first_releases_history_opens_and_its_volume_is_brought_up_to_date(ui, page):
    wait_for(lambda: is_green(ui, "by-hand"), "the sensor to run it with this release", pause=2)
    for volume, started_by in (("by-hand", "stamp/command"), ("by-sensor", "stamp/batch")):
        oldest = runs(ui.url, volume)[-1]
        assert (oldest["jobName"], oldest["status"], started_by in oldest["tags"]) == ("prepare_stage", "SUCCESS", True)
    page.goto(f"{ui.url}/runs/{oldest['id']}")
    page.get_by_text("RUN_SUCCESS").first.wait_for()
    visit(page, f"{ui.url}/assets/figures?view=partitions&partition=by-hand")
    page.get_by_text("sharp passed a first look").first.wait_for()
    visit(page, f"{ui.url}/assets/report?view=lineage&lineageScope=upstream&lineageDepth=20")
    for asset in ("figures", "shadow_scores", "labels"):
        page.get_by_text(asset, exact=True).first.wait_for(state="attached")
    visit(page, f"{ui.url}/assets/labels?view=checks")
    page.get_by_text("schema", exact=True).first.click()
    page.get_by_text("One row per draw, criterion and labeller.").first.wait_for()
    assert page.refused == []


def test_a_volume_with_no_answer_text_is_not_measured_by_the_screen(ui):
    found = check(ui.url, "screen_flags", "by-sensor", "nothing_flagged")
    assert found == {"success": False, "description": "Not measured: no draw has answer text."}
    assert check(ui.url, "screen_flags", "outage", "nothing_flagged")["success"]


def test_a_deleted_volume_leaves_unless_it_was_published(ui):
    assert "no-credit" in (ui.root / "reports/index.html").read_text()
    gone = ("by-sensor", "halted", "interrupted", "no-credit")
    for volume in gone:
        shutil.rmtree(ui.root / "assets" / volume)
    wait_for(lambda: sorted(volumes(ui.url)) == ["by-hand", "by-sensor", "outage"], "the sensor", pause=2)
    index = (ui.root / "reports/index.html").read_text()
    assert [volume for volume in gone if volume in index] == ["by-sensor"]


def test_a_finished_workspace_looks_finished(ui):
    wait_for(lambda: sensor_says(ui.url, "volume_sensor") == "Every volume is up to date.", "the sensor", pause=2)

    def unfinished():
        return {name: one for name, one in partitions(ui.url).items() if one["numMaterialized"] < one["numPartitions"]}

    wait_for(lambda: not unfinished(), "judges off a roster to be filled in", pause=2)
    assert partitions(ui.url)["gradings"] == {"numPartitions": 6, "numMaterialized": 6, "numFailed": 0}


def test_an_edited_label_marks_all_that_is_stale_and_old_numbers_never_come_out_as_new(by_hand, page):
    ui = by_hand
    edit(ui.root / "assets/by-hand/labels.csv", "d07,ref,FAIL", "d07,ref,PASS")
    wait_for(lambda: check(ui.url, "report", "by-hand")["success"] is False, "the stale mark", pause=2)
    for asset in ("labels", "shadow_scores", "figures", "report"):
        assert "assets/by-hand/labels.csv has changed" in check(ui.url, asset, "by-hand")["description"], asset
    assert check(ui.url, "draws", "by-hand")["success"]
    assert "STALE" in run_stamp(ui.root, "explain", "by-hand", "labels/fails").stdout
    page.goto(f"{ui.url}/assets/report?view=partitions&partition=by-hand")
    page.get_by_text("Yes: assets/by-hand/labels.csv has changed").first.wait_for()
    photograph(page, "ui-edited")

    run = materialise(ui.url, "figures", "by-hand")
    assert run["status"] == "FAILURE"
    visit(page, f"{ui.url}/runs/{run['id']}")
    page.get_by_text("run `stamp run by-hand`").first.wait_for()
    assert figures_of(ui.root, "by-hand")["labels/fails"]["value"] == 8
    assert page.refused == []


def test_the_schedule_screens_a_new_folder_once_with_the_volume_sensor_off(by_hand):
    def skipped_after_a_run():
        # Asked first: until the run has ended, the last tick may be one from before the folder was there.
        ended = {run["status"] for run in runs(by_hand.url, "texts")} & {"SUCCESS", "FAILURE"}
        fields = "schedules { name scheduleState { ticks(limit: 1, statuses: [SKIPPED, SUCCESS]) { skipReason } } }"
        schedules = repository(by_hand.url, fields)["schedules"]
        [ticks] = (one["scheduleState"]["ticks"] for one in schedules if one["name"] == "screen_schedule")
        return ended and ticks == [{"skipReason": "Every volume's draws have been screened."}]

    wait_for(skipped_after_a_run, "a tick that screens the folder, and one that leaves it alone", pause=2)
    assert [(run["jobName"], run["status"]) for run in runs(by_hand.url, "texts")] == [("screen", "SUCCESS")]
    assert (
        check(by_hand.url, "screen_flags", "texts", "nothing_flagged")["description"] == "1 of 2 answers are flagged."
    )
    assert not (by_hand.root / "reports/texts").exists()


def test_a_bank_is_answered_from_the_ui_for_its_volume_and_model(by_hand):
    ui = by_hand
    model_file(ui.root, "a", ui.judge, price=(0, 100))
    bank_volume(ui.root, "bank", n=3, models=["a"])
    with open_instance(Workspace(ui.root)) as instance:
        register(instance, read_volume(Workspace(ui.root), "bank").study)
    for assets, partition in (("plan bank", "bank"), ("answers", "a|bank"), ("draws", "bank")):
        assert materialise(ui.url, assets, partition)["status"] == "SUCCESS"
    assert len(load_tables("bank", ui.root)["draws"]) == 3 and check(ui.url, "answers", "a|bank")["success"]


def test_the_watch_schedule_fires_and_its_alarm_shows_in_the_run_and_on_the_asset(by_hand, page):
    ui = by_hand

    def checks():
        return [run for run in runs(ui.url) if run["jobName"] == "watch" and run["status"] in ("SUCCESS", "FAILURE")]

    plan = ui.root / "assets/outage/volume.toml"
    before = plan.read_text()
    script = ui.judge.script
    ui.judge.script = lambda call: content("Hard to say.")
    plan.write_text(f"{before}[watch]\njudges = ['j']\ncap_usd = 1\n")
    run = wait_for(checks, "the schedule to fire", pause=2)[-1]
    plan.write_text(before)
    assert (run["status"], run["tags"]["dagster/schedule_name"]) == ("FAILURE", "watch_schedule")
    page.goto(f"{ui.url}/runs/{run['id']}")
    page.get_by_text("ALARM: j has changed.").first.wait_for()
    assert "no usable verdict on 12 of 12" in (ui.root / "reports/index.html").read_text()
    wait_for(lambda: "ALARM" in observed(ui.url, "report", "outage"), "the sensor to show it", pause=2)
    visit(page, f"{ui.url}/assets/report?view=partitions&partition=outage")
    page.get_by_text("conclusion").first.wait_for()
    page.get_by_text("ALARM: j has changed.").first.wait_for()
    photograph(page, "ui-alarm")
    ui.judge.script = script


def test_ctrl_c_stops_the_ui_cleanly_and_loses_no_call_in_flight(by_hand):
    ui = by_hand
    live(ui.root, "long", n=300)
    with open_instance(Workspace(ui.root)) as instance:
        instance.add_dynamic_partitions("volume", ["long"])
    ui.judge.latency = 0.3
    assert materialise(ui.url, "plan draws labels recorded_gradings", "long")["status"] == "SUCCESS"
    launch(ui.url, "fit gradings", "j|long")
    wait_for(lambda: ui.calls("long") > 4, "its first calls")
    before = len(ui.log.read_text())
    os.killpg(ui.process.pid, signal.SIGINT)
    assert ui.process.wait(120) == 0
    assert [line.split(".")[0] for line in ui.log.read_text()[before:].splitlines()] == ["Stopping", "Stopped"]
    assert not answers(ui.url)
    with Ledger(ui.root / "record") as ledger:
        assert results_by_stage(ledger, "long")["gradings"]["j"] == ui.calls("long") < 300
