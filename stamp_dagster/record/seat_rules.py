"""Step six: who holds a seat, when it is reviewed, and whom a plan may call seated."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from stamp_dagster.core.seats import SeatEntry
from stamp_dagster.core.study import Study


@dataclass(frozen=True)
class Seat:
    first: SeatEntry
    """Its giving or, for a judge that a plan declared, its first review or keeping."""
    review_due: date


def quarter_end(day: date) -> date:
    first_of_next = date(day.year + (day.month > 9), (day.month + 2) // 3 * 3 % 12 + 1, 1)
    return first_of_next - timedelta(days=1)


def next_review(today: date, due: date | None) -> date:
    """A late review settles the quarter that has ended. One in good time settles this one."""
    return quarter_end(today if due and today > due else quarter_end(today) + timedelta(days=1))


def holders(entries: Sequence[SeatEntry]) -> dict[str, Seat]:
    seats: dict[str, Seat] = {}
    for entry in entries:
        if entry.action == "remove":
            seats.pop(entry.judge, None)
        elif entry.review_due:
            held = seats.get(entry.judge) if entry.action != "give" else None
            seats[entry.judge] = replace(held, review_due=entry.review_due) if held else Seat(entry, entry.review_due)
    return seats


def _before_the_seal(study: Study, entries: Sequence[SeatEntry]) -> list[SeatEntry]:
    return [one for one in entries if not study.seals or one.at < study.seals[0].at]


def given_seats(entries: Sequence[SeatEntry]) -> dict[str, SeatEntry]:
    """The seats that were won in a trial, and not declared by a plan."""
    return {judge: seat.first for judge, seat in holders(entries).items() if seat.first.action == "give"}


def seats_relied_on(study: Study, entries: Sequence[SeatEntry]) -> dict[str, SeatEntry]:
    """The given seats of the judges that this volume's plan lists as seated."""
    return {j: seat for j, seat in given_seats(_before_the_seal(study, entries)).items() if j in study.seated}


def why_not_seated(study: Study, judge: str, entries: Sequence[SeatEntry]) -> str | None:
    """Why this volume's plan may not list the judge as seated. What came after the seal never blocks a rerun."""
    own = [one for one in entries if one.judge == judge]
    if own and own == _before_the_seal(study, own):
        last = own[-1]
        if last.action == "remove" and last.volume != study.volume:
            return f"{judge}'s seat was removed on {last.at[:10]}. List it as a candidate."
        if last.action == "failed_trial" and last.volume != study.volume:
            return f"{judge} failed its trial in {last.volume}. List it as a candidate."
    seat = seats_relied_on(study, own).get(judge)
    file = study.judges.get(judge)
    if seat and file and (model := file.model):
        # The seat may have gone to one of the file's checkpoints.
        offered = {model, *(one.model for one in file.checkpoint)}
        if offered.isdisjoint({seat.model, *seat.answered_as}):
            return f"{judge}'s seat belongs to {seat.model}. {model} starts at step one: list it as a candidate."
    return None


def decision_on(entries: Sequence[SeatEntry], judge: str, volume: str) -> SeatEntry | None:
    """What a person decided about a seated judge that failed in this volume."""
    made = [one for one in entries if (one.judge, one.volume) == (judge, volume) and one.action in ("keep", "remove")]
    return made[-1] if made else None


def standing_removal(entries: Sequence[SeatEntry], judge: str) -> SeatEntry | None:
    """The last removal of its seat, unless it has been given one since."""
    own = [one for one in entries if one.judge == judge and one.action in ("give", "remove")]
    return own[-1] if own and own[-1].action == "remove" else None
