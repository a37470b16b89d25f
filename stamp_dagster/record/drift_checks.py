"""The register of drift checks. It holds counts and models' names, and nothing of a draw."""

from typing import NamedTuple

from stamp_dagster.core.frozen import FrozenModel
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.words import FAIL, PASS, listed
from stamp_dagster.record.register import TypedRegister
from stamp_dagster.record.seats import read_seats

ALL = "all"
"""The one pile of labels that are not PASS and FAIL."""
_DID = {FAIL: "caught {} FAILs", PASS: "left alone {} PASSes", ALL: "was right on {} draws"}


class PileCheck(FrozenModel):
    criterion: str
    pile: str
    n: int
    """The draws with a verdict both times."""
    right_then: int
    right_now: int
    worse: int
    better: int
    p: float
    alarm: bool

    def __str__(self) -> str:
        did = _DID[self.pile].format(f"{self.right_now:,} of {self.n:,}")
        on = f" on {self.criterion}" if self.criterion else ""
        return f"It {did}{on}, against {self.right_then:,} in its trial."


class ModelChange(FrozenModel):
    """The replies now name another model or provider than they did in the trial."""

    of: str
    then: list[str]
    now: list[str]

    def __str__(self) -> str:
        return f"The {self.of} that answered was {listed(self.then) or 'not named'}, and is now {listed(self.now)}."


class JudgeCheck(FrozenModel):
    judge: str
    seated: bool
    alarm: bool
    piles: list[PileCheck]
    level: float
    """The p-value below which a test raises an alarm."""
    asked: int
    unusable: int
    unusable_alarm: bool
    owed: int
    changes: list[ModelChange]
    cost_usd: float

    @property
    def outcome(self) -> str:
        return "ALARM" if self.alarm else "not finished" if self.owed else "no alarm"

    def findings(self) -> str:
        """Why it raised an alarm, and what else has changed. Blank if there is nothing to say."""
        said = [str(one) for one in self.piles if one.alarm]
        if self.unusable_alarm:
            lost = f"{self.unusable:,} of {self.asked:,}"
            said.append(f"It gave no usable verdict on {lost} draws that had one in its trial.")
        return " ".join([*said, *map(str, self.changes)])


class DriftCheck(FrozenModel):
    volume: str
    check: str
    """Its day, and its number on that day."""
    at: str
    alarm: bool
    complete: bool
    judges: list[JudgeCheck]


class Alarm(NamedTuple):
    check: DriftCheck
    of: JudgeCheck

    def __str__(self) -> str:
        return f"Drift alarm on {self.of.judge} in {self.check.volume}, {self.check.at[:10]}. {self.of.findings()}"


def drift_register(workspace: Workspace) -> TypedRegister[DriftCheck]:
    return TypedRegister(workspace.record / "drift_checks.jsonl", DriftCheck)


def read_checks(workspace: Workspace) -> list[DriftCheck]:
    """Oldest first. A check that was taken up again counts as it ended."""
    return list({(one.volume, one.check): one for one in drift_register(workspace).read()}.values())


def standing_alarms(workspace: Workspace) -> dict[str, Alarm]:
    """Each seated judge's latest. It stands until a person decides on the seat: a later check can miss a real fall."""
    decided = {entry.judge: entry.at for entry in read_seats(workspace) if entry.action != "failed_trial"}
    alarms = (Alarm(check, own) for check in read_checks(workspace) for own in check.judges if own.alarm and own.seated)
    return {one.of.judge: one for one in alarms if one.check.at > decided.get(one.of.judge, "")}
