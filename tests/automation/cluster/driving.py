"""Starts `stamp cluster` for the tests and the benchmark."""

import subprocess
import time
from contextlib import contextmanager
from importlib.util import find_spec

import pytest

from stamp_dagster.automation.cluster.servers import missing_programs
from tests.standin import default_script, error
from tests.support import STAMP, free_port, wait_for

_MISSING = missing_programs() if find_spec("dagster_celery") else "the `scale` extra is not installed"
needs_services = pytest.mark.skipif(bool(_MISSING), reason=str(_MISSING))


@contextmanager
def cluster(root, *options):
    """Yields the UI's address. On the way out, the command must stop with status 0."""
    port, said = free_port(), root / "cluster.log"
    with said.open("w") as log:
        command = [*STAMP, "cluster", "--port", str(port), *options]
        process = subprocess.Popen(command, cwd=root, stdout=log, stderr=log)
    try:
        wait_for(lambda: process.poll() is not None or "Ready" in said.read_text(), "the cluster")
        assert process.poll() is None, said.read_text()
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait(400)
    assert process.returncode == 0, said.read_text()


def in_step(judges, script=default_script):
    """A script that has judges wait until that many have called, and then go together."""
    seen, moment = set(), 0

    def reply(call):
        nonlocal moment
        seen.add(call.body["model"])
        if len(seen) < judges and time.monotonic() >= moment:
            moment = time.monotonic() + 4
        wait = moment - time.monotonic()
        return error(429, retry_after=f"{wait + 0.01:.2f}") if wait > 0 else script(call)

    return reply


def without_spend(figures):
    return {name: one for name, one in figures.items() if name != "spend/usd"}
