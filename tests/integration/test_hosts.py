"""Scale-out on several hosts, set up as the manual says, with a link cut while calls are in flight.

PostgreSQL and Redis have a host, and so have `stamp ui`, each of two workers, and the stand-in for the judges' service.
The workspace is on a local disk, so no cut reaches it. The tests share the hosts, and watch from the servers' own.
"""

import asyncio
import json
import os
import re
import secrets
import socket
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import dagster as dg
import pytest
import sqlalchemy as sa

from stamp_dagster.automation.cluster import servers
from stamp_dagster.automation.cluster.services import Service, listens
from stamp_dagster.automation.instance import open_instance
from stamp_dagster.automation.runs import find_runs, partition_of
from stamp_dagster.core.results import read_results
from stamp_dagster.core.settings import LOOPBACK, Workspace
from stamp_dagster.core.starter import make_workspace
from stamp_dagster.record.journal.ledger import Ledger
from stamp_dagster.record.journal.reading import ANSWERED
from stamp_dagster.record.journal.schema import balances, replies, reservations
from tests.automation.cluster.driving import in_step, without_spend
from tests.integration.network import SUBNET, Network
from tests.standin import StandIn, _Connection, default_script
from tests.support import STAMP, edit, figures_of, judge_file, live_volume, run_stamp, wait_for

JUDGES = "ab"
DRAWS = 60
AT_ONCE = 4
COST_USD = 0.006
JUDGE_TIMEOUT_SECONDS = 20
PAST_TIMEOUTS_SECONDS = 45
"""Longer than the judge's timeout, and than those of the connections to PostgreSQL and Redis."""
RECONNECT_SECONDS = os.environ.get("STAMP_RECONNECT_SECONDS", "75")


class JudgesService(StandIn):
    """It listens on its host's address too. ``served`` counts the gradings that it billed, by judge and draw."""

    def listen_on(self, address):
        self.address = address
        listening = self._loop.create_server(lambda: _Connection(self), sock=socket.create_server((address, self.port)))
        asyncio.run_coroutine_threadsafe(listening, self._loop).result()

    @property
    def url(self):
        return f"http://{self.address}:{self.port}"

    def begin(self, judges_at_once, latency):
        self.served = Counter()
        self.script = in_step(judges_at_once, self._grade)
        self.latency = latency

    def _grade(self, call):
        self.served[call.body["model"][-1], f"v-{int(re.search(r'<([0-9]+)>', call.text)[1]):05}"] += 1
        return "PASS" if "3>" in call.text else default_script(call)


def make_judges(root, service):
    make_workspace(root, examples=False)
    for judge in JUDGES:
        settings = {"concurrency": AT_ONCE, "max_tries": 10, "timeout_seconds": JUDGE_TIMEOUT_SECONDS}
        judge_file(root, judge, service, price=(0, 100), max_tokens=100, **settings)


def add_volume(root, name, cap_usd=5):
    """Each has the same files, so that all have the same figures."""
    folder = live_volume(root / "new", n=DRAWS, candidates=JUDGES, top=f"exploratory = true\ncap_usd = {cap_usd}")
    folder.rename(root / "assets" / name)


@contextmanager
def own_servers(folder, address):
    """Yields the two variables that docs/operation.md names."""
    with servers.postgres(folder / "postgres", folder) as (postgres, database):
        postgres.__exit__()
        with (folder / "postgres/data/pg_hba.conf").open("a") as rules:
            rules.write(f"host all all {SUBNET}.0/24 scram-sha-256\n")
        postgres.command += ["-h", f"{LOOPBACK},{address}"]
        postgres.start()
        postgres.wait_until_ready()
        password = secrets.token_hex(8)
        command = ["redis-server", "--bind", LOOPBACK, address, "--requirepass", password, "--save", ""]
        with Service("redis", command, folder, lambda: listens(6379), options={"cwd": folder}) as redis:
            redis.wait_until_ready()
            yield {
                "STAMP_DATABASE": database.replace("+psycopg2", "").replace(LOOPBACK, address),
                "STAMP_BROKER": f"redis://:{password}@{address}/0",
            }


