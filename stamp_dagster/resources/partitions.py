"""The partition sets, and their keys."""

from typing import NamedTuple

import dagster as dg

from stamp_dagster.core.step import DIMENSIONS, members_of
from stamp_dagster.core.study import Study

VOLUMES = dg.DynamicPartitionsDefinition(name="volume")
_BY_MEMBER = {
    name: dg.MultiPartitionsDefinition({"volume": VOLUMES, name: dg.DynamicPartitionsDefinition(name=name)})
    for name in DIMENSIONS.values()
}


class Partition(NamedTuple):
    volume: str
    member: str | None = None
    """Its judge or model."""

    @classmethod
    def parse(cls, key: str) -> "Partition":
        member, _, volume = key.rpartition("|")
        return cls(volume, member or None)

    @property
    def key(self) -> str:
        """Dagster puts a key's dimensions in alphabetical order."""
        return self.volume if self.member is None else f"{self.member}|{self.volume}"


def partitions_def(dimension: str | None) -> dg.PartitionsDefinition[str]:
    return _BY_MEMBER[dimension] if dimension else VOLUMES


def register(instance: dg.DagsterInstance, study: Study) -> None:
    instance.add_dynamic_partitions("volume", [study.volume])
    for dimension, members in members_of(study).items():
        instance.add_dynamic_partitions(dimension, list(members))
