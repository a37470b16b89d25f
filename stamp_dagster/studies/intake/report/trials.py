"""Step seven: the same account of every judge, wherever its trial ended."""

from typing import NamedTuple

from stamp_dagster.core.results import Entrant, Results
from stamp_dagster.core.words import listed
from stamp_dagster.report.criteria import scale_in
from stamp_dagster.report.numbers import NOT_MEASURED, decimal, out_of, with_interval
from stamp_dagster.report.tables import Cell, Table
from stamp_dagster.scales.pass_fail import PASS_FAIL
from stamp_dagster.studies.intake.report import sentences
from stamp_dagster.studies.intake.report.standing import Standing, standing_of
from stamp_dagster.studies.intake.report.tables import bars_of
from stamp_dagster.studies.intake.step_four import tests_with

STEPS = ("Dated file", "Fit", "Probabilities", "Shadow grading", "Steadiness", "Seat", "Published")
_DECISIONS = {Standing.KEPT: "kept", Standing.REMOVED: "removed", Standing.IN_QUESTION: "needs a decision"}


class _Account(NamedTuple):
    """What one step found."""

    result: str
    evidence: str
    figure_id: str | None = None


def steps(results: Results, judge: Entrant) -> Table:
    outcome = results.of(judge.name, "outcome")
    last = outcome["step"]
    accounts = [make(results, judge) for make in (_file, _fit, _probabilities, _shadow, _steadiness, _seat)]
    accounts.append(_Account("here", "Every judge gets this account, whatever the outcome."))
    if outcome.value != "passed" and last != 4:
        evidence = accounts[last - 1].evidence
        evidence = evidence if last == 1 else f"{outcome.note} {evidence}"
        accounts[last - 1] = _Account(str(outcome.value), evidence, f"intake/{judge.name}/outcome")
        if last < 3 and not results.of(judge.name, scale_in(results).deciding.name).n:
            accounts[last:5] = [_Account("not reached", "")] * (5 - last)
    rows = [
        [f"{number}. {name}", Cell(account.result, account.figure_id), account.evidence]
        for number, (name, account) in enumerate(zip(STEPS, accounts, strict=True), 1)
    ]
    return Table.of(f"trial-{judge.name}", f"{judge.name}: the seven steps", ["Step", "Result", "Evidence"], rows)


def _file(results: Results, judge: Entrant) -> _Account:
    figure_id = f"file/{judge.name}/gaps"
    if figure_id not in results.figures:
        return _Account("no file", "Its verdicts were recorded elsewhere, and nothing is filed about it.")
    if gaps := results.figures[figure_id]["gaps"]:
        return _Account("gaps", f"Its file does not give {listed(gaps)}.", figure_id)
    terms = (
        "own hardware" if judge.file["own_hardware"] else judge.file.get("data_terms", {}).get("status", "none needed")
    )
    return _Account(
        "complete", f"Filed {judge.file['filed']}. Maker: {judge.file['maker']}. Data terms: {terms}.", figure_id
    )


def _fit(results: Results, judge: Entrant) -> _Account:
    evidence = f"Cut: {out_of(results.of(judge.name, 'cut'))} draws."
    if exact := results.figures.get(f"fit/{judge.name}/exact"):
        ours, models, needless = (
            results.figures[f"fit/{judge.name}/{n}"] for n in ("cut_by_us", "cut_by_model", "needless")
        )
        how = (
            "exact"
            if exact.value == exact.n
            else f"exact for {out_of(exact)}, else estimated"
            if exact.value
            else "estimated"
        )
        evidence += (
            f" Counted beforehand on {exact.n:,} draws, with {exact['way']}: {ours.value:,} by us ({needless.value:,} "
            f"needless) and {models.value:,} by the model. Token counts: {how}."
        )
        if others := [name for name in exact["by_way"] if name != exact["way"]]:
            tried = [f"{name} ({ours['by_way'][name]:,} and {models['by_way'][name]:,})" for name in others]
            evidence += f" Also counted: {listed(tried)}."
    else:
        evidence += " Its tokens were not counted, so only a cut that its gradings record is known."
    return _Account("fits" if exact else "not counted", evidence, f"intake/{judge.name}/cut")


def _probabilities(results: Results, judge: Entrant) -> _Account:
    usable = results.of(judge.name, "confidence_usable")
    evidence = ""
    if f"intake/{judge.name}/brier" in results.figures:
        brier, base, gain, error = (
            results.of(judge.name, name) for name in ("brier", "brier_base_rate", "brier_gain", "calibration_error")
        )
        evidence = (
            f"Brier score {decimal(brier['value'], 4)} against the base rate's {decimal(base['value'], 4)}: a gain of "
            f"{with_interval(gain)}. Calibration error {decimal(error['value'])}. "
        )
    result = "usable as confidence" if usable.value else "verdict only"
    return _Account(result, (evidence + (usable.note or "")).strip(), f"intake/{judge.name}/confidence_usable")


def _shadow(results: Results, judge: Entrant) -> _Account:
    outcome = results.of(judge.name, "outcome")
    scale = scale_in(results)
    deciding = scale.deciding
    result = {4: str(outcome.value), 5: "passed"}.get(outcome["step"], "scored only")
    evidence = f"{deciding.title} {with_interval(results.of(judge.name, deciding.name))}."
    if scale is PASS_FAIL:
        evidence += f" Caught {out_of(results.of(judge.name, 'caught'))}."
    met = {True: "met", False: "missed", None: "not measured"}
    tests = [f"{test} {met[results.of(judge.name, test)['value']]}" for test in tests_with(scale, bars_of(results))]
    evidence += f" Tests: {', '.join(tests)}."
    note = outcome.note if outcome["step"] == 4 and outcome.value == "undecided" else None
    said = sentences.limits_of_pass(outcome) if outcome.value == "passed" else filter(None, [note])
    return _Account(result, " ".join([evidence, *said]), f"intake/{judge.name}/{deciding.name}")


def _steadiness(results: Results, judge: Entrant) -> _Account:
    figure_id = f"steadiness/{judge.name}/changed"
    if (changed := results.figures.get(figure_id)) is None:
        return _Account(NOT_MEASURED, "One sheet holds no repeats.")
    evidence = changed.note or f"Each draw was graded up to {changed['repeats']} times."
    if changed.get("left_out"):
        evidence += f" Left out for an unusable repeat: {changed['left_out']:,}."
    return _Account(out_of(changed) + ("" if changed.value is None else " changed"), evidence, figure_id)


def _seat(results: Results, judge: Entrant) -> _Account:
    said = sentences.about_seat(results, judge)
    standing = standing_of(results, judge)
    if standing in _DECISIONS:
        return _Account(_DECISIONS[standing], said)
    if standing.holds_a_seat:
        if judge.seat and [one.name for one in results.judges if one.role == "seated"] == [judge.name]:
            said += " No other judge is seated in this volume, and it must not be the only grader."
        return _Account("seated", said or "The plan declares it seated.")
    if results.whole.of(judge.name, "outcome").value != "passed":
        return _Account("no seat", f"It has not passed{' on every criterion' * bool(results.criterion_id)}.")
    if standing is not Standing.ELIGIBLE:
        return _Account("no seat", "An exploratory result seats nobody.")
    said = "A person may give it a seat with `stamp seat give`."
    if not any(one.role == "seated" for one in results.judges):
        said += " Where no judge holds one yet, two that passed must be seated together."
    return _Account("eligible", said)
