"""The trials on the first screen, in plain words: who may grade, why, and what to do next."""

from collections.abc import Iterator

from stamp_dagster.core.figures import Figure
from stamp_dagster.core.results import Entrant, Results
from stamp_dagster.core.words import CONSENSUS, counted, listed, on_each
from stamp_dagster.report.criteria import scale_in
from stamp_dagster.report.numbers import NOT_MEASURED, out_of, score
from stamp_dagster.report.opening import JudgeColumn, NextStep
from stamp_dagster.report.tables import Cell
from stamp_dagster.scales.pass_fail import PASS_FAIL
from stamp_dagster.studies.intake.bars import AT_LEAST
from stamp_dagster.studies.intake.report import sentences
from stamp_dagster.studies.intake.report.sentences import some
from stamp_dagster.studies.intake.report.standing import Standing, standing_of
from stamp_dagster.studies.intake.report.tables import page_of
from stamp_dagster.studies.intake.step_four import beats_test

_SIGNED = ("--by", "NAME", "--why", "REASON")
_FINDINGS = {
    Standing.CONFIRMED: "{who} passed, and may grade{what}.",
    Standing.KEPT: "{who} failed, but may still grade{what}: a person chose to keep {it}.",
    Standing.UNCONFIRMED: "{who} may go on grading{what}, but this trial has not confirmed {it}.",
    Standing.IN_QUESTION: "{who} failed: a person must decide whether to keep {it}.",
    Standing.ELIGIBLE: "{who} passed, and may grade{what} once a person approves {it}.",
    Standing.PROMISING: "{who} passed a first look, but may grade only after a sealed trial.",
    Standing.UNTRIED: "{who} may not grade yet: the trial has not decided.",
    Standing.REMOVED: "{who} may no longer grade: a person removed {it}.",
    Standing.FAILED: "{who} failed, and may not grade.",
}
_WAITS_FOR = {
    Standing.ELIGIBLE: "It waits for a person's approval.",
    Standing.PROMISING: "But this was only a first look.",
}
_LACKS = {
    "calls": "the run stopped before it had graded every answer",
    "verdicts": "too many of its replies held no verdict",
    "labels": "too few answers are labelled to tell",
}


def _by_standing(results: Results) -> dict[Standing, list[Entrant]]:
    found = {judge.name: standing_of(results, judge) for judge in results.real_judges}
    groups = {one: [judge for judge in results.real_judges if found[judge.name] is one] for one in Standing}
    return {standing: judges for standing, judges in groups.items() if judges}


def _names(judges: list[Entrant]) -> str:
    return some([judge.name for judge in judges])


def conclusion(results: Results) -> str:
    groups = _by_standing(results)
    if results.on_dev or not groups:
        return sentences.outcomes(results)
    criteria = results.criterion_ids
    what = f" {some(criteria, 'criterion', 'criteria')}" if criteria else ""
    said = [
        _FINDINGS[standing].format(who=_names(judges), what=what, it="them" if judges[1:] else "it")
        for standing, judges in groups.items()
    ]
    nobody = results.real_judges[1:] and not any(standing.holds_a_seat for standing in groups)
    return " ".join(filter(None, ["No judge may grade yet." * bool(nobody), *said, sentences.warning(results)]))


def columns(results: Results, *, labelled: bool) -> list[JudgeColumn]:
    judges = results.real_judges
    parts = results.by_criterion()
    names = {one.name: Cell(one.name, link=f"#{page_of(one.name)}") for one in judges}
    made = [
        JudgeColumn("Judge", names, _on(results) if labelled else "No answer is labelled."),
        JudgeColumn("May it grade?", {one.name: standing_of(results, one).answer for one in judges}),
        JudgeColumn("Why", {one.name: Cell(_why(results, one)) for one in judges}),
    ]
    return made + ([_weakest(results)] if parts[1:] else _record(parts[0])) if labelled else made


def _on(results: Results) -> str:
    labelled = max((part.figures["labels/labelled"] for part in results.by_criterion()), key=lambda one: one.number)
    return (
        f"Judges are compared with {results.reference}'s labels of {counted(labelled['value'], 'answer')} to "
        f"{counted(labelled['items'], 'question')}. The result holds for answers like these."
    )


def _why(results: Results, judge: Entrant) -> str:
    outcome = results.of(judge.name, "outcome")
    parts = results.by_criterion()
    deciding = [part for part in parts if part.of(judge.name, "outcome").value == outcome.value]
    said = ["Already in use."] if judge.role == "seated" and not judge.removal else []
    said += [on_each({part.criterion_id: _trial(part, judge.name) for part in deciding}, len(parts))]
    if outcome.get("warning"):
        said.append("But it fails many good answers.")
    said.append(_WAITS_FOR.get(standing_of(results, judge), ""))
    if made := judge.removal or judge.decision:
        said.append(f"{made.by} {'kept' if made.action == 'keep' else 'removed'} it: “{made.why.rstrip('.')}.”")
    elif judge.role == "candidate" and judge.seat and judge.seat.volume not in (None, results.volume):
        said.append(f"As it was tried in {judge.seat.volume}, it still holds a seat.")
    return " ".join(filter(None, said))


def _trial(part: Results, judge: str) -> str:
    outcome = part.of(judge, "outcome")
    if outcome.value == "passed":
        return f"It is shown to do better than {_doing_nothing(part)}."
    if missed := outcome.get("missed"):
        return f"It {listed([_miss(part, test) for test in missed])}."
    if lacks := _LACKS.get(outcome.get("lacks")):
        return f"Undecided: {lacks}."
    return "It could read only part of too many answers." if outcome["step"] == 2 else str(outcome.note)


def _doing_nothing(part: Results) -> str:
    return "a judge that passes everything" if (scale := scale_in(part)) is PASS_FAIL else scale.do_nothing.title


