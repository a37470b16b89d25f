"""Step four's tests and the plan's own bars, and the outcome of a trial."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from stamp_dagster.core.figures import Estimate, Figure, Figures
from stamp_dagster.core.scale import Scale
from stamp_dagster.core.subject import Needs
from stamp_dagster.core.words import HALTED, counted
from stamp_dagster.scales.pass_fail import AC1, DO_NOTHING_SCORE, PASS_FAIL
from stamp_dagster.studies.intake.bars import AT_LEAST, LOW, score_behind
from stamp_dagster.studies.intake.plan import Intake
from stamp_dagster.studies.intake.scores import Absent, Affected, AffectedInPile, PileCount, Unusable

OUTCOME = "How the trial ended: the first step that failed or lacked evidence, or else a pass."

# Values are compared unrounded. This only stops floating-point error from deciding an exact tie.
_TIE = 1e-12

Lack = Literal["calls", "verdicts", "labels"]


class _MissingEvidence(NamedTuple):
    why: str | None
    lacks: Lack | None = None


class BarTest(Figure):
    """Whether a score reaches a bar."""

    value: bool | None
    single_item: bool | None = None
    measured: float | None = None
    bar: float | None = None
    interval: str | None = None
    """The kind of interval whose lower end is tested."""
    seed_sensitive: bool | None = None
    weakest: str | None = None
    """The seated judge whose score is the bar."""
    applies: bool | None = None
    """False for a test that the trial goes without. Any other that is not measured leaves it undecided."""


class Outcome(Figure):
    value: str
    step: int
    """The one that settled it."""
    unfinished: bool | None = None
    lacks: Lack | None = None
    """What an undecided trial waits for, where it is one of the usual things."""
    missed: list[str] | None = None
    bars: list[str] | None = None
    """The names in the plan's ``at_least``."""
    not_tested: list[str] | None = None
    warning: str | None = None
    criteria: dict[str, str] | None = None
    """In the outcome of a whole trial, the outcome on each criterion."""


def above(value: float, bar: float) -> bool:
    return value > bar + _TIE


def take_tests(scores: Figures, intake: Intake) -> Figures:
    """The two on PASS and FAIL that need no other judge."""
    return {
        "caught_half": _caught_half(scores["caught_share"]),
        "beats_always_pass": _beats_always_pass(scores, intake),
    }


def take_bars(scale: Scale, scores: Figures, intake: Intake, *, baseline: bool) -> Figures:
    """The do-nothing judge is on no trial, so a score that it can't have leaves its outcome alone."""
    bars: Figures = {}
    for name, least in intake.at_least.items():
        decides = scale is PASS_FAIL and name == scale.deciding.name + LOW
        of = _deciding_score(intake) if decides else score_behind(name)
        score = scores.get(of, Absent())
        test = _bar(score, name, of, least)
        if baseline and test.value is None:
            test = test.but(applies=False)
        if baseline and of == "panel_ac1":
            # Published volumes count this bar as known from the files, though its score needs the panel's verdicts.
            test = test.traced(score.subject.but(needs=Needs()))
        bars[AT_LEAST + name] = test.like(score)
    return bars


def beats_test(scale: Scale) -> str:
    """The name of the test against the do-nothing judge."""
    return "beats_always_pass" if scale is PASS_FAIL else "beats_do_nothing"


def tests_with(scale: Scale, bars: Iterable[str]) -> list[str]:
    """The names of step four's tests, where the plan has these bars."""
    return [*["caught_half"] * (scale is PASS_FAIL), beats_test(scale), "agreement", *(AT_LEAST + bar for bar in bars)]


def _tests(scale: Scale, figures: Figures, intake: Intake) -> dict[str, BarTest]:
    return {name: BarTest.of(figures[name]) for name in tests_with(scale, intake.at_least)}


def _test(measured: float, bar: float, meaning: str, *, strict: bool = False) -> BarTest:
    met = above(measured, bar) if strict else not above(bar, measured)
    shown = bar if abs(measured - bar) <= _TIE else measured
    formula = f"{shown!r} {'>' if strict else '>='} {bar!r}"
    return BarTest(value=met, measured=measured, bar=bar, meaning=meaning, formula=formula)


