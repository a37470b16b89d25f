"""The one rule for whether a stored table is current. The commands, the sensors and the assets all ask it.

A partition is current when its stored version is the hash of the code, of its inputs' versions and of the files and
record entries that it reads, and no call is owed.
"""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from enum import StrEnum
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd

from stamp_dagster.calls.stops import Stop
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.step import Step, call
from stamp_dagster.core.study import Study
from stamp_dagster.core.volume import Volume
from stamp_dagster.pipeline import graph, read_volume
from stamp_dagster.record.call_notes import notes_on
from stamp_dagster.record.journal.reading import read_journal, results_by_stage
from stamp_dagster.warehouse.parquet import Part, Stamp, VolumeStore, open_store

PLAN = "plan"


class Status(StrEnum):
    CURRENT = "current"
    INCOMPLETE = "incomplete"
    """Made from the present files, while calls were still owed."""
    STALE = "stale"
    MISSING = "missing"


class Freshness:
    """A volume's stored tables, against its files and its record. Make a new one when either may have changed."""

    def __init__(self, store: VolumeStore, volume: Volume[Any]) -> None:
        self.store = store
        self.volume = volume
        self.study = volume.study
        self._file_hashes = _known_hashes(self.study.model_dump_json())
        self._versions: dict[Part, str] = {}

    def parts(self, steps: Iterable[Step] | None = None) -> list[Part]:
        """Every partition that the volume has of these steps, or of all."""
        chosen = graph().values() if steps is None else steps
        return [Part(step, member) for step in chosen for member in step.members(self.study)]

    def applies(self, part: Part) -> bool:
        return part.step.applies(self.study, part.member)

    def parents(self, part: Part) -> list[Part]:
        """A judge's step takes that judge's partition of another, and a volume's step takes every judge's."""
        parts = self.parts(graph()[name] for name in part.step.parents)
        return [one for one in parts if one.step.dimension != part.step.dimension or one.member == part.member]

    def status(self, part: Part) -> Status:
        if (stored := self.store.stamp(part)) is None:
            return Status.MISSING
        if stored.fingerprint != self.fingerprint(part):
            return Status.STALE
        if stored.stops:
            return Status.INCOMPLETE
        return Status.CURRENT if stored.version == self.version(part) else Status.STALE

    def all_current(self) -> bool:
        return all(self.status(part) is Status.CURRENT for part in self.parts())

    def stops(self, parts: Iterable[Part]) -> tuple[Stop, ...]:
        """Why these partitions are incomplete."""
        stamps = (self.store.stamp(part) for part in parts if self.status(part) is Status.INCOMPLETE)
        return tuple(dict.fromkeys(stop for stamp in stamps if stamp for stop in stamp.stops))

    def require_inputs(self, part: Part) -> None:
        """So that old rows never come out as a new table."""
        needed = {Part(graph()[PLAN]), *filter(self.applies, self.parents(part))} - {part}
        behind = {one.step.name for one in needed if self._is_behind(one)}
        if names := ", ".join(f"`{name}`" for name in graph() if name in behind):
            volume = self.study.volume
            raise InputError(
                f"`{part.step.name}` can't be made for {volume}, since it needs a current {names}. "
                f"Materialise all of {volume}'s assets, or run `stamp run {volume}`."
            )

    def _is_behind(self, part: Part) -> bool:
        """An incomplete table may be used, but not once more of its calls have been made."""
        stored = self.store.stamp(part)
        return stored is None or (stored.fingerprint, stored.version) != (self.fingerprint(part), self.version(part))

    def stamp(self, part: Part, own_stops: Iterable[Stop] = ()) -> Stamp:
        """The stamp for a table that has just been made."""
        stops = (*self.stops(self.parents(part)), *own_stops) if self.applies(part) else ()
        return Stamp(self.fingerprint(part), self.version(part), tuple(dict.fromkeys(stops)))

    def fingerprint(self, part: Part) -> str:
        """The part of its version that comes from the code and the files."""
        if part.step.name == PLAN:  # With these, SQL can tell which stored tables go with the stored plan.
            others = (self.fingerprint(one) for one in self.parts() if one != part)
            return " ".join([_digest(self.study.model_dump_json()), *others])
        if part.step.is_source:
            return _digest(self._from_files(part), *map(self._from_files, self.parents(part)))
        return self._from_files(part)

    def version(self, part: Part) -> str:
        if part not in self._versions:
            parents = [self.version(parent) for parent in self.parents(part)]
            from_files = self._from_files(part)
            self._versions[part] = (
                from_files if self._is_read(part) else _digest(from_files, parents, self._reads(part))
            )
        return self._versions[part]

    def _is_read(self, part: Part) -> bool:
        """Whether its rows are a file's. Draws that are collected are made from other tables, as any step's are."""
        return part.step.is_source and all(one.step.name == PLAN for one in self.parents(part))

    def _from_files(self, part: Part) -> str:
        """What later steps depend on. Of a file that is its rows, so an edited label leaves the draws as they were."""
        if part not in self._file_hashes:
            if part.step.name == PLAN:
                own: object = self.study.model_dump_json(exclude={"sources", "warnings"})
            elif self._is_read(part):
                rows = part.step.run({"volume": self.volume, **dict.fromkeys(part.step.inputs)})
                own = _content_hash(rows), self.study.on_dev
            else:
                own = [self._from_files(parent) for parent in self.parents(part)]
            self._file_hashes[part] = _digest(code_digest(), part.step.name, part.member, own)
        return self._file_hashes[part]

    def _reads(self, part: Part) -> object:
        step = part.step
        if not self.applies(part):
            return None
        given = {"workspace": self.store.workspace, "study": self.study, str(step.dimension): part.member}
        own = step.reads and call(step.reads, given)
        if not step.paid or (callee := step.callee(part.member)) not in self.study.callees:
            return own
        notes = [note for note in notes_on(self.store.workspace, self.study.volume) if note["judge"] == callee]
        return own, self._results.get(step.name, {}).get(callee, 0), notes

    @cached_property
    def _results(self) -> Mapping[str, Mapping[str, int]]:
        record = self.store.workspace.record
        return read_journal(record, lambda ledger: results_by_stage(ledger, self.study.volume)) or {}


@contextmanager
def freshness_of(workspace: Workspace, name: str) -> Iterator[Freshness]:
    """Raises ``InputError`` if the volume can't be run as it stands."""
    volume = read_volume(workspace, name)
    with open_store(workspace, name) as store:
        yield Freshness(store, volume)


def study_to_run(workspace: Workspace, name: str) -> Study | None:
    """None if all of the volume's tables are current. Raises ``InputError`` if it may not be run."""
    with freshness_of(workspace, name) as freshness:
        study: Study = freshness.study
        study.refuse_unsealed_calls()
        return None if freshness.all_current() else study


@cache
def code_digest() -> str:
    """Every step's version. A number kept by hand could be forgotten, and old figures would then pass for new."""
    package = Path(str(files("stamp_dagster")))
    paths = sorted(path for path in package.rglob("*.*") if path.suffix in (".py", ".html", ".css"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


@lru_cache(maxsize=64)  # The study holds the hash of each file, so it stands for the rows too.
def _known_hashes(study: str) -> dict[Part, str]:
    return {}


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def _content_hash(table: pd.DataFrame) -> str:
    rows = pd.util.hash_pandas_object(table, index=False, categorize=False).to_numpy()
    return hashlib.sha256(repr(list(table.columns)).encode() + rows.tobytes()).hexdigest()
