"""A daily look at the register of seats. It is a job, not an asset, so that it stays out of a volume's lineage."""

import dagster as dg

from stamp_dagster.record.drift_checks import standing_alarms
from stamp_dagster.record.seat_rules import holders
from stamp_dagster.record.seats import read_seats
from stamp_dagster.resources.workspace import WorkspaceResource
from stamp_dagster.studies.intake.seating import today


def _due(workspace: WorkspaceResource) -> str:
    seats = holders(read_seats(workspace.paths))
    due = [f"{judge} (since {seat.review_due})" for judge, seat in seats.items() if seat.review_due <= today()]
    alarms = standing_alarms(workspace.paths)
    return ", ".join([*due, *(f"{judge} (drift alarm on {one.check.at[:10]})" for judge, one in alarms.items())])


@dg.op
def no_review_is_due(workspace: WorkspaceResource) -> None:
    if due := _due(workspace):
        raise dg.Failure(f"Due for review: {due}. Use `stamp seat review`.")


@dg.job
def seat_reviews() -> None:
    """Fails, naming the judges, while a seat is due for its quarterly review or has a drift alarm."""
    no_review_is_due()


@dg.schedule(cron_schedule="0 6 * * *", job=seat_reviews, default_status=dg.DefaultScheduleStatus.RUNNING)
def seat_review_schedule(workspace: WorkspaceResource) -> dg.RunRequest | dg.SkipReason:
    """Checks each morning (UTC) whether a seat is due for review."""
    due = _due(workspace)
    return dg.RunRequest(tags={"stamp/review_due": due}) if due else dg.SkipReason("No review is due.")
