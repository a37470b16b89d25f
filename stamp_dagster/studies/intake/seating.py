"""Giving, reviewing, keeping and removing seats."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

import pandas as pd

from stamp_dagster.core.errors import InputError, quote, suggest
from stamp_dagster.core.figures import Figure
from stamp_dagster.core.judge_file import UNKNOWN
from stamp_dagster.core.results import Results
from stamp_dagster.core.seals import earlier_uses_of
from stamp_dagster.core.seats import SeatEntry
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.volume import Volume
from stamp_dagster.core.words import listed
from stamp_dagster.record.drift_checks import standing_alarms
from stamp_dagster.record.journal.ledger import now
from stamp_dagster.record.seat_rules import given_seats, holders, next_review, quarter_end, standing_removal
from stamp_dagster.record.seats import read_seats, seat_register
from stamp_dagster.scales.pass_fail import PASS_FAIL
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.intake.reuse import about_uses
from stamp_dagster.studies.intake.seat_cover import Cover, cover_in, not_covered
from stamp_dagster.studies.intake.step_four import qualify_pass


def today() -> date:
    return datetime.now(UTC).date()


@contextmanager
def _register(workspace: Workspace) -> Iterator[list[SeatEntry]]:
    """Yield the entries so far. Those that the block adds are written if it succeeds."""
    register = seat_register(workspace)
    with register.locked():
        entries = read_seats(workspace)
        before = len(entries)
        yield entries
        if entries[before:]:
            register.append(*(entry.model_dump(mode="json") for entry in entries[before:]))


def _model(results: Results, judge: str) -> str:
    return next(entrant.model for entrant in results.judges if entrant.name == judge)


def _answered_as(results: Results, judge: str) -> tuple[str, ...]:
    """Nothing for a judge that names no model: every set of rules answers under one name."""
    answered = results.figures.get(f"intake/{judge}/other_model")
    return tuple(answered["models"]) if answered and _model(results, judge) else ()


def _names(*models: str) -> set[str]:
    return {model.casefold() for model in models} - {"", UNKNOWN}


def _entry(action: Any, judge: str, results: Results, by: str, why: str, **more: Any) -> SeatEntry:
    fit = results.figures.get(f"fit/{judge}/exact")
    return SeatEntry(
        action=action,
        judge=judge,
        at=now(),
        by=by,
        why=why,
        volume=results.volume,
        model=_model(results, judge),
        answered_as=_answered_as(results, judge),
        way=fit["way"] if fit else "",
        criteria=tuple(results.criterion_ids),
        outcome=str(results.of(judge, "outcome").value),
        **more,
    )


class CurrentRun(NamedTuple):
    """A volume, with complete results that were made from its present files."""

    volume: Volume[IntakeStudy]
    results: Results


def _require_on_roster(study: IntakeStudy, *judges: str) -> None:
    for judge in judges:
        if judge not in study.roster:
            raise InputError(f"{quote(judge)} is not a judge in {study.volume}.{suggest(judge, study.roster)}")


def _require_sealed_result(results: Results, judge: str) -> None:
    if results.of(judge, "outcome").exploratory:
        if uses := earlier_uses_of(results.seals, judge):
            raise InputError(f"{about_uses(judge, uses)} So its result is exploratory. Try it on fresh labels.")
        raise InputError(
            f"{judge}'s result in {results.volume} is exploratory: the rules were not fixed before it could be "
            "known. Try the judge on a volume that is sealed first."
        )


class Given(NamedTuple):
    seat: SeatEntry
    outcome: Figure


def give_seats(workspace: Workspace, judges: Sequence[str], run: CurrentRun, by: str, why: str) -> list[Given]:
    """Seat all of these judges, or none. Two or more can found a panel, where one would grade alone."""
    judges = list(dict.fromkeys(judges))
    volume, results = run
    name = results.volume
    _require_on_roster(volume.study, *judges)
    study = volume.study
    for judge in judges:
        if (outcome := results.of(judge, "outcome")).value != "passed":
            raise InputError(f"{judge} has not passed in {name}: it is {outcome.value}. {outcome.note}")
        _require_sealed_result(results, judge)
    with _register(workspace) as entries:
        for judge in judges:
            new = _entry("give", judge, results, by, why, review_due=quarter_end(today()))
            _require_free_seat(workspace, study, results, entries, new)
            entries.append(new)
        if len(_panel(study, results, entries)) < 2:
            raise InputError(_alone(study, results, judges[0]))
    return [Given(seat, _qualified(study, results, seat.judge)) for seat in entries[-len(judges) :]]


def _qualified(study: IntakeStudy, results: Results, judge: str) -> Figure:
    """Afresh, since the first release may have made these results. It knew no criteria."""
    outcome = results.of(judge, "outcome")
    return outcome if results.criteria else qualify_pass(PASS_FAIL, outcome, results.intake(judge), study.plan.intake)


def _require_free_seat(
    workspace: Workspace, study: IntakeStudy, results: Results, entries: list[SeatEntry], new: SeatEntry
) -> None:
    judge = new.judge
    name = study.volume
    lost = [one for one in entries if one.judge == judge and one.at > study.seals[0].at]
    if any(one.action == "remove" or (one.action == "failed_trial" and one.volume != name) for one in lost):
        raise InputError(f"{judge} lost a seat or a trial after {name} was sealed. It needs a new trial.")
    panel = _panel(study, results, entries)
    own = _names(new.model, *new.answered_as)
    held = given_seats(entries).get(judge)
    uncovered = held is not None and cover_in(workspace, study, held, new.way) != Cover([])
    if judge in study.candidates and (uncovered or own - panel.get(judge, own)):
        del panel[judge]  # Another version, prompt or setting that has passed takes the older one's seat.
    for other, models in panel.items():
        if other == judge or own & models:
            raise InputError(f"{other} already holds a seat for {new.model or judge}, and a model gets only one.")


def _alone(study: IntakeStudy, results: Results, judge: str) -> str:
    def may_join(other: str) -> bool:
        outcome = results.of(other, "outcome")
        same_model = _names(_model(results, other)) & _names(_model(results, judge))
        return other != judge and outcome.value == "passed" and not (outcome.exploratory or same_model)

    partner = next(filter(may_join, study.candidates), "OTHER")
    return (
        f"{judge} would grade alone. Two candidates that passed can found a panel together: `stamp seat give {judge} "
        f'{partner} --volume {study.volume} --by NAME --why "..."`. Or try it on a volume whose plan lists the judges '
        "that you already use as seated."
    )


def _panel(study: IntakeStudy, results: Results, entries: list[SeatEntry]) -> dict[str, set[str]]:
    """The models of each judge that holds a seat, in the register or by this plan's word."""
    declared = {
        judge: _names(_model(results, judge), *_answered_as(results, judge))
        for judge in study.seated
        if not standing_removal(entries, judge)
    }
    return declared | {j: _names(seat.first.model, *seat.first.answered_as) for j, seat in holders(entries).items()}


