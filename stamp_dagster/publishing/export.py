"""A report's tables and plots as files, from a workspace or from a bundle."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from stamp_dagster.core.disk import write_text
from stamp_dagster.core.errors import InputError, quote, suggest
from stamp_dagster.core.results import Results, read_results
from stamp_dagster.core.settings import Workspace
from stamp_dagster.pipeline import read_volume
from stamp_dagster.publishing.bundle import FIGURES, TABLE_FILES, sha256
from stamp_dagster.publishing.pages import sections
from stamp_dagster.publishing.redaction import public_tables
from stamp_dagster.report.blocks import exhibits
from stamp_dagster.report.exports import exports
from stamp_dagster.report.page import exploratory_ids
from stamp_dagster.report.study_report import PublicTables
from stamp_dagster.warehouse.changes import changes_since, in_words
from stamp_dagster.warehouse.stored import read_stored

_HASHES = TypeAdapter(dict[str, str])


class Reported(NamedTuple):
    """What a report was made from."""

    results: Results
    tables: PublicTables
    stale: str = ""


def last_reported(workspace: Workspace, volume: str) -> Reported:
    known = sorted(path.parent.name for path in workspace.reports.glob(f"*/{FIGURES}"))
    if volume not in known:
        raise InputError(f"{quote(volume)} has no report.{suggest(volume, known)} `stamp run` makes one.")
    try:
        results = read_results(workspace.reports / volume)
    except ValidationError as error:
        raise InputError(f"reports/{volume}/{FIGURES} is damaged. Run `stamp run {volume}`.") from error
    study, tables = read_stored(workspace, volume, TABLE_FILES)
    if study.sources != results.sources:
        raise InputError(f"{volume}'s report is older than its tables. Run `stamp run {volume}` first.")
    changes = changes_since(workspace, volume, study.sources)
    stale = f"{volume} is stale: {in_words(changes)}." if changes else ""
    if stale and _hidden_now(workspace, volume) & set(tables["draws"].query("not held_out")["draw_id"]):
        raise InputError(
            f"{stale} Its report shows draws that are now held out, or kept for the test. Run `stamp run {volume}`."
        )
    return Reported(results, public_tables(study, tables), stale)


def _hidden_now(workspace: Workspace, volume: str) -> set[str]:
    """Raises ``InputError`` where the volume's files can't say."""
    if volume not in workspace.volumes():
        return set()
    read = read_volume(workspace, volume, enforce=False)
    unseen = read.is_test & read.study.on_dev
    return set(read.draws.loc[read.draws["held_out"] | unseen, "draw_id"])


def write_files(results: Results, tables: PublicTables, folder: Path) -> dict[str, str]:
    """Returns the hash of each file, by its name."""
    exploratory = exploratory_ids(results)
    made = exhibits(sections(results, tables, whole=True))
    files = [file for exhibit in made for file in exports(exhibit, exploratory, results.volume)]
    try:
        for file in files:
            write_text(folder / file.name, file.text)
    except OSError as error:
        raise InputError(f"{folder}: it can't be written ({error.strerror}). Choose another with --to.") from error
    return {file.name: sha256(file.text.encode()) for file in files}


class Outdated(NamedTuple):
    removed: list[str]
    left: list[str]
    """They are named like this volume's files, but were edited, or are not known to be an export's."""


def clear_outdated(workspace: Workspace, volume: str, folder: Path, written: Mapping[str, str]) -> Outdated:
    """Remove what the volume's last export to this folder wrote, and this one did not. Nothing else is touched."""
    memory = workspace.scratch / "exports" / volume / f"{sha256(bytes(folder.resolve()))}.json"
    earlier = {}
    with suppress(FileNotFoundError, ValidationError):
        earlier = _HASHES.validate_json(memory.read_bytes())
    others = tuple(f"{name}-" for name in workspace.volumes() if name.startswith(f"{volume}-"))
    outdated = Outdated([], [])
    for path in sorted(folder.glob(f"{volume}-*")):
        if path.name in written or path.suffix not in (".csv", ".md", ".svg") or not path.is_file():
            continue
        if path.name in earlier and earlier[path.name] == sha256(path.read_bytes()):
            path.unlink()
            outdated.removed.append(path.name)
        elif not path.name.startswith(others):
            outdated.left.append(path.name)
    write_text(memory, _HASHES.dump_json(dict(written)).decode())
    return outdated
