"""What a volume still needs, stage by stage. The command line and the sensors start the same runs."""

from typing import Literal, NamedTuple

import dagster as dg

from stamp_dagster.assets.factory import why_empty
from stamp_dagster.core.step import FIRST_STEPS, STAGES, Stage, Step
from stamp_dagster.core.study import Study
from stamp_dagster.pipeline import graph
from stamp_dagster.resources.partitions import Partition
from stamp_dagster.warehouse.freshness import PLAN, Freshness, Status
from stamp_dagster.warehouse.parquet import Part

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