def _require_not_removed(entries: list[SeatEntry], judge: str) -> None:
    if removal := standing_removal(entries, judge):
        raise InputError(f"{judge}'s seat was removed on {removal.at[:10]}. It needs a new trial.")


def review_seat(workspace: Workspace, judge: str, run: CurrentRun, by: str, why: str) -> SeatEntry:
    """A failed review stays due until a person keeps or removes the seat."""
    volume, results = run
    name = results.volume
    _require_on_roster(volume.study, judge)
    _require_seated(volume.study, judge)
    if (outcome := results.of(judge, "outcome")).value == "undecided":
        raise InputError(f"{judge} is undecided in {name}, so that is no review. {outcome.note}")
    with _register(workspace) as entries:
        _require_not_removed(entries, judge)
        if any((one.action, one.judge, one.volume) == ("review", judge, name) for one in entries):
            raise InputError(f"{judge} has already been reviewed on {name}. A review needs fresh labels.")
        seat = holders(entries).get(judge)
        due = seat.review_due if seat else quarter_end(today())
        due = next_review(today(), due) if outcome.value == "passed" else due
        new = _entry("review", judge, results, by, why, review_due=due)
        if seat:
            _require_fresh_labels(volume, judge, seat.first.at)
        if seat and seat.first.action == "give":
            passed = _names(seat.first.model, *seat.first.answered_as)
            if newer := _names(new.model, *(new.answered_as if seat.first.answered_as else ())) - passed:
                raise InputError(f"{judge} now answers as {', '.join(sorted(newer))}, which starts at step one.")
            if (cover := cover_in(workspace, volume.study, seat.first, new.way)).differences:
                raise InputError(f"{not_covered(seat.first, cover)} Review it as it passed.")
            if untried := [one for one in seat.first.criteria if one not in new.criteria]:
                raise InputError(
                    f"{judge}'s seat covers {listed(untried)} too, so a review has to. Add that to {name}."
                )
        _require_sealed_result(results, judge)
        entries.append(new)
    return new


