"""Reads the caps as they stand, which may be lower than when a run was planned."""

import os
from pathlib import Path

from stamp_dagster.core.disk import Source
from stamp_dagster.core.money import Cap, Caps, WorkspaceBudget
from stamp_dagster.core.plan import Plan
from stamp_dagster.core.settings import MAX_SETTINGS_BYTES, Workspace
from stamp_dagster.formats.toml import read_toml

BUDGET_FILE = "resources/budget.toml"


def find_file(workspace: Workspace, name: str) -> Path | None:
    """The named file in any letter case."""
    folder, _, wanted = name.rpartition("/")
    try:  # This runs before every commit, and a glob takes several times as long.
        names = os.listdir(workspace.root / folder)  # noqa: PTH208
    except OSError:
        return None
    return next((workspace.root / folder / one for one in names if one.lower() == wanted), None)


def _source(workspace: Workspace, name: str) -> Source:
    path = find_file(workspace, name)
    return Source.read(path, name, limit=MAX_SETTINGS_BYTES) if path else Source(name, b"")


def read_workspace_cap(workspace: Workspace) -> Cap | None:
    budget = read_toml(_source(workspace, BUDGET_FILE), WorkspaceBudget)
    return None if budget.cap_usd is None else Cap(budget.cap_usd, budget.halt_at, BUDGET_FILE)


def plan_file(volume: str) -> str:
    return f"assets/{volume}/volume.toml"


def read_plan(workspace: Workspace, volume: str, model: type[Plan]) -> Plan:
    return read_toml(_source(workspace, plan_file(volume)), model)


def ledger_volume(volume: str, purse: str) -> str:
    """The ledger takes a volume's purse for another volume, so its calls are fresh, and summed apart."""
    return f"{volume}:{purse}" if purse else volume


def volume_of(booked_to: str) -> str:
    return booked_to.partition(":")[0]


def read_caps(workspace: Workspace, booked_to: str, model: type[Plan]) -> Caps:
    volume, _, purse = booked_to.partition(":")
    return Caps(read_plan(workspace, volume, model).cap(plan_file(volume), purse), read_workspace_cap(workspace))
