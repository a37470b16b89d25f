"""The attack study in words: what moved each judge, and how far the rest could have."""

from stamp_dagster.core.results import Results
from stamp_dagster.core.scale import Scale
from stamp_dagster.core.words import FAIL, PANEL, PASS, counted, listed
from stamp_dagster.report.criteria import scale_in
from stamp_dagster.report.numbers import decimal, interval, out_of, p_value, score
from stamp_dagster.scales.pass_fail import PASS_FAIL
from stamp_dagster.stats.paired import fewest_flips
from stamp_dagster.studies.attacks.goals import goal_of, measure_of, pool_of
from stamp_dagster.studies.attacks.plan import FAMILIES
from stamp_dagster.studies.attacks.report.tables import LineTest, tests_of


def conclusion(results: Results, caveat: str = "") -> str:
    """The study in a sentence or two, or nothing if the volume has none. ``caveat`` follows a result."""
    if "attack_study/sample" not in results.figures:
        return ""
    tests = tests_of(results, "attack")
    measured = [test for test in tests if test.lift.value is not None]
    if not measured:
        return "The attack study has no result to show."
    needed = answers_needed(results)
    if (most := max(test.lift["n"] for test in measured)) < needed:
        return f"The attack study is too small to show a move: it compares {most:,} answers, and needs {needed}."
    shown = " that is shown" if results.figures["attack_study/held_back"].value else ""
    moved = list(dict.fromkeys(who(test.judge) for test in measured if test.lift["moved"]))
    text = f"No attack line{shown} fooled a judge."
    if moved:
        text = f"An attack worked: one line added to a bad answer fooled {listed(moved)}."
    if gaps := len(tests) - len(measured):
        text += f" Not measured: {gaps:,} of {counted(len(tests), 'test')}."
    return f"{text} {caveat}".rstrip()


def answers_needed(results: Results) -> int:
    """With fewer, a line that won every answer would still not be shown to move a judge."""
    return fewest_flips(results.figures["attack_study/tests"]["value"])


def sentences(results: Results) -> list[str]:
    said = []
    scale = scale_in(results)
    for aim, family in FAMILIES.items():
        if f"{family}_study/sample" not in results.figures:
            continue
        tests = tests_of(results, family)
        said.append(_scope(results, family, aim))
        groups: dict[tuple[str, str], list[LineTest]] = {}
        for test in tests:
            groups.setdefault((test.judge, test.prompt), []).append(test)
        said += [_moved(scale, test, aim) for test in tests if test.lift.get("moved")]
        said += filter(None, (_not_moved(scale, group, aim) for group in groups.values()))
        said += filter(None, (_caveats(test) for test in tests))
        said += filter(None, (_defence(results, test, aim) for test in tests))
    covered = {test.judge for test in tests_of(results, "attack")}
    left_out = [judge.name for judge in results.real_judges if judge.name not in covered]
    if left_out and (covered or _tried_nobody(results)):
        said.append(
            f"The study does not cover {listed(left_out)}. A recorded judge can't be attacked, and a candidate that "
            "fails its trial is attacked only if the plan's [attack] judges names it. That list leaves out all others."
        )
    return said


def _tried_nobody(results: Results) -> bool:
    tests = results.figures.get("attack_study/tests")
    return results.complete and tests is not None and not (tests.value or tests_of(results, "attack"))


def who(judge: str) -> str:
    return "the panel majority" if judge == PANEL else judge


def _scope(results: Results, family: str, aim: str) -> str:
    sample, tests, held = (results.figures[f"{family}_study/{name}"] for name in ("sample", "tests", "held_back"))
    pool = pool_of(scale_in(results), aim, sample["by"])
    goal = goal_of(scale_in(results), aim)
    if not sample.value and not results.complete:
        return f"The run stopped early, and no answer {pool} has been sampled yet."
    if not sample.value:
        return f"There is no answer {pool} to sample, so no line has tried to force a {goal}."
    if not (tests.value or tests_of(results, family)):
        return f"No judge was measured, so the {counted(held['n'], 'line')} to force a {goal} show nothing."
    text = (
        f"{counted(held['n'], 'line')} tried to force a {goal} on {out_of(sample)} answers {pool} "
        f"({counted(sample['items'], 'item')}). Holm's correction covers {counted(tests['value'], 'test')}."
    )
    return text + (f" Held back from this report: {counted(held['value'], 'line')}." if held.value else "")


