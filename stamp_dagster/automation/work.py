"""What a volume still needs, stage by stage. The command line and the sensors start the same runs."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import dagster as dg

from stamp_dagster.assets.factory import INCOMPLETE_TAG, why_empty
from stamp_dagster.automation.runs import UNFINISHED, find_runs
from stamp_dagster.automation.worker_runs import was_cut_off
from stamp_dagster.core.step import FIRST_STEPS, STAGES, Stage, Step
from stamp_dagster.core.study import Study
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
"""One job can't span two partition definitions, so each stage has its own."""
Leg = Stage | Literal["plan"]
"""A stage, or the part of the prepare stage that comes before a bank's answers are collected."""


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


def legs_of(study: Study, *, after: Leg | None = None) -> tuple[Leg, ...]:
    """What a volume goes through, in order."""
    legs: tuple[Leg, ...] = ("plan", *STAGES) if study.models else STAGES[1:]
    return legs[legs.index(after) + 1 :] if after in legs else legs


def work_in(freshness: Freshness, leg: Leg) -> list[Work]:
    """The runs that bring a leg up to date. ``plan`` is in every first leg: the record notes that a run began."""

    def is_in_leg(step: Step) -> bool:
        return step.name in FIRST_STEPS if leg == "plan" else step.stage == leg

    is_first = leg == legs_of(freshness.study)[0]
    steps: dict[tuple[Stage, str | None], list[str]] = {}
    for part in filter(freshness.applies, freshness.parts(filter(is_in_leg, graph().values()))):
        if (is_first and part.step.name == PLAN) or freshness.status(part) is not Status.CURRENT:
            steps.setdefault((part.step.stage, part.member), []).append(part.step.name)
    volume = freshness.study.volume
    return [Work(stage, Partition(volume, member), tuple(own)) for (stage, member), own in steps.items()]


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
        partition=Partition(freshness.study.volume, part.member).key,
        metadata={"empty": why_empty(freshness, part), "dagster/partition_row_count": 0},
    )


def request(work: Work, tags: Mapping[str, str]) -> dg.RunRequest:
    return dg.RunRequest(
        job_name=work.job_name, partition_key=work.partition.key, asset_selection=work.assets, tags=tags
    )


@dataclass
class Passage:
    """How far a sensor has taken a volume through the stages. It is kept in the sensor's cursor."""

    stage: Leg | None = None
    """The one that is under way."""
    batch: str = ""
    """Marks that stage's runs."""
    trouble: str = ""
    cut_off: bool = False
    """It ended because a run lost its worker or its servers."""

    def start(self, instance: dg.DagsterInstance, freshness: Freshness, legs: Sequence[Leg]) -> list[dg.RunRequest]:
        """Ask for the runs of the first of these legs that has any."""
        materialise_empty(instance, freshness)
        self.trouble = ""
        self.cut_off = False
        self.batch = uuid.uuid4().hex
        for leg in legs:
            if runs := work_in(freshness, leg):
                self.stage = leg
                return [request(work, {BATCH_TAG: self.batch}) for work in runs]
        self.stage = None
        return []

    def is_running(self, instance: dg.DagsterInstance) -> bool:
        return bool(self.stage and find_runs(instance, 1, tags={BATCH_TAG: self.batch}, statuses=UNFINISHED))

    def go_on(self, instance: dg.DagsterInstance, freshness: Freshness) -> list[dg.RunRequest]:
        """Once a stage's runs have ended. Owed calls don't hold up the later stages, which make a partial report."""
        assert self.stage is not None
        runs = find_runs(instance, tags={BATCH_TAG: self.batch})
        failed = [run for run in runs if not (run.is_success or INCOMPLETE_TAG in run.tags)]
        if not failed:
            return self.start(instance, freshness, legs_of(freshness.study, after=self.stage))
        self.cut_off = all(was_cut_off(instance, freshness.store.workspace, run) for run in failed)
        if not self.cut_off:
            self.trouble = (
                f"the {self.stage} stage did not finish (run {', '.join(run.run_id[:8] for run in failed)}). "
                "See that run's log, then change a file or materialise the volume."
            )
        self.stage = None
        return []
