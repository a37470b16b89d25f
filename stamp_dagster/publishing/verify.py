"""Checks a bundle's hashes and seals, and recomputes its figures. It needs no workspace and makes no call."""

import json
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from stamp_dagster import __version__
from stamp_dagster.core.errors import MOST_ROWS_SHOWN, InputError, Problems, quote
from stamp_dagster.core.results import Results
from stamp_dagster.core.seats import SeatEntry
from stamp_dagster.core.study import Study
from stamp_dagster.pipeline import gather_results, study_model
from stamp_dagster.publishing import bundle
from stamp_dagster.publishing.bundle import FIGURES, MANIFEST, PAGE, PLAN, SEALS, SEATS, TABLE_FILES, Manifest
from stamp_dagster.publishing.fixes import why_corrected
from stamp_dagster.publishing.pages import page_code, render_page
from stamp_dagster.publishing.recompute import recompute, selections_of
from stamp_dagster.record.seals import check_chain

TOLERANCE = 1e-9
"""Another processor may round the last bits of a sum differently."""
_NUMBER = re.compile(r"((?<!\d)\d+\.\d+(?:e-?\d+)?)")
_WORDING = {"meaning", "note", "formula", "reasons", "warning", "warnings"}
"""Keys that a release is free to word anew."""
_ESSENTIAL = {"value", "low", "high", "item_low", "item_high", "n", "exploratory", "p", "p_holm", "moved"}
"""Keys that every release has written wherever they apply, so that a bundle can't lack one for being older."""
_LITTER = re.compile(r"\.DS_Store|\._.+|Thumbs\.db|desktop\.ini|\.directory", re.IGNORECASE)
"""What macOS, Windows and KDE leave in a folder that has been copied or looked at."""


@dataclass
class Opened:
    """What could be read of a bundle, and what is wrong with it."""

    problems: Problems = field(default_factory=Problems)
    manifest: Manifest | None = None
    study: Study | None = None
    results: Results | None = None
    seats: list[SeatEntry] | None = None
    page: str | None = None
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    redrawn: bool = False
    newer_figures: int = 0
    """How many figures this release computes that the one which made the bundle did not."""
    corrected: dict[str, list[str]] = field(default_factory=dict)
    """For each fix made since the bundle's release, the differences that it explains."""
    ignored: list[str] = field(default_factory=list)


def open_bundle(folder: Path) -> Opened:
    """Read each file once, and check it against the manifest, the page and the seals."""
    found = Opened()
    hashes = dict[str, str]()
    problems = found.problems

    def parse(name: str, parser: Callable[[bytes], Any]) -> Any:
        with problems.gathering():
            data = bundle.read_file(folder, name)
            hashes[name] = bundle.sha256(data)
            try:
                return parser(data)
            except InputError:
                raise
            except Exception as error:  # It is someone else's file, and may be wrong in any way.
                raise InputError(f"{name}: it can't be read: {quote(str(error), 160)}.") from error
        return None

    found.manifest = parse(MANIFEST, lambda data: _manifest(data, problems))
    found.study = parse(PLAN, study_model().model_validate_json)
    found.results = parse(FIGURES, Results.model_validate_json)
    found.seats = parse(SEATS, lambda data: [SeatEntry.model_validate(one) for one in bundle.entries_in(data)])
    found.page, named_by_page = parse(PAGE, bundle.split_foot) or (None, None)
    parse(SEALS, lambda data: _check_seals(bundle.entries_in(data), found.study))
    parse(bundle.README, bytes)
    for name, file in TABLE_FILES.items():
        if _is_from_a_later_study(file, found.manifest, named_by_page):
            found.tables[name] = bundle.table_from_bytes(name, b"")
        elif (table := parse(file, partial(bundle.table_from_bytes, name))) is not None:
            found.tables[name] = table
    for name in sorted(_strays(folder)):
        if _LITTER.fullmatch((path := folder / name).name) and path.is_file():
            found.ignored.append(name)
        else:
            problems.add(name, "it is not part of the bundle.")
    for name, digest in hashes.items():
        if name != MANIFEST and found.manifest and found.manifest.files.get(name) != digest:
            problems.add(name, "its hash is not the one in the manifest.")
        elif name not in (MANIFEST, PAGE) and named_by_page is not None and named_by_page.get(name) != digest:
            problems.add(name, f"it is not the file that {PAGE} was drawn from.")
    if found.manifest and found.study and found.manifest.volume != found.study.volume:
        problems.add(MANIFEST, f"it names another volume than {PLAN} does.")
    return found


def _is_from_a_later_study(file: str, manifest: Manifest | None, named_by_page: dict[str, str] | None) -> bool:
    """Whether the release that made the bundle had no such table."""
    return bool(manifest and manifest.release != __version__ and file not in {*manifest.files, *(named_by_page or ())})