def _miss(part: Results, test: str) -> str:
    misses = {
        "caught_half": "misses most bad answers",
        beats_test(scale_in(part)): f"is not shown to do better than {_doing_nothing(part)}",
        "agreement": "agrees with the labels too seldom",
    }
    return misses.get(test) or f"falls short of the plan's own bar on {test.removeprefix(AT_LEAST)}"


def _missed(caught: Figure) -> str:
    return NOT_MEASURED if caught.value is None else out_of(caught.but(value=caught["n"] - caught["value"]))


def _record(part: Results) -> list[JudgeColumn]:
    """What each judge got wrong, on a volume's only criterion."""
    scale = scale_in(part)
    shown = [("Bad answers it missed", "caught", _missed), ("Good answers it failed", "false_fails", out_of)]
    if scale is not PASS_FAIL:
        nothing = score(part.of(scale.do_nothing.name, scale.deciding.name))
        shown = [(f"Score (1 is perfect; doing nothing gets {nothing})", scale.deciding.name, score)]
    return [
        JudgeColumn(
            header,
            {
                judge.name: Cell(show(part.of(judge.name, name)), part.id_in_volume(f"intake/{judge.name}/{name}"))
                for judge in part.real_judges
            },
        )
        for header, name, show in shown
    ]


def _weakest(results: Results) -> JudgeColumn:
    def deciding(part: Results, judge: str) -> Figure:
        return part.of(judge, scale_in(part).deciding.name)

    cells = {}
    parts = results.by_criterion()
    for judge in (one.name for one in results.real_judges):
        part = min(
            parts, key=lambda one: (one.of(judge, "outcome").value == "passed", deciding(one, judge).get("value", 0))
        )
        scale = scale_in(part)
        text = (
            f"{score(deciding(part, judge))}, against {score(deciding(part, scale.do_nothing.name))} for doing nothing"
        )
        if scale is PASS_FAIL:
            missed = _missed(part.of(judge, "caught"))
            text = f"missed {missed} bad answers, and failed {out_of(part.of(judge, 'false_fails'))} good ones"
        cells[judge] = Cell(f"{part.criterion_id}: {text}", part.id_in_volume(f"intake/{judge}/{scale.deciding.name}"))
    return JudgeColumn("Its weakest criterion", cells)


def next_steps(results: Results) -> Iterator[NextStep]:
    """Nothing is advised of a judge that only waits for the run to finish."""
    volume = results.volume
    groups = _by_standing(results)
    if results.on_dev:
        text = "Improve the judges on these dev items. Then seal the volume and run it, so that the test items decide."
        yield NextStep(text)  # With no command, since a seal can't be taken back.
        return
    if judges := groups.get(Standing.IN_QUESTION):
        text = f"Decide whether {_names(judges)} may go on grading, and record that: keep the seat, or remove it."
        yield NextStep(text, ("seat", "keep", judges[0].name, "--volume", volume, *_SIGNED), urgent=True)
    if judges := groups.get(Standing.ELIGIBLE):
        alone = not judges[1:] and not any(standing.holds_a_seat for standing in groups)
        text = f"Approve {_names(judges)}, by giving {'each' if judges[1:] else 'it'} a seat."
        if alone:
            yield NextStep(f"{text} No judge may grade alone, so first another has to pass too, or hold a seat.")
        else:
            yield NextStep(text, ("seat", "give", *(judge.name for judge in judges), "--volume", volume, *_SIGNED))
    if judges := groups.get(Standing.PROMISING):
        yield NextStep(f"Try {_names(judges)} again on newly labelled answers, with the rules fixed (sealed) first.")
    yield from _to_decide(results)
    if judges := groups.get(Standing.KEPT):
        yield NextStep(
            f"Have a person spot-check the grades of {_names(judges)}, and hold a new trial {_review(judges)}."
        )
    if judges := groups.get(Standing.CONFIRMED):
        yield NextStep(f"Check {_names(judges)} again {_review(judges)}.")
    judges = [*groups.get(Standing.REMOVED, ()), *groups.get(Standing.FAILED, ())]
    if judges and not any(standing.holds_a_seat for standing in groups):
        yield NextStep(f"Improve {_names(judges)} or try another judge, and then hold a new trial.")


def to_label(results: Results) -> tuple[str, ...]:
    """A round leaves out what one named person has labelled already."""
    by = () if results.reference in (None, CONSENSUS) else ("--by", str(results.reference))
    return ("label", "draw", results.volume, "--size", "50", *by)


def _review(judges: list[Entrant]) -> str:
    due = min(filter(None, (judge.review_due for judge in judges)), default=None)
    return f"on newly labelled answers {f'by {due}' if due else 'each quarter'}"


def _to_decide(results: Results) -> Iterator[NextStep]:
    """What would settle the judges that are undecided."""
    undecided = [judge for judge in results.real_judges if results.of(judge.name, "outcome").value == "undecided"]
    lacking: dict[str | None, list[Entrant]] = {}
    for judge in undecided:
        lacking.setdefault(results.of(judge.name, "outcome").get("lacks"), []).append(judge)
    for lacks, judges in lacking.items():
        why = results.of(judges[0].name, "outcome").note
        if lacks == "labels":
            text = f"Label more answers, and run the trial again, to decide on {_names(judges)}. {why}"
            text += " Only a sealed trial can approve a new judge." * (not results.seals)
            yield NextStep(text, to_label(results))
        elif lacks == "verdicts":
            yield NextStep(f"Find why {_names(judges)} gave so few verdicts, mend that, and run the trial again.")
        elif results.complete:
            yield NextStep(f"Supply what the trial of {_names(judges)} lacks, and run it again. {why}")
