"""Runs ``dagster dev``, and stops all of its processes together."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress

from stamp_dagster.automation.cluster.services import STOP_SIGNALS
from stamp_dagster.automation.instance import dagster_environment, open_instance
from stamp_dagster.core.errors import InputError, StampError
from stamp_dagster.core.settings import LOOPBACK, Workspace
from stamp_dagster.core.starter import starter
from stamp_dagster.pipeline import read_volume
from stamp_dagster.resources.partitions import register

_INTERRUPT_AT_END_OF_INPUT = ["sh", "-c", 'read -r line; kill -s INT -- "-$0"']
"""Takes a process group. Its input also ends if this process is killed, so no daemon is left to spend on."""


def serve_ui(workspace: Workspace, port: int, say: Callable[[str], None]) -> None:
    """Returns once a signal has asked for a stop, and every run has settled its calls in flight."""
    environment = dagster_environment(workspace)
    _register_volumes(workspace)
    say(f"Starting the UI at http://{LOOPBACK}:{port}")
    # Started in the background, Dagster would inherit an ignored SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    dagster = subprocess.Popen(
        _command(workspace, port),
        cwd=workspace.dagster_home,
        env=os.environ | environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    guard = subprocess.Popen(
        [*_INTERRUPT_AT_END_OF_INPUT, str(dagster.pid)],
        stdin=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    with dagster, guard:
        if not _relay_until_stopped(dagster, guard, say):
            raise StampError("Dagster stopped by itself. Its last words are above.")
    say("Stopped.")


def _relay_until_stopped(
    dagster: "subprocess.Popen[bytes]", guard: "subprocess.Popen[bytes]", say: Callable[[str], None]
) -> bool:
    """Returns whether a stop was asked for. The output ends when the last of Dagster's processes does."""
    output = dagster.stdout
    lifeline = guard.stdin
    assert output and lifeline

    def stop(*_: object) -> None:
        if lifeline.closed:
            with suppress(ProcessLookupError):
                os.killpg(dagster.pid, signal.SIGKILL)
            return
        lifeline.close()
        with suppress(OSError, RuntimeError):  # The terminal has gone, or is being written to.
            say("Stopping. Calls in flight are waited for, and a second Ctrl-C gives them up.")

    for number in STOP_SIGNALS:
        signal.signal(number, stop)
    for line in output:
        if not lifeline.closed:  # From then on there is only each process's traceback of the interrupt.
            print(line.decode(errors="replace"), end="", file=sys.stderr, flush=True)
    return lifeline.closed


def _command(workspace: Workspace, port: int) -> list[str]:
    own = workspace.root / "workspace.yaml"
    code = own if own.is_file() else starter() / "workspace.yaml"
    python = [sys.executable, "-W", "ignore:Function `dev_command` is superseded"]  # By `dg`, another package.
    return [*python, "-m", "dagster", "dev", "-w", str(code), "-h", LOOPBACK, "-p", str(port), "--log-level", "warning"]


def _register_volumes(workspace: Workspace) -> None:
    """So that they can be materialised by hand, even with the sensor off. The sensor reports a broken one."""
    with open_instance(workspace) as instance:
        for name in workspace.volumes():
            with suppress(InputError):
                register(instance, read_volume(workspace, name).study)
