"""The two partition sets, and their keys."""

from collections.abc import Iterable
from typing import NamedTuple

import dagster as dg

from stamp_dagster.core.step import JUDGE_STAGES

VOLUMES = dg.DynamicPartitionsDefinition(name="volume")
JUDGES = dg.DynamicPartitionsDefinition(name="judge")
VOLUMES_AND_JUDGES = dg.MultiPartitionsDefinition({"volume": VOLUMES, "judge": JUDGES})


class Partition(NamedTuple):
    volume: str
    judge: str | None = None

    @classmethod
    def parse(cls, key: str) -> "Partition":
        """A run launched by its tag gets a plain string, whose dimensions are in alphabetical order."""
        judge, _, volume = key.rpartition("|")
        return cls(volume, judge or None)

    @property
    def key(self) -> str:
        if self.judge is None:
            return self.volume
        return dg.MultiPartitionKey({"volume": self.volume, "judge": self.judge})


def partitions_def(stage: str) -> dg.PartitionsDefinition[str]:
    return VOLUMES_AND_JUDGES if stage in JUDGE_STAGES else VOLUMES


def register(instance: dg.DagsterInstance, volume: str, judges: Iterable[str]) -> None:
    instance.add_dynamic_partitions("volume", [volume])
    instance.add_dynamic_partitions("judge", list(judges))
