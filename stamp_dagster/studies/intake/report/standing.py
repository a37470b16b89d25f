"""Whether a judge may grade, from its trial and from what people have decided about its seat."""

from enum import Enum, auto

from stamp_dagster.core.results import Entrant, Results
from stamp_dagster.report.tables import Cell


class Standing(Enum):
    """In the order in which a report names them."""

    CONFIRMED = auto()
    """It holds a seat, and passed."""
    KEPT = auto()
    """It failed, and a person kept its seat."""
    UNCONFIRMED = auto()
    """It holds a seat, and this trial decides nothing."""
    IN_QUESTION = auto()
    """It holds a seat and failed, and nobody has decided."""
    ELIGIBLE = auto()
    """It passed a sealed trial, and has not been given a seat."""
    PROMISING = auto()
    """It passed an exploratory trial."""
    UNTRIED = auto()
    REMOVED = auto()
    FAILED = auto()

    @property
    def holds_a_seat(self) -> bool:
        return self.value <= Standing.IN_QUESTION.value

    @property
    def answer(self) -> Cell:
        """To the question "may it grade?"."""
        return _ANSWERS[self]


_NOT_YET = Cell("Not yet", tone="undecided")
_NO = Cell("No", tone="failed")
_ANSWERS = {
    Standing.CONFIRMED: Cell("Yes", tone="passed"),
    Standing.KEPT: Cell("Yes, though it failed", tone="undecided"),
    Standing.UNCONFIRMED: Cell("Yes, unconfirmed", tone="undecided"),
    Standing.IN_QUESTION: Cell("Needs a decision", tone="undecided"),
    Standing.ELIGIBLE: _NOT_YET,
    Standing.PROMISING: _NOT_YET,
    Standing.UNTRIED: _NOT_YET,
    Standing.REMOVED: _NO,
    Standing.FAILED: _NO,
}


def standing_of(results: Results, judge: Entrant) -> Standing:
    """It is the same on every criterion."""
    if judge.removal or (judge.decision and judge.decision.action == "remove"):
        return Standing.REMOVED
    outcome = results.whole.of(judge.name, "outcome")
    word = "undecided" if results.on_dev else outcome.value
    # A candidate may bear the name of an older version that holds a seat.
    seated = judge.role == "seated" or (judge.seat is not None and judge.seat.volume == results.volume)
    if word == "undecided":
        return Standing.UNCONFIRMED if seated else Standing.UNTRIED
    if word == "passed":
        return Standing.CONFIRMED if seated else Standing.PROMISING if outcome.exploratory else Standing.ELIGIBLE
    if judge.role != "seated":
        return Standing.FAILED
    return Standing.KEPT if judge.decision else Standing.IN_QUESTION
