"""``stamp seal`` and ``stamp amend``."""

from pathlib import Path
from typing import Annotated

import typer

from stamp_dagster.cli.options import By, VolumeName, Why
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.terminal import say

Key = Annotated[Path | None, typer.Option(metavar="FILE", help="An SSH private key to sign with.")]


def seal(name: VolumeName, by: By, key: Key = None) -> None:
    """Pre-register a volume, before any result is seen. It fixes the plan, draws, judges and the labels so far."""
    from stamp_dagster.pipeline import read_volume
    from stamp_dagster.studies.volume.sealing import seal_volume

    workspace = Workspace.current()
    seal_volume(workspace, read_volume(workspace, name, enforce=False), by, key)
    _print_last_seal(workspace, name)


def amend(name: VolumeName, by: By, why: Why, key: Key = None) -> None:
    """Record a change to a sealed volume, with its reason. The record also says what had been seen by then."""
    from stamp_dagster.pipeline import read_volume
    from stamp_dagster.studies.volume.sealing import amend_volume

    workspace = Workspace.current()
    amend_volume(workspace, read_volume(workspace, name, enforce=False), by, why, key)
    _print_last_seal(workspace, name)


def _print_last_seal(workspace: Workspace, name: str) -> None:
    from stamp_dagster.pipeline import read_volume
    from stamp_dagster.studies.volume.report import about_seal
    from stamp_dagster.studies.volume.sealing import stays_exploratory

    study = read_volume(workspace, name, enforce=False).study
    say(about_seal(study.seals[-1]))
    for sentence in stays_exploratory(study):
        say(sentence)
    for warning in study.warnings:
        say(f"Note: {warning}")
