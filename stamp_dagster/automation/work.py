"""What a volume still needs, stage by stage. The command line and the sensors start the same runs."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import dagster as dg

from stamp_dagster.assets.factory import INCOMPLETE_TAG, why_empty
from stamp_dagster.automation.runs import UNFINISHED, find_runs
from stamp_dagster.core.step import STAGES, Stage
from stamp_dagster.pipeline import graph
from stamp_dagster.resources.partitions import Partition
from stamp_dagster.warehouse.freshness import PLAN, Freshness, Status
from stamp_dagster.warehouse.parquet import Part

BATCH_TAG = "stamp/batch"
JOBS = {
    stage: dg.define_asset_job(
        f"{stage}_stage", dg.AssetSelection.groups(stage), description=f"Materialises the {stage} assets."
    )
    for stage in STAGES
}
"""One job can't span both partition definitions, so each stage has its own."""


class Work(NamedTuple):
    """One run."""

    stage: Stage
    partition: Partition
    steps: tuple[str, ...]

    @property
    def job_name(self) -> str:
        return JOBS[self.stage].name

    @property
    def assets(self) -> list[dg.AssetKey]:
        return [dg.AssetKey(name) for name in self.steps]


def work_in(freshness: Freshness, stage: Stage) -> list[Work]:
    """The runs that bring a stage up to date. ``plan`` is in every first stage: the record notes that a run began."""
    by_judge: dict[str | None, list[str]] = {}
    for part in freshness.parts(step for step in graph().values() if step.stage == stage):
        if freshness.applies(part) and (part.step.name == PLAN or freshness.status(part) is not Status.CURRENT):
            by_judge.setdefault(part.judge, []).append(part.step.name)
    return [Work(stage, Partition(freshness.study.volume, judge), tuple(steps)) for judge, steps in by_judge.items()]


def materialise_empty(instance: dg.DagsterInstance, freshness: Freshness) -> None:
    """Store each table that the plan leaves empty, with no run. It waits for its parents, as a run would."""
    made = (Status.CURRENT, Status.INCOMPLETE)
    for part in freshness.parts():
        if freshness.applies(part) or freshness.status(part) in made:
            continue
        if all(freshness.status(parent) in made for parent in freshness.parents(part)):
            freshness.store.write(part, part.step.schema.no_rows(), freshness.stamp(part))
            instance.report_runless_asset_event(empty_materialisation(freshness, part))


def empty_materialisation(freshness: Freshness, part: Part) -> dg.AssetMaterialization:
    return dg.AssetMaterialization(
        part.step.name,
        partition=str(Partition(freshness.study.volume, part.judge).key),
        metadata={"empty": why_empty(freshness, part), "dagster/partition_row_count": 0},
    )


def request(work: Work, tags: Mapping[str, str]) -> dg.RunRequest:
    return dg.RunRequest(
        job_name=work.job_name, partition_key=work.partition.key, asset_selection=work.assets, tags=tags
    )


@dataclass
class Passage:
    """How far a sensor has taken a volume through the stages. It is kept in the sensor's cursor."""

    stage: Stage | None = None
    """The one that is under way."""
    batch: str = ""
    """Marks that stage's runs."""
    trouble: str = ""

    def start(self, instance: dg.DagsterInstance, freshness: Freshness, stages: Sequence[Stage]) -> list[dg.RunRequest]:
        """Ask for the runs of the first of these stages that has any."""
        materialise_empty(instance, freshness)
        self.trouble = ""
        self.batch = uuid.uuid4().hex
        for stage in stages:
            if runs := work_in(freshness, stage):
                self.stage = stage
                return [request(work, {BATCH_TAG: self.batch}) for work in runs]
        self.stage = None
        return []

    def is_running(self, instance: dg.DagsterInstance) -> bool:
        return bool(self.stage and find_runs(instance, 1, tags={BATCH_TAG: self.batch}, statuses=UNFINISHED))

    def go_on(self, instance: dg.DagsterInstance, freshness: Freshness) -> list[dg.RunRequest]:
        """Once a stage's runs have ended. Owed calls don't hold up the later stages, which make a partial report."""
        assert self.stage is not None
        runs = find_runs(instance, tags={BATCH_TAG: self.batch})
        if failed := [run.run_id[:8] for run in runs if not (run.is_success or INCOMPLETE_TAG in run.tags)]:
            self.trouble = (
                f"the {self.stage} stage did not finish (run {', '.join(failed)}). "
                "See that run's log, then change a file or materialise the volume."
            )
            self.stage = None
            return []
        return self.start(instance, freshness, STAGES[STAGES.index(self.stage) + 1 :])