def _caught_half(share: Figure) -> BarTest:
    if share.value is None:
        return BarTest(value=None, note=share.note)
    return _test(share.number, 0.5, "Whether it caught at least half of the person's FAILs.")


def _test_lower_end(score: Figure, bar: float, meaning: str, *, strict: bool = False) -> BarTest:
    assert score.low is not None
    test = _test(score.low, bar, meaning, strict=strict)
    other_lows = Estimate.of(score).other_lows or ()
    wavers = any(_test(low, bar, meaning, strict=strict).value != test.value for low in other_lows)
    return test.but(seed_sensitive=wavers, note="The decision differs between seeds." if wavers else None)


def _deciding_score(intake: Intake) -> str:
    return PASS_FAIL.deciding.name + ("" if intake.interval == "bootstrap" else "_small_sample")


def _beats_always_pass(scores: Figures, intake: Intake) -> BarTest:
    test = beats_do_nothing(PASS_FAIL, scores[_deciding_score(intake)], DO_NOTHING_SCORE)
    return test if test.value is None else test.but(interval=intake.interval)


def beats_do_nothing(scale: Scale, deciding: Figure, bar: float) -> BarTest:
    score = Estimate.of(deciding)
    if score.low is None:
        return BarTest(value=None, note=score.note, single_item=score.single_item)
    name = scale.deciding.name.replace("_", "-")
    meaning = f"Whether the lower end of its {name} interval is above {scale.do_nothing.title}'s {bar:.3f}."
    return _test_lower_end(score, bar, meaning, strict=True)


def _bar(score: Figure, name: str, of: str, least: float) -> BarTest:
    on_interval = name.endswith(LOW)
    if (score.low if on_interval else score.value) is None:
        why = f"This judge has no {of} here." if isinstance(score, Absent) else score.note
        return BarTest(value=None, note=f"The bar on {name} can't be measured. {why}", bar=least)
    if on_interval:
        return _test_lower_end(score, least, f"Whether the lower end of its {of} interval reaches the plan's own bar.")
    return _test(score.number, least, f"Whether its {of} reaches the plan's own bar.")


def take_agreement(ac1: Figure, intake: Intake, rivals: Mapping[str, float | None], *, has_panel: bool) -> BarTest:
    """``rivals`` holds each seated judge's AC1 with the person, on this judge's draws. A seated judge has none."""
    if not has_panel and intake.agreement_floor is None:
        return BarTest(value=None, note="There is no panel, and the plan sets no floor.", applies=False)
    if ac1.value is None:
        return BarTest(value=None, note=ac1.note)
    if not rivals:
        test = _test(ac1.number, intake.seated_floor, "Whether its AC1 with the person reaches the floor.")
        return test.but(note=intake.agreement_floor_reason or None)
    return reach_the_weakest("AC1", ac1, rivals)


def reach_the_weakest(title: str, score: Figure, rivals: Mapping[str, float | None]) -> BarTest:
    if not rivals:
        return BarTest(value=None, note="It needs a candidate, and a seated judge to set it against.", applies=False)
    if score.value is None:
        return BarTest(value=None, note=score.note)
    measured = [(value, name) for name, value in rivals.items() if value is not None]
    if not measured:
        return BarTest(value=None, note="No seated judge has a usable verdict on this judge's draws.")
    bar, weakest = min(measured)
    meaning = f"Whether its {title} with the person reaches the weakest seated judge's, on its own draws."
    return _test(score.number, bar, meaning).but(weakest=weakest)


def excess(figure: Figure, limit: float) -> str | None:
    """Say where a count of cut or unusable draws is above the limit's share, if it is anywhere."""
    count = Affected.of(figure)
    given = {"of the person's FAILs": count.fails, "of the person's PASSes": count.passes}
    piles = {name: pile for name, pile in given.items() if pile and pile.size}
    piles = piles or {"draws": AffectedInPile(count.value, count.n)}
    over = [f"{n} of {size} {pile}" for pile, (n, size) in piles.items() if size and above(n / size, limit)]
    return f"{' and '.join(over)}, above the limit of {limit * 100:g}%" if over else None


