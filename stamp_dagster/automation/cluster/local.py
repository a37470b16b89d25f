"""The whole arrangement on one machine: PostgreSQL, Redis, the workers, and Dagster's daemon and UI."""

import json
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

from filelock import FileLock, Timeout

from stamp_dagster.automation.cluster import servers
from stamp_dagster.automation.cluster.services import STOP_SIGNALS, Service, listens
from stamp_dagster.core.disk import write_text
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import LOOPBACK, Workspace
from stamp_dagster.record.journal import moving, stores
from stamp_dagster.record.journal.ledger import Ledger
from stamp_dagster.record.journal.storage import STORAGE_FILE, addresses_file, local_folder, read_setting, require_extra

_STAMP = [sys.executable, "-m", "stamp_dagster"]
_SETTING = "# The journal lives in the PostgreSQL that `stamp cluster` runs.\nlocal = true\n"


def serve(workspace: Workspace, *, workers: int, runs: int, port: int, move: bool, say: Callable[[str], None]) -> None:
    """Run until a signal asks for a stop. The workers stop before the servers that they write to."""
    record = workspace.record
    logs = workspace.scratch / "cluster"
    must_move = _check(workspace, move)
    for number in STOP_SIGNALS:
        signal.signal(number, _stop)
    with suppress(KeyboardInterrupt), ExitStack() as running:
        try:
            running.enter_context(FileLock(record / "locks" / "cluster", timeout=0))
        except Timeout:
            raise InputError("`stamp cluster` is already running in this workspace.") from None
        postgres, database = running.enter_context(servers.postgres(local_folder(record) / "postgres", logs))
        redis, broker = running.enter_context(servers.redis(logs))
        if must_move:
            say(f"Moved the journal to PostgreSQL. {moving.summary(moving.move(record, database))}")
        if read_setting(workspace.root) is None:
            write_text(workspace.root / STORAGE_FILE, _SETTING)
            say(f"Wrote {STORAGE_FILE}. Commands in this workspace now need `stamp cluster` to be running.")
        running.callback(addresses_file(record).unlink, missing_ok=True)
        servers.write_private(addresses_file(record), json.dumps({"database": database, "broker": broker}))
        Ledger(record).engine.dispose()  # A journal that can't be used is refused here, and not in every run.

        options = {"env": os.environ | {"STAMP_WORKSPACE": str(workspace.root)}}
        work = [*_STAMP, "worker", "--runs", str(runs)]
        # A run that is signalled lets its calls in flight settle, and ends. Celery alone would wait for all of it.
        ours = [Service(f"worker-{n + 1}", work, logs, signal_children=True, options=options) for n in range(workers)]
        ui = Service("ui", [*_STAMP, "ui", "--port", str(port)], logs, lambda: listens(port), options=options)
        services = [postgres, redis, *map(running.enter_context, [*ours, ui])]
        ui.wait_until_ready()
        say(f"Ready at http://{LOOPBACK}:{port}. Logs are in {workspace.relative(logs)}. Ctrl-C stops everything.")
        _keep_running(services, say)


def _check(workspace: Workspace, move: bool) -> bool:
    """Refuse before anything is started. Returns whether there is a journal to move."""
    require_extra()
    if missing := servers.missing_programs():
        raise InputError(missing)
    setting = read_setting(workspace.root)
    record = workspace.record
    moved = stores.pointer_path(record).exists()
    if (setting and "local" not in setting) or (moved and not local_folder(record).is_dir()):
        raise InputError(
            f"This workspace's journal is on servers of your own, which {STORAGE_FILE} must name. "
            "Use `stamp ui` and `stamp worker` with them."
        )
    if moved or not stores.sqlite_path(record).exists():
        return False
    stores.open_sqlite(stores.sqlite_path(record)).dispose()
    if not move:
        raise InputError("This workspace's journal is in SQLite. To move it to PostgreSQL: stamp cluster --move")
    return True


def _stop(*_: object) -> None:
    for number in STOP_SIGNALS:  # A second Ctrl-C must not cut the orderly stop short.
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def _keep_running(services: list[Service], say: Callable[[str], None]) -> None:
    while True:
        time.sleep(2)
        for service in services:
            if (status := service.process.poll()) is not None:
                say(f"{service.name} ended with status {status}, and is being started again. See {service.log}.")
                service.end_what_is_left()
                service.start()