def _require_seated(study: IntakeStudy, judge: str) -> None:
    if judge not in study.seated:
        raise InputError(f"{judge} is not seated in {study.volume}'s plan. Choose a volume in which it is.")


def _require_fresh_labels(volume: Volume[IntakeStudy], judge: str, seated_at: str) -> None:
    times = volume.labels.loc[volume.labels["labeller"].isin(volume.study.reference_labellers), "at"]
    fresh = pd.to_datetime(times, utc=True, format="ISO8601") > pd.Timestamp(seated_at)
    if not fresh.all():
        raise InputError(
            f"{int((~fresh).sum()):,} of {volume.study.volume}'s labels have no `at`, or were made before {judge} "
            f"was seated on {seated_at[:10]}. A review needs labels made after that."
        )


def keep_seat(workspace: Workspace, judge: str, run: CurrentRun, by: str, why: str) -> SeatEntry:
    volume, results = run
    name = results.volume
    _require_on_roster(volume.study, judge)
    _require_seated(volume.study, judge)
    if results.of(judge, "outcome").value == "passed" and judge not in standing_alarms(workspace):
        raise InputError(f"{judge} passed in {name}, so its seat is not in question. To review it: stamp seat review")
    with _register(workspace) as entries:
        _require_not_removed(entries, judge)
        seat = holders(entries).get(judge)
        own = [entry for entry in entries if entry.judge == judge]
        due = seat.review_due if seat else quarter_end(today())
        if own and (own[-1].action, own[-1].volume) == ("review", name):
            due = next_review(today(), due)
        entries.append(_entry("keep", judge, results, by, why, review_due=due))
    return entries[-1]


def remove_seat(workspace: Workspace, judge: str, run: CurrentRun | None, by: str, why: str) -> SeatEntry:
    with _register(workspace) as entries:
        if run is not None:
            volume, results = run
            name = results.volume
            _require_on_roster(volume.study, judge)
            _require_seated(volume.study, judge)
            if (removal := standing_removal(entries, judge)) and removal.volume == name:
                raise InputError(f"{judge}'s seat was already removed, on {removal.at[:10]}.")
            entries.append(_entry("remove", judge, results, by, why))
        elif seat := holders(entries).get(judge):
            entries.append(SeatEntry(action="remove", judge=judge, at=now(), by=by, why=why, model=seat.first.model))
        else:
            raise InputError(f"{quote(judge)} holds no seat in the register. If a plan seats it, give --volume.")
    return entries[-1]


def record_failed_trials(workspace: Workspace, study: IntakeStudy, results: Results) -> dict[str, str]:
    """Returns why each candidate failed. Nothing is recorded until the volume is complete."""
    outcomes = {judge: results.of(judge, "outcome") for judge in study.candidates if results.complete}
    failed = {judge: str(outcome.note) for judge, outcome in outcomes.items() if outcome.value == "failed"}
    if failed:
        with _register(workspace) as entries:
            known = {one.judge for one in entries if (one.action, one.volume) == ("failed_trial", study.volume)}
            entries += [
                _entry("failed_trial", one, results, "", why) for one, why in failed.items() if one not in known
            ]
    return failed
