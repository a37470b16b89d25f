"""The warehouse's files: one for each partition of a step's table, with a stamp that says what it was made from."""

import glob
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import duckdb
import pandas as pd

from stamp_dagster.calls.stops import Stop, StopKind
from stamp_dagster.core.disk import replacing
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.step import Step


class Part(NamedTuple):
    """One partition of a step's table, within a volume."""

    step: Step
    member: str | None = None
    """Its judge or model."""


@dataclass(frozen=True)
class Stamp:
    fingerprint: str
    """The hash of the code, and of the files behind the table. The plan's lists those of all its tables."""
    version: str = ""
    """The hash of that and of the record's entries behind it. It is the asset's data version."""
    stops: tuple[Stop, ...] = ()
    """Why calls are still owed, by this table or by one that it was made from."""


@cache
def _database() -> duckdb.DuckDBPyConnection:
    """Starting a database takes longer than reading a small table, so a process has one. It stores nothing."""
    return duckdb.connect()


def as_pattern(path: Path) -> str:
    """DuckDB reads a path as a pattern, and a workspace's own path may hold brackets."""
    return glob.escape(str(path))


@dataclass(frozen=True)
class VolumeStore:
    """One volume's files. What has been read of each is kept until the file changes, since many steps ask for it."""

    workspace: Workspace
    volume: str
    connection: duckdb.DuckDBPyConnection

    def path(self, part: Part) -> Path:
        return self.workspace.warehouse / part.step.name / self.volume / f"{part.member or 'all'}.parquet"

    def stamp(self, part: Part) -> Stamp | None:
        """None if there is no file, or none that can be read."""
        if (kept := self._kept(part)) is None:
            return None
        if kept.stamp is None:
            query = "SELECT decode(key), decode(value) FROM parquet_kv_metadata(?)"
            try:
                said = dict(self.connection.execute(query, [as_pattern(self.path(part))]).fetchall())
            except duckdb.Error:
                return None
            stops = tuple(Stop(StopKind(kind), reason) for kind, reason in json.loads(said.get("stops", "[]")))
            kept.stamp = Stamp(said.get("fingerprint", ""), said.get("version", ""), stops)
        return kept.stamp

    def read(self, part: Part) -> pd.DataFrame:
        """The table, checked against its schema."""
        path = self.path(part)
        if (kept := self._kept(part)) is None:
            raise self.refusal(f"`{part.step.name}` has not been made for {self.volume}.")
        if kept.table is None:
            query = "FROM read_parquet(?, hive_partitioning = false)"
            try:
                stored = self.connection.execute(query, [as_pattern(path)]).df()
                kept.table = part.step.schema.validate(part.step.schema.brought_up_to_date(stored))
            except duckdb.Error as error:
                with suppress(OSError):  # Its stamp may be whole, and would have the next run pass it over.
                    path.unlink()
                raise self.refusal(f"{self.workspace.relative(path)} is damaged.") from error
        return kept.table.copy(deep=False)

    def write(self, part: Part, table: pd.DataFrame, stamp: Stamp) -> None:
        """``table`` has been checked against its schema."""
        stops = json.dumps([(one.kind, one.reason) for one in stamp.stops])
        said = {"fingerprint": stamp.fingerprint, "version": stamp.version, "stops": stops}
        query = (
            f"COPY partition TO $path (FORMAT parquet, KV_METADATA {{{', '.join(f'{key}: ${key}' for key in said)}}})"
        )
        with replacing(self.path(part)) as draft:
            self.connection.register("partition", table)
            self.connection.execute(query, {"path": str(draft), **said}).fetchall()
            self.connection.unregister("partition")
            identity = _identity(draft)
        _memory(self.workspace, self.volume)[part] = _Kept(identity, stamp, table.reset_index(drop=True))

    def refusal(self, what: str) -> InputError:
        return InputError(f"{what} Run `stamp run {self.volume}` first.")

    def _kept(self, part: Part) -> "_Kept | None":
        if not self.path(part).is_file():
            return None
        memory = _memory(self.workspace, self.volume)
        identity = _identity(self.path(part))
        if part not in memory or memory[part].identity != identity:
            memory[part] = _Kept(identity)
        return memory[part]


@contextmanager
def open_store(workspace: Workspace, volume: str) -> Iterator[VolumeStore]:
    with _database().cursor() as connection:
        yield VolumeStore(workspace, volume, connection)


@dataclass
class _Kept:
    identity: tuple[int, ...]
    stamp: Stamp | None = None
    table: pd.DataFrame | None = None


def _identity(path: Path) -> tuple[int, ...]:
    stat = path.stat()
    return stat.st_ino, stat.st_size, stat.st_mtime_ns


@lru_cache(maxsize=1)
def _memory(workspace: Workspace, volume: str) -> dict[Part, _Kept]:
    return {}
