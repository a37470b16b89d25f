"""A sensor's way through a volume's stages, one tick at a time."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import dagster as dg

from stamp_dagster.assets.factory import INCOMPLETE_TAG
from stamp_dagster.automation.runs import UNFINISHED, find_runs
from stamp_dagster.automation.work import Leg, Work, legs_of, materialise_empty, work_in
from stamp_dagster.automation.worker_runs import was_cut_off
from stamp_dagster.warehouse.freshness import Freshness

BATCH_TAG = "stamp/batch"


def _request(work: Work, tags: Mapping[str, str]) -> dg.RunRequest:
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
                return [_request(work, {BATCH_TAG: self.batch}) for work in runs]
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
