"""A drift check in words."""

from collections.abc import Iterator

from stamp_dagster.core.money import dollars
from stamp_dagster.core.words import listed
from stamp_dagster.record.drift_checks import DriftCheck, JudgeCheck
from stamp_dagster.report.tables import Table


def describe(check: DriftCheck) -> Iterator[str | Table]:
    rows = [
        [
            own.judge,
            f"{one.criterion} {one.pile}".strip(),
            one.n,
            one.right_then,
            one.right_now,
            one.worse,
            one.better,
            f"{one.p:.2g}",
        ]
        for own in check.judges
        for one in own.piles
    ]
    headers = ["Judge", "Pile", "Draws", "Right then", "Right now", "Worse", "Better", "p"]
    yield Table.of("watch", f"{check.volume}, check {check.check}", headers, rows)
    yield ""
    yield from map(about, check.judges)
    yield f"It cost {dollars(sum(own.cost_usd for own in check.judges))}."


def about(own: JudgeCheck) -> str:
    outcome = (
        f"ALARM: {own.judge} has changed." if own.alarm else f"No alarm on {own.judge}{' so far' * bool(own.owed)}."
    )
    said = [outcome, own.findings()]
    said += [f"{own.unusable:,} of {own.asked:,} verdicts were unusable, and are left out."] * (
        own.unusable > 0 and not own.unusable_alarm
    )
    if small := [
        f"{one.criterion} {one.pile}".strip() for one in own.piles if 0.5**one.right_then >= own.level and not own.owed
    ]:
        said.append(f"With so few draws that it got right, no fall could raise an alarm in the pile {listed(small)}.")
    return " ".join(filter(None, said))
