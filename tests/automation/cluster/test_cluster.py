"""`stamp cluster` with real PostgreSQL, Redis and two Celery workers. A start is slow, so there is one."""

import json
import os
import re
import shutil
import signal
from collections import Counter

import pytest

from stamp_dagster.record.journal.ledger import Ledger
from stamp_dagster.record.journal.schema import replies, reservations
from stamp_dagster.record.journal.storage import read_servers
from tests.automation.cluster.driving import cluster, in_step, needs_services, without_spend
from tests.standin import default_script
from tests.support import edit, figures_of, free_port, graphql, judge_file, live_volume, wait_for

AT_ONCE, DRAWS = 4, 90
CENT = {"price": (0, 100), "max_tokens": 100, "concurrency": AT_ONCE, "max_tries": 10}


def statuses(url, job):
    query = "query($j: String) { runsOrError(filter: {pipelineName: $j}) { ... on Runs { results { status } } } }"
    return [run["status"] for run in graphql(url, query, j=job)["runsOrError"]["results"]]


def ended(url, job, count):
    try:
        found = statuses(url, job)
    except (AssertionError, KeyError):  # The UI answers with an error while the database restarts.
        return None
    return found if len(found) >= count and set(found) <= {"SUCCESS", "FAILURE", "CANCELED"} else None


def rows(workspace, table):
    with Ledger(workspace.record) as ledger:
        return set(ledger.rows(table.select()))


def pid(root, service):
    return int((root / f".stamp/cluster/{service}.pid").read_text())


def finished(root):
    path = root / "reports/v/figures.json"
    return path.exists() and json.loads(path.read_text())["complete"]


@needs_services
def test_a_moved_workspace_shares_a_cap_between_workers_survives_kills_and_is_restored(stamp, root, workspace, server):
    billed = []

    def grade(call):
        billed.append((call.body["model"][-1], f"v-{int(re.search(r'<([0-9]+)>', call.text)[1]):05}"))
        return "PASS" if "3>" in call.text else default_script(call)

    for judge in "ab":
        judge_file(root, judge, server, **CENT)
    server.cost = 0.006
    live_volume(root, "old", n=9, candidates="a")
    stamp("run", "old")
    stamp("publish", "old", "--by", "me")
    published, before = figures_of(root, "old"), server.bill_usd
    (root / "assets/old").rename(root / "assets/.old")  # Hidden from the sensor, to leave both workers free.

    assert "stamp cluster --move" in stamp("cluster", "--port", free_port(), status=2).err
    server.script, server.latency = in_step(2, grade), 0.3
    plan = live_volume(root, n=DRAWS, candidates="ab", top="exploratory = true\ncap_usd = 0.3") / "volume.toml"
    with cluster(root, "--move") as url:
        assert "9 replies, $0.054" in (root / "cluster.log").read_text()
        servers = read_servers(root)
        passwords = [re.search(r":(\w+)@", address)[1].encode() for address in (servers.database, servers.broker)]

        # Both workers draw on one cap.
        assert wait_for(lambda: ended(url, "grade_stage", 2), "the cap to halt both judges", pause=2) == ["FAILURE"] * 2
        assert 0.95 * 0.3 <= server.bill_usd - before <= 0.3
        assert server.most_at_once > AT_ONCE

        # In the middle of both runs, a worker is killed and the database crashes. The cluster starts each again.
        made, server.script = Counter(judge for judge, _ in billed), in_step(2, grade)
        edit(plan, "cap_usd = 0.3", "cap_usd = 5")
        wait_for(lambda: all(Counter(j for j, _ in billed)[judge] > made[judge] + 8 for judge in "ab"), "more calls")
        recorded, database = rows(workspace, replies), pid(root, "postgres")
        os.killpg(pid(root, "worker-1"), signal.SIGKILL)
        os.kill(database, signal.SIGQUIT)
        wait_for(lambda: pid(root, "postgres") != database, "the database's restart")
        latest = wait_for(lambda: ended(url, "grade_stage", 4), "the killed worker's run to be failed", pause=2)[:2]
        assert "FAILURE" in latest
        assert len(billed) < 2 * DRAWS

        server.latency = 0
        plan.touch()
        wait_for(lambda: finished(root), "the rerun")
        assert recorded < rows(workspace, replies)
        reserved = Counter((row.judge, row.draw_id) for row in rows(workspace, reservations))
        assert Counter(billed) <= reserved
        repeated = Counter(billed) - Counter(set(billed))
        assert repeated.total() <= AT_ONCE
        assert len({judge for judge, _ in repeated}) <= 1  # The other worker kept every reply through the crash.
        on_workers = figures_of(root, "v")
        assert on_workers["spend/usd"]["value"] >= round(server.bill_usd - before, 9)

        # What was made on SQLite reruns from PostgreSQL with no call, and verifies.
        calls = len(server.calls)
        (root / "assets/.old").rename(root / "assets/old")
        shutil.rmtree(root / "reports/old")
        stamp("run", "old")
        stamp("verify", "old")
        assert (len(server.calls), figures_of(root, "old")) == (calls, published)
        stamp("record", "backup", root / "backup")
        started = [int(path.read_text()) for path in root.glob(".stamp/cluster/*.pid")]

    assert len(started) == 5
    for group in started:
        with pytest.raises(ProcessLookupError):
            os.kill(group, 0)
    assert "`stamp cluster`" in stamp("budget", status=2).err
    written = [path for path in root.rglob("*") if path.is_file() and path.name != "password"]
    assert [path for path in written if any(word in path.read_bytes() for word in passwords)] == []

    # The backup, restored to SQLite, does the same.
    shutil.rmtree(root / "record")
    (root / "resources/storage.toml").unlink()
    (root / "backup").rename(root / "record")
    shutil.rmtree(root / "reports")
    stamp("run", "old")
    stamp("verify", "old")
    assert (len(server.calls), figures_of(root, "old")) == (calls, published)

    # The workers' figures are those of an unbroken run on SQLite.
    shutil.rmtree(root / "record")
    stamp("run", "v")
    assert len(server.calls) == calls + 2 * DRAWS
    assert without_spend(figures_of(root, "v")) == without_spend(on_workers)
