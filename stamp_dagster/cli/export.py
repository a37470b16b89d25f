"""``stamp export``: a report's tables and plots as files. It never imports Dagster."""

from pathlib import Path
from typing import Annotated

import typer

from stamp_dagster.cli.options import VolumeOrPath, bundle_at, volume_name
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.terminal import say, warn
from stamp_dagster.core.words import counted, listed

_WHERE = "Where to write. Default: exports/VOLUME or, for a copy of a bundle, a folder beside it."


def export(volume: VolumeOrPath, to: Annotated[Path | None, typer.Option(metavar="DIR", help=_WHERE)] = None) -> None:
    """Write a report's tables as CSV and Markdown, and its plots as SVG."""
    from stamp_dagster.publishing.export import clear_outdated, last_reported, write_files

    workspace = Workspace.current()
    if bundle := bundle_at(volume, workspace):
        _export_bundle(bundle.resolve(), to)
        return
    name = volume_name(volume)
    folder = to or workspace.root / "exports" / name
    _keep_out_of(folder, workspace.assets, workspace.record)
    results, tables, stale = last_reported(workspace, name)
    if stale:
        warn(f"Warning: {stale} These are the figures of its last run.")
    written = write_files(results, tables, folder)
    say(f"Wrote {counted(len(written), 'file')} to {to or workspace.relative(folder)}.")
    removed, left = clear_outdated(workspace, name, folder, written)
    if removed:
        say(f"Removed {counted(len(removed), 'file')} of the last export, which the report no longer has.")
    if left:
        warn(f"Warning: the report has no {listed(left)}. Delete what is left over from an earlier export.")


def _export_bundle(bundle: Path, to: Path | None) -> None:
    from stamp_dagster.publishing.bundle import publisher_of
    from stamp_dagster.publishing.explain import basis_in_bundle
    from stamp_dagster.publishing.export import write_files

    home = publisher_of(bundle)
    folder = to or (home.root / "exports" / f"{bundle.name}-published" if home else Path(f"{bundle}-exports"))
    _keep_out_of(folder, bundle, *([home.assets, home.record] if home else []))
    basis = basis_in_bundle(bundle)
    say(f"Wrote {counted(len(write_files(basis.results, basis.tables, folder)), 'file')} to {folder}.")


def _keep_out_of(folder: Path, *evidence: Path) -> None:
    if any(folder.resolve().is_relative_to(kept.resolve()) for kept in evidence):
        raise InputError(f"{folder}: assets/, record/ and bundles hold the evidence. Export to another folder.")
