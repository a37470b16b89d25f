"""Reads a volume's tables as its last run left them, whichever release made them."""

from collections.abc import Iterable
from contextlib import suppress

import pandas as pd

from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.split import on_side
from stamp_dagster.core.step import Step
from stamp_dagster.core.study import Study
from stamp_dagster.pipeline import graph, study_model
from stamp_dagster.warehouse.freshness import PLAN
from stamp_dagster.warehouse.parquet import Part, VolumeStore, open_store


def read_parts(store: VolumeStore, step: Step, members: Iterable[str | None]) -> pd.DataFrame:
    """These partitions as one table."""
    parts = [store.read(Part(step, member)) for member in members]
    return parts[0] if len(parts) == 1 else pd.concat([*parts, step.schema.no_rows()], ignore_index=True)


class StoredVolume:
    def __init__(self, store: VolumeStore) -> None:
        self._store = store
        plan = Part(graph()[PLAN])
        self.study: Study = study_model().model_validate_json(store.read(plan)["study"].iloc[0])
        self._fingerprints = self._fingerprint(plan).split()

    def table(self, name: str) -> pd.DataFrame:
        """Raises ``InputError`` unless every part of it goes with the stored plan."""
        step = graph()[name]
        members = step.members(self.study)
        table = read_parts(self._store, step, members)
        if any(self._fingerprint(Part(step, member)) not in self._fingerprints for member in members):
            raise self._store.refusal(
                f"{self.study.volume}'s `{name}` is stale: other files or another release made it."
            )
        return table

    def _fingerprint(self, part: Part) -> str:
        stamp = self._store.stamp(part)
        return stamp.fingerprint if stamp else ""


def read_stored(workspace: Workspace, volume: str, names: Iterable[str]) -> tuple[Study, dict[str, pd.DataFrame]]:
    """The plan, and these tables' rows on the side of its split that is in use. That needs ``draws`` among them."""
    with open_store(workspace, volume) as store:
        stored = StoredVolume(store)
        return stored.study, on_side(stored.study.split, {name: stored.table(name) for name in names})


def current_tables(workspace: Workspace, study: Study) -> dict[str, pd.DataFrame]:
    """Each table whose every part was made from the files that ``study`` was read from."""
    tables = {}
    with suppress(InputError), open_store(workspace, study.volume) as store:
        if (stored := StoredVolume(store)).study.sources == study.sources:
            for name in (one for one in graph() if one != PLAN):
                with suppress(InputError):
                    tables[name] = stored.table(name)
    return tables


def last_stored(workspace: Workspace, volume: str, names: Iterable[str], judges: Iterable[str]) -> list[pd.DataFrame]:
    """Whatever is stored of these judges' tables, stale or not."""
    parts = [Part(graph()[name], judge) for judge in judges for name in names]
    with open_store(workspace, volume) as store:
        return [store.read(part) for part in parts if store.path(part).is_file()]


def stored_parts(workspace: Workspace, volume: str) -> dict[Part, int]:
    """Each partition that has a file, with the time at which that was written."""
    return {
        Part(step, path.stem if step.dimension else None): path.stat().st_mtime_ns
        for name, step in graph().items()
        for path in (workspace.warehouse / name / volume).glob("[!.]*.parquet")
    }
