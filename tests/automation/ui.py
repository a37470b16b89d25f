"""Asks a running UI what its pages show, and presses its buttons."""

import os
import time

from playwright.sync_api import expect

from tests.support import ROOT, graphql, wait_for

_REPOSITORY = "{ repositoriesOrError { ... on RepositoryConnection { nodes { %s } } } }"


def repository(url, fields):
    return wait_for(lambda: graphql(url, _REPOSITORY % fields)["repositoriesOrError"].get("nodes"), "the code")[0]


def _sensor(url, name):
    fields = """sensors { name sensorState { id status
        latest: ticks(limit: 1) { status }
        ticks(limit: 1, statuses: [SKIPPED, SUCCESS, FAILURE]) { skipReason } } }"""
    [state] = (one["sensorState"] for one in repository(url, fields)["sensors"] if one["name"] == name)
    return state


def sensor_says(url, name):
    """At its last finished tick."""
    ticks = _sensor(url, name)["ticks"]
    return (ticks and ticks[0]["skipReason"]) or ""


def stop_sensor(url, name):
    """As each tick begins and ends, the daemon reads the sensor's state and writes it back. That can undo a stop."""
    mutation = "mutation($id: String!) { stopSensor(id: $id) { __typename } }"

    def stays_stopped():
        stopped = graphql(url, mutation, id=_sensor(url, name)["id"])
        assert stopped == {"stopSensor": {"__typename": "StopSensorMutationResult"}}
        wait_for(lambda: _sensor(url, name)["latest"] != [{"status": "STARTED"}], "its last tick to end", pause=1)
        time.sleep(5)
        return _sensor(url, name)["status"] == "STOPPED"

    wait_for(stays_stopped, "the sensor to stay off")


def runs(url, volume=None):
    """Newest first, each with its tags as a dict."""
    query = "{ runsOrError { ... on Runs { results { id jobName status tags { key value } } } } }"
    found = graphql(url, query)["runsOrError"]["results"]
    found = [run | {"tags": {tag["key"]: tag["value"] for tag in run["tags"]}} for run in found]
    return [run for run in found if volume in (None, run["tags"].get("dagster/partition", "").rpartition("|")[2])]


def check(url, asset, partition, name="current"):
    """The check's latest result."""
    query = """query($asset: String!, $name: String!, $partition: String) {
        assetCheckExecutions(assetKey: {path: [$asset]}, checkName: $name, partition: $partition, limit: 1) {
            evaluation { success description } } }"""
    found = graphql(url, query, asset=asset, name=name, partition=partition)["assetCheckExecutions"]
    return (found and found[0]["evaluation"]) or {"success": None, "description": None}


def observed(url, asset, partition):
    """What the partition's observations say."""
    query = """query($asset: String!, $partition: String!) { assetOrError(assetKey: {path: [$asset]}) {
        ... on Asset { assetObservations(partitions: [$partition], limit: 20) { description } } } }"""
    found = graphql(url, query, asset=asset, partition=partition)["assetOrError"]["assetObservations"]
    return "\n".join(one["description"] for one in found)


def partitions(url):
    """For each asset, how many partitions it has, and how many are materialised or have failed."""
    query = "{ assetNodes { assetKey { path } partitionStats { numPartitions numMaterialized numFailed } } }"
    return {node["assetKey"]["path"][0]: node["partitionStats"] for node in graphql(url, query)["assetNodes"]}


def volumes(url):
    query = '{ assetNodeOrError(assetKey: {path: ["report"]}) { ... on AssetNode { partitionKeys } } }'
    return graphql(url, query)["assetNodeOrError"]["partitionKeys"]


def visit(page, address):
    """As a link inside the UI does. Loading the UI afresh takes seconds of CPU."""
    if page.url == "about:blank":
        page.goto(address)
    else:
        page.evaluate(
            "to => { history.pushState({}, '', to); dispatchEvent(new PopStateEvent('popstate', {state: {}})) }",
            address,
        )


def photograph(page, name):
    """``SCREENSHOTS=FOLDER pytest`` saves them. The manual's are those of ``tests/publishing/test_ui.py``."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.wait_for_timeout(2000)
        page.screenshot(path=ROOT / folder / f"{name}.png")


def open_the_report(page):
    """With one click on a partition of `figures` or `report`. Returns the tab that opens."""
    with page.expect_popup() as opened:
        page.get_by_role("row").filter(has_text="open the report").last.get_by_role("link").first.click()
    opened.value.get_by_role("heading", level=1).wait_for()
    return opened.value


def materialise_from_the_ui(page, url, volume):
    page.goto(f"{url}/asset-groups")
    page.get_by_role("button", name="Materialize all").click()
    dialog = page.get_by_role("dialog").filter(has_text="Launch runs")
    # Until it has loaded, the dialog asks for a judge too.
    expect(dialog.get_by_text("Select a partition")).to_have_count(1, timeout=60_000)
    dialog.get_by_text("Select a partition").click()
    page.get_by_text(volume, exact=True).filter(visible=True).last.click(timeout=30_000)
    dialog.get_by_text("Launch runs to materialize").click(timeout=30_000)
    dialog.get_by_role("button", name="Launch backfill").click(timeout=30_000)
    wait_for(lambda: page.wait_for_timeout(200) or backfills(url), "the backfill to be launched")
    page.goto("about:blank")  # The graph would poll, and be drawn again, all the while.


def backfills(url):
    query = "{ partitionBackfillsOrError { ... on PartitionBackfills { results { id status } } } }"
    return [one["status"] for one in graphql(url, query)["partitionBackfillsOrError"]["results"]]


def launch(url, assets, partition):
    """As the Materialize button does for one partition. Returns the run's id."""
    mutation = """mutation($given: ExecutionParams!) {
        launchRun(executionParams: $given) { ... on LaunchRunSuccess { run { id } } ... on Error { message } } }"""
    selector = {
        "repositoryLocationName": "stamp",
        "repositoryName": "__repository__",
        "jobName": "__ASSET_JOB",
        "assetSelection": [{"path": [name]} for name in assets.split()],
    }
    tags = [{"key": "dagster/partition", "value": partition}]
    launched = graphql(url, mutation, given={"selector": selector, "executionMetadata": {"tags": tags}})["launchRun"]
    assert "run" in launched, launched
    return launched["run"]["id"]


def materialise(url, assets, partition):
    """Returns the run, once it has ended."""
    run_id = launch(url, assets, partition)

    def ended():
        return next((run for run in runs(url) if run["id"] == run_id and run["status"] in ("SUCCESS", "FAILURE")), None)

    return wait_for(ended, "the run to end", pause=1)