def verify_bundle(folder: Path) -> Opened:
    """Recomputes even where a hash is wrong, so that the reader learns which figures an edit has moved."""
    found = open_bundle(folder)
    study = found.study
    results = found.results
    manifest = found.manifest
    if study is None or results is None or found.seats is None or found.tables.keys() != TABLE_FILES.keys():
        return found
    try:
        again = gather_results(study, recompute(study, found.tables), found.seats)
        release = manifest.release if manifest else __version__
        differences = list(_differences(json.loads(results.to_json()), json.loads(again.to_json()), release, found))
        if not differences and manifest and found.page is not None and manifest.page_code == page_code():
            found.redrawn = True
            page = render_page(results, found.tables, selections_of(again.figures), manifest.edition)
            if _without_plots(page) != _without_plots(found.page):
                found.problems.add(PAGE, "its text is not what the figures and the data give.")
    except Exception as error:  # Rows that fit their schemas may still contradict each other.
        differences = [f"the figures can't be recomputed from {PLAN} and the data: {quote(repr(error), 160)}."]
    for difference in differences[:MOST_ROWS_SHOWN]:
        found.problems.add(FIGURES, difference)
    if more := len(differences[MOST_ROWS_SHOWN:]):
        found.problems.add(FIGURES, f"{more:,} more figures differ from their recomputation.")
    if found.problems.found and manifest and manifest.release != __version__:
        found.problems.add(MANIFEST, f"stamp-dagster {quote(manifest.release)} made it. Verify with that release too.")
    return found


def _without_plots(page: str) -> str:
    """A plot's bytes depend on the release of matplotlib."""
    text = "".join(part.partition("<svg")[0] for part in page.split("</svg>"))
    return re.sub(r'"data:image/[^"]*"', "", text)


def _manifest(data: bytes, problems: Problems) -> Manifest:
    if isinstance(version := json.loads(data).get("format"), int) and version > bundle.FORMAT:
        raise InputError(f"{MANIFEST}: it has format {version}, which is newer than this release reads. Upgrade.")
    manifest = Manifest.model_validate_json(data)
    if manifest.to_bytes() != data:
        problems.add(MANIFEST, "it was edited: it does not match its own digest.")
    for name in sorted(manifest.files.keys() - bundle.LIMITS.keys())[:MOST_ROWS_SHOWN]:
        problems.add(MANIFEST, f"it lists {quote(name)}, which no bundle has.")
    return manifest


def _check_seals(entries: list[dict[str, Any]], study: Study | None) -> None:
    try:
        if study and check_chain(entries, study.volume, SEALS) != study.seals:
            raise InputError(f"{SEALS}: these are not the seals that {PLAN} gives.")
    except InputError as error:
        what = str(error).removeprefix(f"{SEALS}: ").removesuffix(" Restore the record from a backup.")
        raise InputError(f"{SEALS}: {what}") from error


def _strays(folder: Path) -> Iterator[str]:
    data = folder / "data"
    for parent in (folder, data) if data.is_dir() and not data.is_symlink() else (folder,):
        names = (path.relative_to(folder).as_posix() for path in parent.iterdir() if path != data)
        yield from (name for name in names if name not in bundle.LIMITS)


def _differences(said: dict[str, Any], computed: dict[str, Any], release: str, found: Opened) -> Iterator[str]:
    """Those that are faults. What another ``release`` explains is noted in ``found`` instead."""
    published = said.pop("figures")
    recomputed = computed.pop("figures")
    ours = release == __version__
    for name in recomputed | published:
        if name not in recomputed:
            yield f"{name} does not come from the data."
        elif name not in published and ours:
            yield f"{name} is missing."
        elif name not in published:
            found.newer_figures += 1
        elif keys := _differing_keys(published[name], recomputed[name], strict=ours):
            given, got = (json.dumps(entries[name].get(keys[0]))[:120] for entries in (published, recomputed))
            difference = f"{name} has {keys[0]} {given}, and recomputation gives {got}."
            if why := why_corrected(release, recomputed[name], keys):
                found.corrected.setdefault(why, []).append(difference)
            else:
                yield difference
    for judge in () if ours else computed["judges"]:
        if not any("removal" in one for one in said["judges"]):  # Releases before 0.6.0 did not note it.
            judge.pop("removal", None)
    for key in _differing_keys(said, computed, strict=ours):
        yield f"its {key} is not what {PLAN} and {SEATS} give."


def _differing_keys(said: dict[str, Any], computed: dict[str, Any], *, strict: bool) -> list[str]:
    """Unless ``strict``, wording and keys that only ``computed`` has are passed over."""
    keys = (key for key in said | computed if strict or key in _ESSENTIAL or (key in said and key not in _WORDING))
    return [key for key in keys if not _same(said.get(key), computed.get(key))]


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    if isinstance(one, str) and isinstance(other, str) and one != other:  # A formula holds floats in full.
        first = _NUMBER.split(one)
        second = _NUMBER.split(other)
        return first[::2] == second[::2] and _same(list(map(float, first[1::2])), list(map(float, second[1::2])))
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)
