"""Times a command, and reads its peak memory."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

STAMP = [sys.executable, "-m", "stamp_dagster"]


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.2f} CPU s), {self.peak_mb:.0f} MB"


def measure(command: list[str], cwd: Path | str, env: dict[str, str] | None = None) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=cwd, env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{' '.join(command)} exited with {process.returncode}")
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, kilobytes / 1000)


def run_in_a_copy(workspace: Path, volume: str) -> Cost:
    """So that each round finds the workspace as the first did."""
    with tempfile.TemporaryDirectory() as folder:
        return measure([*STAMP, "run", volume], shutil.copytree(workspace, Path(folder, "copy")))


def medians(one_round: Callable[[], Sequence[Cost]], rounds: int = 3) -> list[Cost]:
    """Each command's median over some rounds. A shared host's speed drifts, so the commands take turns."""
    return [statistics.median_low(costs) for costs in zip(*(one_round() for _ in range(rounds)), strict=True)]
