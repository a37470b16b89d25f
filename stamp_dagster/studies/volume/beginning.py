"""What the record takes note of when a volume starts to run."""

from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.volume import Volume
from stamp_dagster.record.journal.ledger import OVERRUN, Ledger
from stamp_dagster.record.seals import SealRecord
from stamp_dagster.record.seen import keep_seen
from stamp_dagster.record.versions import keep_versions
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.volume.sealing import seen_in_files


def begin_run(workspace: Workspace, volume: Volume[IntakeStudy], *, may_spend: bool = True) -> None:
    name = volume.study.volume
    keep_versions(workspace, name, volume.study.versions)
    keep_seen(workspace, name, seen_in_files(volume))
    if volume.since_seal and volume.since_seal.arrived:
        SealRecord(workspace, name).keep_arrivals(volume.since_seal)
    if may_spend and Ledger.exists(workspace.record):
        with Ledger(workspace.record) as ledger:
            ledger.lift(name, OVERRUN)  # From now on that judge's calls reserve more.