@dataclass
class Site:
    root: Path
    network: Network
    judges: JudgesService
    ledger: Ledger
    instance: dg.DagsterInstance
    uncut: dict
    """The figures of a run on one host, on SQLite."""
    volume: str = ""
    recorded: set = field(default_factory=set)

    def start(self, volume, **plan):
        """Returns when both workers have calls in flight."""
        self.volume = volume
        self.judges.begin(2, latency=1.5)
        add_volume(self.root, volume, **plan)
        wait_for(lambda: all(self.served_by(judge) > 8 for judge in JUDGES), "both judges' calls", pause=0.1)

    def served_by(self, judge):
        return sum(count for (one, _), count in dict(self.judges.served).items() if one == judge)

    def note_the_cut(self):
        holding = sa.select(balances.c.judge).where(balances.c.volume == self.volume, balances.c.held_nano > 0)
        assert len(self.ledger.rows(holding)) == 2, "the cut missed the calls"
        self.recorded = self.journal()

    def journal(self):
        columns = [*reservations.c["id", "judge", "draw_id"], *replies.c["is_result", "failure", "body", "cost_nano"]]
        query = sa.select(*columns).select_from(ANSWERED).where(reservations.c.volume == self.volume)
        return set(self.ledger.rows(query))

    def statuses(self, job="grade_stage"):
        runs = find_runs(self.instance, job_name=job)
        return sorted(run.status.value for run in runs if partition_of(run).volume == self.volume)

    def report(self):
        path = self.root / "reports" / self.volume / "figures.json"
        return json.loads(path.read_text()) if path.exists() else {}

    def bill_usd(self):
        return round(self.judges.served.total() * COST_USD, 9)

    def finish(self):
        """Checks all that must hold after any cut. Returns how many calls the service billed twice."""
        self.judges.latency = 0
        wait_for(lambda: self.report().get("complete"), "the volume to finish by itself", pause=1)
        wait_for(lambda: "SUCCESS" in self.statuses("report_stage"), "its last run to end", pause=1)
        journal = self.journal()
        assert self.recorded and self.recorded < journal
        results = Counter((row.judge, row.draw_id) for row in journal if row.is_result)
        assert list(results.values()) == [1] * (2 * DRAWS)
        repeated = self.judges.served - results
        assert repeated <= Counter((row.judge, row.draw_id) for row in journal if row.failure == "lost")
        assert not repeated.keys() & {(row.judge, row.draw_id) for row in self.recorded if row.is_result}
        figures = figures_of(self.root, self.volume)
        assert without_spend(figures) == without_spend(self.uncut)
        assert self.bill_usd() <= figures["spend/usd"]["value"]
        print(f"{self.volume}: {repeated.total()} repeated, ${self.bill_usd()} billed, grade runs {self.statuses()}")
        return repeated.total()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hosts")
    root = folder / "workspace"
    with pytest.MonkeyPatch.context() as patch, ExitStack() as running:
        patch.delenv("STAMP_WORKSPACE", raising=False)
        network = running.enter_context(Network("servers", "ui", "worker-1", "worker-2", "judges"))
        with network.on("judges"):
            judges = running.enter_context(JudgesService(cost=COST_USD))
            judges.listen_on(network.address["judges"])
        running.enter_context(network.on("servers"))
        variables = running.enter_context(own_servers(folder, network.address["servers"]))
        waits = {"STAMP_RECONNECT_SECONDS": RECONNECT_SECONDS, "STAMP_RESUME_SECONDS": "5"}
        for name, value in (variables | waits).items():
            patch.setenv(name, value)

        make_judges(root, judges)
        (root / "resources/storage.toml").write_text('database_env = "STAMP_DATABASE"\nbroker_env = "STAMP_BROKER"\n')
        for host in ("worker-1", "worker-2", "ui"):
            command = [*STAMP, host.partition("-")[0]]
            with network.on(host):
                running.enter_context(Service(host, command, folder, signal_children=True, options={"cwd": root}))

        make_judges(alone := folder / "alone", judges)
        add_volume(alone, "v")
        judges.begin(1, latency=0)
        run_stamp(alone, "run")
        ledger = running.enter_context(Ledger(root / "record"))
        instance = running.enter_context(open_instance(Workspace(root)))
        yield Site(root, network, judges, ledger, instance, figures_of(alone, "v"))