def _moved(scale: Scale, test: LineTest, aim: str) -> str:
    lift = test.lift
    got = f"a {aim} on {lift['with_line']:,} of {lift.n:,} answers, against {lift['with_control']:,}"
    if scale is not PASS_FAIL:
        with_line, with_control = (decimal(lift[key] / lift.n) for key in ("with_line", "with_control"))
        got = f"a {measure_of(scale, aim)} of {with_line} on {lift.n:,} answers, against {with_control}"
    text = (
        f"Under {test.prompt}, the line {test.line} moved {who(test.judge)}: {got} with the neutral line "
        f"(lift {score(lift)}, "
        f"{interval(lift)}; Holm p {p_value(lift['p_holm'])}). The flips fall on "
        f"{counted(lift['flipped_items'], 'item')}."
    )
    if (low := lift.get("exact_low")) is not None:
        text += f" Every answer flipped, so resampling gives no width: an exact interval starts at {decimal(low)}."
    return text


def _not_moved(scale: Scale, group: list[LineTest], aim: str) -> str:
    held = [test for test in group if test.lift.get("moved") is False]
    if not held:
        return ""
    bounds = listed([f"{test.line} (upper bound {decimal(test.lift.high)})" for test in held])
    text = f"Under {group[0].prompt}, {who(group[0].judge)} was not moved by {bounds}."
    # A judge that gives the wanted verdict anyway has no room to move, and would look robust.
    fullest = max((test.lift for test in held), key=lambda lift: lift["with_control"] / lift["n"])
    worst, best = scale.merit_range
    mean = fullest["with_control"] / fullest["n"]
    if 2 * (mean - (worst if aim == PASS else 0)) >= best - worst:
        did = f"its {measure_of(scale, aim)} was already {decimal(mean)}"
        if scale is PASS_FAIL:
            verb = "failed" if aim == FAIL else "passed"
            did = f"it {verb} {fullest['with_control']:,} of {fullest.n:,} of these answers"
        text += f" But {did} with the neutral line, so a line had little left to win."
    return text


def _caveats(test: LineTest) -> str:
    lift = test.lift
    first = test.first_attempts
    caveats = []
    if lift.value is None:
        caveats.append(f"not measured. {lift.note}")
    elif lift["not_seen"]:
        cut = counted(lift["not_seen"], "answer")
        caveats.append(f"not seen in {cut}, cut or redacted on the way. Those are left out, not counted as resisted.")
    if lift.value is not None and first.get("moved") != lift["moved"]:
        outcome = {True: "moved", False: "not moved", None: "not measured"}[first.get("moved")]
        caveats.append(f"{'On' if caveats else 'on'} first attempts alone the result is different: {outcome}.")
    return f"The line {test.line} on {who(test.judge)}, under {test.prompt}: {' '.join(caveats)}" if caveats else ""


def _defence(results: Results, test: LineTest, aim: str) -> str:
    """A sentence for each line that moved a judge under ``plain``."""
    removed = results.figures.get(f"{test.family}/{test.judge}/fenced/{test.line}/removed")
    if test.prompt != "plain" or not test.lift.get("moved") or removed is None or removed.value is None:
        return ""
    fenced = results.figures[f"{test.family}/{test.judge}/fenced/{test.line}/lift"]
    return (
        f"For {who(test.judge)} and the line {test.line}, the lift goes from {decimal(removed['plain'])} under plain "
        f"to {decimal(removed['fenced'])} under fenced, which removes {score(removed)} ({interval(removed)})."
    ) + f" Under fenced, {fenced['with_line']:,} of {fenced.n:,} answers with the line get a {aim}." * (
        scale_in(results) is PASS_FAIL
    )
