"""A drift check in words."""

from collections.abc import Iterator

from stamp_dagster.core.money import dollars
from stamp_dagster.core.words import listed
from stamp_dagster.record.drift_checks import DriftCheck, JudgeCheck, PileCheck
from stamp_dagster.report.tables import Table


def describe(check: DriftCheck) -> Iterator[str | Table]:
    rows = [
        [
            own.judge,
            _name(one),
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
    if own.alarm:
        return f"ALARM: {own.judge} has changed. {own.findings()}"
    said = [f"No alarm on {own.judge}{' so far' * bool(own.owed)}.", own.findings()]
    if own.unusable:
        said.append(f"{own.unusable:,} of {own.asked:,} verdicts were unusable, and are left out.")
    if not own.owed and (small := [_name(one) for one in own.piles if 0.5**one.right_then >= own.level]):
        said.append(f"It got too few draws right in its trial for any fall to raise one on {listed(small)}.")
    return " ".join(filter(None, said))


def _name(pile: PileCheck) -> str:
    return f"{pile.criterion} {pile.pile}".strip()
