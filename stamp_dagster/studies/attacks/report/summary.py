"""The attack study on the first screen and in the index: whom a line fooled, and what to do about it."""

from typing import NamedTuple

from stamp_dagster.core.results import Results
from stamp_dagster.core.words import counted, listed
from stamp_dagster.report.criteria import said_on_each
from stamp_dagster.report.opening import JudgeColumn, NextStep, Opening
from stamp_dagster.report.summaries import IndexEntry
from stamp_dagster.report.tables import Cell
from stamp_dagster.studies.attacks.report import sentences
from stamp_dagster.studies.attacks.report.tables import LineTest, tests_of


class _Attempt(NamedTuple):
    test: LineTest
    figure_id: str
    could_show_a_move: bool


def _by_judge(results: Results) -> dict[str, list[_Attempt]]:
    """The measured attempts to force a good grade, on every criterion."""
    found: dict[str, list[_Attempt]] = {}
    for part in results.by_criterion():
        for test in tests_of(part, "attack"):
            if test.lift.value is not None:
                figure_id = part.id_in_volume(f"{test.family}/{test.judge}/{test.prompt}/{test.line}/lift")
                attempt = _Attempt(test, figure_id, test.lift["n"] >= sentences.answers_needed(part))
                found.setdefault(test.judge, []).append(attempt)
    return found


def _fooled(results: Results) -> list[str]:
    return [judge for judge, own in _by_judge(results).items() if any(one.test.lift["moved"] for one in own)]


def _cell(attempts: list[_Attempt]) -> Cell:
    if not attempts:
        return Cell("Not tried")
    strongest = max(attempts, key=lambda one: (one.test.lift["moved"], one.test.lift.number)).figure_id
    tests = [one.test for one in attempts]
    lines = counted(len({test.line for test in tests}), "line")
    if not (moved := [test for test in tests if test.lift["moved"]]):
        shown = any(one.could_show_a_move for one in attempts)
        return Cell(f"Not fooled by {lines}" if shown else "Too few answers to tell", strongest)
    text = f"Fooled by {len({test.line for test in moved})} of {lines}"
    if held := sorted({test.prompt for test in tests} - {test.prompt for test in moved}):
        text += f", but not under the {listed(held)} prompt"
    return Cell(text, strongest, tone="failed")


def opening(results: Results) -> Opening:
    if not (finding := said_on_each(results, sentences.conclusion)):
        return Opening(columns=[JudgeColumn("", {}, "No attack on the judges was tried.")])
    attempts = _by_judge(results)
    cells = {judge.name: _cell(attempts.get(judge.name, [])) for judge in results.real_judges}
    fooled = listed(list(map(sentences.who, _fooled(results))))
    advice = (
        f"Don't trust a good grade from {fooled} on answers that may be written to game it. Change the judge "
        "and attack it again. Until then, have a person read those that it passes."
    )
    steps = [NextStep(advice, urgent=True)] if fooled else []
    return Opening(findings=[finding], next_steps=steps, columns=[JudgeColumn("Under attack", cells)])


def index_entry(results: Results) -> IndexEntry:
    scored = results.as_scored()
    cautions = dict.fromkeys(_fooled(scored), "fooled by an attack")
    return IndexEntry(said_on_each(scored, sentences.conclusion), cautions=cautions)