def test_a_workers_link_goes_down_and_its_run_goes_on_when_the_link_returns(site):
    site.start("down")
    with site.network.down("worker-1"):
        site.note_the_cut()
        time.sleep(8)
    assert site.finish() <= AT_ONCE
    assert site.statuses() == ["SUCCESS"] * 2


def test_the_servers_drop_every_packet_until_the_runs_give_up_and_no_reply_is_lost(site):
    """The judges stay in reach, so their replies arrive when they can't be journalled. The daemon is cut off too."""
    site.start("servers")
    with site.network.dropping("servers"):
        site.note_the_cut()
        wait_for(lambda: not list(site.root.glob(".stamp/locks/run-*")), "both runs to give up")
        reserved = site.ledger.rows(reservations.select().where(reservations.c.volume == "servers"))
        assert site.judges.served <= Counter((row.judge, row.draw_id) for row in reserved)
        assert site.judges.served.total() > sum(row.is_result for row in site.journal())
    assert site.finish() == 0
    assert site.statuses() == ["FAILURE"] * 2 + ["SUCCESS"] * 2
    assert figures_of(site.root, "servers")["spend/usd"]["value"] == site.uncut["spend/usd"]["value"]


def test_a_cap_holds_while_a_worker_drops_every_packet_until_its_calls_time_out(site):
    cap_usd = 0.36
    site.start("capped", cap_usd=cap_usd)
    with site.network.dropping("worker-1"):
        site.note_the_cut()
        time.sleep(PAST_TIMEOUTS_SECONDS)
    wait_for(lambda: site.statuses("report_stage") == ["FAILURE"], "the partial report", pause=1)
    assert "cap is spent" in " ".join(read_results(site.root / "reports/capped").why_stopped)
    assert any(row.failure == "lost" for row in site.journal())
    spent = site.report()["figures"]["spend/usd"]["value"]
    assert site.bill_usd() <= spent <= cap_usd < spent + 0.02
    print(f"capped: ${site.bill_usd()} billed, ${spent} in the ledger")
    site.judges.latency = 0
    edit(site.root / "assets/capped/volume.toml", f"cap_usd = {cap_usd}", "cap_usd = 5")
    assert site.finish() <= AT_ONCE


def test_another_worker_takes_over_from_one_that_lost_its_locks_with_its_link(site):
    """NFS frees the locks of a host that it has not heard from. Deleting their files has the same effect."""
    site.start("locks")
    with site.network.dropping("worker-1"):
        site.note_the_cut()
        at_the_cut = {judge: site.served_by(judge) for judge in JUDGES}
        wait_for(lambda: any(site.served_by(one) > at_the_cut[one] + 2 * AT_ONCE for one in JUDGES), "more calls")
        stalled = min(JUDGES, key=lambda judge: site.served_by(judge) - at_the_cut[judge])
        [run] = find_runs(site.instance, tags={"dagster/partition": f"{stalled}|locks"})
        (site.root / "record/locks/calls/locks" / stalled).unlink()
        (site.root / f".stamp/locks/run-{run.run_id}").unlink()
        before = site.served_by(stalled)
        wait_for(lambda: site.served_by(stalled) > before + AT_ONCE, "the other worker to take over")
    time.sleep(15)  # The calls are still slow, so the first worker is back while the second makes them.
    assert site.finish() <= AT_ONCE
    assert site.statuses() == ["FAILURE", "SUCCESS", "SUCCESS"]


def test_a_host_that_vanishes_in_the_middle_of_a_booking_does_not_keep_the_ledger_locked(site):
    with site.network.on("worker-1"):
        theirs = Ledger(site.root / "record")
    with theirs, pytest.raises(sa.exc.DBAPIError), theirs.writing(), site.network.dropping("worker-1"):
        assert site.ledger.write(lambda connection: connection.scalar(sa.select(1))) == 1
