"""Freezes a volume as a bundle of plain files under ``record/published/``."""

import os
import tempfile
from pathlib import Path

import pandas as pd

from stamp_dagster import __version__
from stamp_dagster.core.errors import InputError, quote, suggest
from stamp_dagster.core.figures import from_table
from stamp_dagster.core.results import Results
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.study import Study
from stamp_dagster.pipeline import gather_results, graph
from stamp_dagster.publishing import bundle
from stamp_dagster.publishing.bundle import TABLE_FILES, Manifest
from stamp_dagster.publishing.pages import page_code, render_page
from stamp_dagster.publishing.public_plan import public_study
from stamp_dagster.publishing.recompute import retraced, selections_of
from stamp_dagster.publishing.redaction import public_tables
from stamp_dagster.publishing.verify import verify_bundle
from stamp_dagster.record.journal.ledger import now
from stamp_dagster.record.seals import SealRecord
from stamp_dagster.record.seats import read_seats
from stamp_dagster.report.exports import as_markdown_text
from stamp_dagster.warehouse.changes import changes_since, in_words
from stamp_dagster.warehouse.freshness import Status, freshness_of
from stamp_dagster.warehouse.parquet import Part
from stamp_dagster.warehouse.stored import read_stored

_SHORTEST_KEY = 12
_README = """\
# A published volume

{by} published {volume} on {day}. Open index.html to read it.

With stamp-dagster {release} installed, and with no other file, key or connection, run these in this folder:

    stamp verify .           # check every hash, recompute every figure, and print the digest
    stamp explain . FIGURE   # trace one of the ids in figures.json to its rows

If that digest is the one that the publisher announced, this copy is what they published.

plan.json is the plan as it was read, and data/ holds the rows, one JSON object a line. Held-out rows have no text,
and their ids are stand-ins.

Corrections are never made here. Ask the publisher for their register, corrections.jsonl, and put it beside this
folder. Both commands then list them.
"""


def publish_volume(workspace: Workspace, name: str, by: str) -> Manifest:
    register = bundle.publications(workspace)
    folder = bundle.bundle_folder(workspace, name)
    if name not in workspace.volumes():
        raise InputError(f"There is no volume {quote(name)} in {workspace.assets}.{suggest(name, workspace.volumes())}")
    with register.locked():
        if folder.exists() or any(entry["volume"] == name for entry in register.read()):
            raise InputError(f"{name} is already published, and is never edited. Use `stamp correct`, or a new volume.")
        study, tables = read_stored(workspace, name, [*TABLE_FILES, "figures"])
        _require_current(workspace, study)
        manifest, files = _files(workspace, study, tables, by)
        _refuse_keys(study, files)
        _write(files, folder)
        register.append({"at": manifest.published_at, "volume": name, "by": by, "digest": manifest.digest})
    return manifest


def _files(
    workspace: Workspace, study: Study, tables: dict[str, pd.DataFrame], by: str
) -> tuple[Manifest, dict[str, bytes]]:
    public = public_study(study, tables["draws"])
    seats = [s for s in read_seats(workspace) if s.judge in study.roster]
    # Gathered afresh, since a decision on a seat is made after the run.
    results = gather_results(public, from_table(tables["figures"]), seats)
    _refuse_undecided(results)
    rows = public_tables(study, tables)
    seals = SealRecord(workspace, study.volume).entries
    manifest = Manifest(
        volume=study.volume, published_at=now(), by=by, release=__version__, page_code=page_code(), files={}
    )
    edition = manifest.edition
    files = {
        bundle.README: _README.format(
            by=as_markdown_text(by), volume=study.volume, day=edition.day, release=__version__
        ).encode(),
        bundle.PLAN: (public.model_dump_json(indent=2) + "\n").encode(),
        bundle.FIGURES: results.to_json().encode(),
        # What a seal covers names every draw. Its hash is in the signed part, so the chain holds without it.
        bundle.SEALS: bundle.lines_of({key: one[key] for key in one if key != "contents"} for one in seals),
        bundle.SEATS: bundle.lines_of(seat.model_dump(mode="json") for seat in seats),
        **{file: bundle.table_to_bytes(name, rows[name]) for name, file in TABLE_FILES.items()},
    }
    hashes = {name: bundle.sha256(data) for name, data in files.items()}
    selections = selections_of(retraced(public, rows, results.figures))
    files[bundle.PAGE] = bundle.with_foot(render_page(results, rows, selections, edition), hashes)
    manifest = manifest.model_copy(update={"files": hashes | {bundle.PAGE: bundle.sha256(files[bundle.PAGE])}})
    return manifest, files | {bundle.MANIFEST: manifest.to_bytes()}


def _require_current(workspace: Workspace, study: Study) -> None:
    name = study.volume
    if changes := changes_since(workspace, name, study.sources):
        raise InputError(f"{name} is stale: {in_words(changes)}. Run `stamp run {name}` first.")
    with freshness_of(workspace, name) as freshness:  # This holds it to its seal, and to the register of seats.
        figures = Part(graph()["figures"])
        if stops := freshness.stops([figures]):
            why = " ".join(stop.reason for stop in stops)
            raise InputError(f"{name} stopped early, so it is not complete. {why} Finish it with `stamp run {name}`.")
        if freshness.status(figures) is not Status.CURRENT:
            raise InputError(f"{name} is stale: another release made its tables. Run `stamp run {name}` first.")


def _refuse_undecided(results: Results) -> None:
    name = results.volume
    if undecided := [
        judge.name
        for judge in results.judges
        if judge.role == "seated" and results.of(judge.name, "outcome").value == "failed" and not judge.decision
    ]:
        raise InputError(
            *(
                f"{judge} is seated and failed in {name}, and no decision on its seat is recorded. Run "
                f'`stamp seat keep {judge} --volume {name} --by NAME --why "..."`, or `stamp seat remove`.'
                for judge in undecided
            )
        )


def _refuse_keys(study: Study, files: dict[str, bytes]) -> None:
    """Nothing that the product writes holds a key, but a user's own answer or note may."""
    asked = (*study.judges.values(), *study.models.values())
    for variable in {"OPENROUTER_API_KEY", *(file.api_key_env for file in asked if file.api_key_env)}:
        key = os.fsencode(os.environ.get(variable, "").strip())
        if len(key) >= _SHORTEST_KEY and (holding := [name for name, data in files.items() if key in data]):
            raise InputError(f"The key in {variable} would be published in {holding[0]}. Take it out of the volume.")


def _write(files: dict[str, bytes], folder: Path) -> None:
    """The bundle appears whole, and only once it has passed the checks that a reader will make."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent.parent, prefix=".publishing-") as scratch:
        draft = Path(scratch, "bundle")
        (draft / "data").mkdir(parents=True)
        for name, data in files.items():
            with (draft / name).open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        if problems := verify_bundle(draft).problems.found:
            first = f"{folder.name} was not published, since it would not verify. Run `stamp run {folder.name}` first."
            raise InputError(first, *problems)
        draft.rename(folder)