def decide(scale: Scale, figures: Figures, intake: Intake, gaps: Sequence[str]) -> Outcome:
    """The outcome, with the step that settled it. Missing evidence outranks a missed test."""

    def outcome(word: str, step: int, note: str | None, formula: str = "") -> Outcome:
        bars = list(intake.at_least) or None
        return Outcome(value=word, step=step, note=note, meaning=OUTCOME, formula=formula or repr(word), bars=bars)

    if gaps:
        return outcome("failed", 1, f"Its file does not give {', '.join(gaps)}.")
    if cut := excess(figures["cut"], intake.max_cut_share):
        return outcome("failed", 2, f"The work does not fit: cuts fall on {cut}.")
    if gap := _missing_evidence(scale, figures, intake):
        return outcome("undecided", 4, gap.why).but(lacks=gap.lacks)
    tests = _tests(scale, figures, intake)
    taken = " and ".join(f"({test.formula})" for test in tests.values() if test.value is not None)
    formula = f"'passed' if {taken} else 'failed'"
    if missed := [name for name, test in tests.items() if test.value is False]:
        return outcome("failed", 4, f"It misses {' and '.join(missed)}.", formula).but(missed=missed)
    return qualify_pass(scale, outcome("passed", 4, None, formula), figures, intake)


def qualify_pass(scale: Scale, passed: Figure, figures: Figures, intake: Intake) -> Outcome:
    """Add what the pass does not show: ``not_tested`` with a ``note``, and a ``warning`` about low agreement."""
    outcome = Outcome.of(passed)
    if not_run := {name: test.note for name, test in _tests(scale, figures, intake).items() if test.value is None}:
        said = (f"The {name} test was not run. {why}" for name, why in not_run.items())
        outcome = outcome.but(not_tested=list(not_run), note=" ".join(said))
    floor = intake.seated_floor
    if scale is not PASS_FAIL or not above(floor, ac1 := figures[AC1.name].number):
        return outcome
    shown = f"{ac1:z.3f}" if floor - ac1 > 0.001 else repr(ac1)  # Never rounded up to the floor.
    weighted = " once weighted" if "ac1_unweighted" in figures else ""
    false_fails = figures["false_fails"]
    return outcome.but(
        warning=f"Its AC1 of {shown} would miss the floor of {floor:g} that a seated judge must reach. It fails "
        f"{false_fails.value:,} of the {false_fails.n:,} answers that the person passed "
        f"({1 - figures['left_alone_share'].number:.0%}{weighted})."
    )


def _missing_evidence(scale: Scale, figures: Figures, intake: Intake) -> _MissingEvidence | None:
    unusable = Unusable.of(figures["unusable"])
    if HALTED in unusable.by_cause:
        return _MissingEvidence("The run stopped before it had graded every labelled draw.", "calls")
    if lost := excess(unusable, intake.max_unusable_share):
        return _MissingEvidence(f"It has no usable verdict on {lost}.", "verdicts")
    if unusable.fails and unusable.passes:
        labelled = unusable.fails.size + unusable.passes.size
        piles = {"FAILs": figures["caught"], "PASSes": figures["false_fails"]}
    else:
        labelled = figures["scored"].n or 0
        piles = {"labels": figures["scored"]}
    if not labelled:
        return _MissingEvidence("None of its draws has a label.", "labels")
    for pile, count in piles.items():
        if (items := PileCount.of(count).items) < intake.min_items:
            why = f"The person's {pile} fall on {counted(items, 'item')}, and a decision needs {intake.min_items}."
            return _MissingEvidence(why, "labels")
    untaken = (test for test in _tests(scale, figures, intake).values() if test.value is None)
    return next((_MissingEvidence(test.note) for test in untaken if test.applies is not False and test.note), None)
