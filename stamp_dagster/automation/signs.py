"""Cheap signs that a volume may have changed, so that a sensor's tick reads only those that have."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from stamp_dagster.core.settings import Workspace
from stamp_dagster.pipeline import signature
from stamp_dagster.record.seats import seat_register
from stamp_dagster.warehouse.freshness import code_digest


def inputs_sign(workspace: Workspace, volume: str) -> str:
    """Of its files, the register of seats and the release."""
    try:
        files = signature(workspace, volume)
    except OSError as error:  # A file went away while it was being looked at.
        return str(error)
    return _sign([seat_register(workspace).path], files, code_digest())


def outputs_sign(workspace: Workspace, volume: str) -> str:
    """Of its stored tables, its report and the notes on its calls."""
    tables = workspace.warehouse.glob(f"*/{volume}")  # A table is replaced by renaming, which touches its folder.
    return _sign(
        [*sorted(tables), *sorted((workspace.reports / volume).glob("[!.]*")), workspace.record / "calls.jsonl"]
    )


def _sign(paths: Iterable[Path], *more: object) -> str:
    times = [path.stat().st_mtime_ns for path in paths if path.exists()]
    return hashlib.sha256(repr((times, more)).encode()).hexdigest()[:16]
