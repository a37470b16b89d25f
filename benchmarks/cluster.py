"""The ledger's own limit on each store, and the grading rate with one Celery worker and with two.

The judges are the tests' stand-in, so these are the product's rates and no model's.
"""

import os
import tempfile
import time
import uuid
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from stamp_dagster.automation.cluster import servers
from stamp_dagster.core.money import Cap, Caps
from stamp_dagster.core.starter import make_workspace
from stamp_dagster.record.journal.ledger import Account, Ledger, Settlement, now
from stamp_dagster.record.journal.storage import STORAGE_FILE
from tests.automation.cluster.driving import cluster, in_step
from tests.standin import StandIn
from tests.support import judge_file, live_volume, wait_for

SECONDS = 2
DRAWS, AT_ONCE, LATENCY_SECONDS = 1500, 64, 0.2


def book(record: Path, judge: str, group: int) -> tuple[int, float]:
    """Each commit journals a group of 2 kB replies and reserves the next group, as a run's does."""
    account, caps, calls, wanted = Account("v", judge), Caps(Cap(1000, 1, ""), None), 0, []
    call = {"stage": "gradings", "draw_id": "d", "variant": "", "repeat": 0, "attempt": 0, "reserved_nano": 2}
    reply = {"is_result": True, "status": 200, "failure": "", "headers": "{}", "cost_nano": 1, "confirmed": True}
    with Ledger(record) as ledger:
        ledger.open_account(account)
        start = time.perf_counter()
        while (taken := time.perf_counter() - start) < SECONDS:
            settled = [
                Settlement(reply | {"reservation_id": row["id"], "body": os.urandom(1000).hex(), "at": now()}, 2)
                for row in wanted
            ]
            keys = [uuid.uuid4().hex for _ in range(group)]
            wanted = [call | account._asdict() | {"id": key, "call_key": key} for key in keys]
            assert ledger.book(account, settled, wanted, caps, "").granted == group
            calls += len(settled)
    return calls, taken


def ledger_rates(store: str, root: Path) -> None:
    for group in (1, 64):
        with ProcessPoolExecutor(2) as pool:
            calls, taken = zip(*pool.map(book, [root / "record"] * 2, "ab", [group] * 2), strict=True)
        show(f"Ledger on {store}, 2 processes, {group} calls a commit", sum(calls) / max(taken))


def grading_rate(root: Path, workers: int) -> None:
    """Two judges, so two runs. The clock runs from the first call to the last, with any gap between the runs."""
    times: list[float] = []
    make_workspace(root, examples=False)
    with StandIn(in_step(workers, lambda _: times.append(time.perf_counter()) or "PASS"), LATENCY_SECONDS) as server:
        for judge in "ab":
            judge_file(root, judge, server, concurrency=AT_ONCE, max_tries=10)
        live_volume(root, n=DRAWS, candidates="ab", top="exploratory = true\ncap_usd = 100")
        with cluster(root, "--workers", str(workers)):
            wait_for(lambda: len(times) >= 2 * DRAWS, "the calls")
    busy = times[-1] - times[0] if workers > 1 else times[DRAWS - 1] - times[0] + times[-1] - times[DRAWS]
    show(f"Grading, {workers} worker(s), {len(times):,} calls", len(times) / (times[-1] - times[0]))
    show("  while a run was calling", len(times) / busy)


def show(what: str, rate: float) -> None:
    print(f"{what}: {rate:,.0f} calls/s (load average {os.getloadavg()[0]:.1f})", flush=True)


def main() -> None:
    if missing := servers.missing_programs():
        raise SystemExit(missing)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        ledger_rates("SQLite", folder / "sqlite")
        with servers.postgres(folder / "data", folder) as (_, database), servers.redis(folder) as (_, broker):
            os.environ.update(BENCHMARK_DATABASE=database, BENCHMARK_BROKER=broker)
            make_workspace(root := folder / "postgresql", examples=False)
            (root / STORAGE_FILE).write_text('database_env = "BENCHMARK_DATABASE"\nbroker_env = "BENCHMARK_BROKER"')
            ledger_rates("PostgreSQL", root)
        for workers in (1, 2):
            grading_rate(folder / f"workers-{workers}", workers)


if __name__ == "__main__":
    main()
