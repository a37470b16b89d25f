"""The warehouse, as Dagster's I/O manager: one Parquet file for each asset partition, through DuckDB.

Dagster's stock DuckDB I/O manager can't serve. It fails on two dynamic dimensions, and it commits its
delete before its insert, so a killed run loses the partition.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import dagster as dg
import pandas as pd
from dagster_duckdb import DuckDBResource
from pydantic import PrivateAttr

from stamp_dagster.core.settings import Workspace
from stamp_dagster.pipeline import graph, read_volume
from stamp_dagster.resources.partitions import Partition
from stamp_dagster.warehouse.freshness import Freshness
from stamp_dagster.warehouse.parquet import Part, Stamp, VolumeStore

DUCKDB = DuckDBResource(database=":memory:stamp")
"""It only reads and writes the files. Having a name, it is started once for as long as anyone is connected."""


class Stamped(NamedTuple):
    table: pd.DataFrame
    stamp: Stamp


class Warehouse(dg.ConfigurableIOManager):
    """Stores each table with a stamp of what it was made from."""

    root: str
    duckdb: DuckDBResource
    _connection: Any = PrivateAttr(None)

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator["Warehouse"]:
        """Connecting takes longer than reading a small table, so a run does it once."""
        with self.duckdb.get_connection() as connection:
            self._connection = connection
            yield self

    def store(self, volume: str) -> VolumeStore:
        return VolumeStore(Workspace(Path(self.root)), volume, self._connection)

    def freshness(self, volume: str) -> Freshness:
        store = self.store(volume)
        return Freshness(store, read_volume(store.workspace, volume))

    def handle_output(self, context: dg.OutputContext, obj: Stamped) -> None:
        volume, member = Partition.parse(context.partition_key)
        part = Part(graph()[context.asset_key.path[-1]], member)
        self.store(volume).write(part, obj.table, obj.stamp)
        context.add_output_metadata({"path": dg.MetadataValue.path(self.store(volume).path(part))})

    def load_input(self, context: dg.InputContext) -> pd.DataFrame:
        """For a user's own asset downstream of ours: the table, with the rows of every judge that it asks for."""
        step = graph()[context.asset_key.path[-1]]
        partitions = map(Partition.parse, context.asset_partition_keys)
        return pd.concat(
            [self.store(volume).read(Part(step, member)) for volume, member in partitions], ignore_index=True
        )
