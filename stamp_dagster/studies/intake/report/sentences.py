"""What the figures mean, in plain words."""

from stamp_dagster.core.figures import Figure
from stamp_dagster.core.results import Entrant, Results
from stamp_dagster.core.words import ALWAYS_PASS, NOT_ASKED, counted
from stamp_dagster.report.numbers import decimal, listed, out_of, score, told_apart
from stamp_dagster.studies.intake.bars import AT_LEAST
from stamp_dagster.studies.intake.report.tables import bars_of

MOST_NAMED = 6


def has_labels(results: Results) -> bool:
    return bool(results.figures["labels/labelled"].value)


def scope(results: Results) -> str:
    labelled, fails, unsure = (results.figures[f"labels/{name}"] for name in ("labelled", "fails", "unsure"))
    if not labelled.value:
        return f"None of the {counted(labelled['n'], 'draw')} is labelled PASS or FAIL, so no judge can be scored."
    text = (
        f"{counted(labelled['value'], 'draw')} on {counted(labelled['items'], 'item')}, labelled by "
        f"{results.reference}: {counted(fails['value'], 'FAIL')} on {counted(fails['items'], 'item')}."
    )
    if unsure.value:
        text += f" Left out: {counted(unsure['value'], 'UNSURE label')}."
    if unlabelled := labelled["n"] - unsure["n"]:
        text += f" Not labelled: {counted(unlabelled, 'draw')}."
    if labelled["weighted"]:
        text += " Scores are weighted by each draw's chance of selection; counts are raw."
    return text


def what_passes(results: Results) -> str:
    """The tests that this volume ran, and the one that it did not."""
    agreement = results.of(ALWAYS_PASS, "agreement")
    ran = agreement.get("applies", True)
    needs = [
        "catches at least half of the answers that the person failed",
        "is shown to do better than passing everything",
        *(["reaches the bar for agreement with the person"] if ran else []),
        *([f"meets the plan's own bar on {listed(bars)}"] if (bars := bars_of(results)) else []),
    ]
    text = f"A judge passes if it {listed(needs)}."
    return text if ran else f"{text} The agreement test was not run. {agreement.note}"


def _some(names: list[str]) -> str:
    return listed(names) if len(names) <= MOST_NAMED else counted(len(names), "judge")


def outcomes(results: Results) -> str:
    judges = [judge.name for judge in results.real_judges]
    verbs = {
        "passed": ("passes", "pass"),
        "failed": ("fails", "fail"),
        "undecided": ("is undecided", "are undecided"),
    }
    parts = []
    for outcome, (one, many) in verbs.items():
        if names := [name for name in judges if results.of(name, "outcome").value == outcome]:
            parts.append(f"{_some(names)} {one if len(names) == 1 else many}.")
    return " ".join(parts) or "This volume has no judge."


def warning(results: Results) -> str:
    warned = [judge.name for judge in results.judges if results.of(judge.name, "outcome").get("warning")]
    return f"Though passing, {_some(warned)} would miss the floor that a seated judge must reach." if warned else ""


def conclusion(results: Results) -> str:
    said = f"{outcomes(results)} {warning(results)}".rstrip()
    if waiting := [judge.name for judge in results.judges if needs_decision(results, judge)]:
        return f"{said} Seated {listed(waiting)} {'needs' if len(waiting) == 1 else 'need'} a decision."
    return said


def limits_of_pass(outcome: Figure) -> list[str]:
    """What goes beside a pass, wherever it is announced."""
    return list(filter(None, [outcome.note, outcome.get("warning") and f"Warning: {outcome['warning']}"]))


def about_judge(results: Results, judge: Entrant) -> str:
    if judge.role == "baseline":
        return _about_always_pass(results)
    return " ".join(
        filter(None, [_outcome(results, judge), *_caveats(results, judge.name), about_seat(results, judge)])
    )


def _about_always_pass(results: Results) -> str:
    agreement = results.of(ALWAYS_PASS, "plain_agreement")
    if agreement.value is None:
        return f"{ALWAYS_PASS} reads nothing and passes everything. It can't be scored without labels."
    return (
        f"{ALWAYS_PASS} reads nothing and catches nothing, yet it agrees with the person on "
        f"{agreement.value:.0%} of draws. A judge has to beat it."
    )


def _outcome(results: Results, judge: Entrant) -> str:
    name = judge.name
    outcome = results.of(name, "outcome")
    if outcome.value == "undecided":
        return f"{name} is undecided. {outcome.note}"
    if outcome.value == "failed" and "missed" not in outcome.entry():
        return f"{name} fails at step {outcome['step']}. {outcome.note}"
    counts = (
        f"It caught {out_of(results.of(name, 'caught'))} FAILs and wrongly failed "
        f"{out_of(results.of(name, 'false_fails'))} PASSes."
    )
    if outcome.value == "passed":
        low, _ = told_apart(results.of(name, "beats_always_pass")["measured"], 0.5)
        passes = f"{name} passes: its interval starts at {low}, above always-PASS's 0.500."
        return " ".join([passes, counts, *limits_of_pass(outcome)])
    reasons = listed([_why_missed(results, name, test) for test in outcome["missed"]])
    return f"{name} fails: {reasons}. {counts}"


def _why_missed(results: Results, judge: str, test: str) -> str:
    figure = results.of(judge, test)
    value, bar = told_apart(figure["measured"], figure["bar"])
    if test == "caught_half":
        weighted = f" (a weighted share of {value})" if results.figures["labels/labelled"]["weighted"] else ""
        return f"it caught under half of the FAILs{weighted}"
    if test == "beats_always_pass":
        return f"it is not shown to beat always-PASS (its interval starts at {value}, not above 0.500)"
    if test.startswith(AT_LEAST):
        return f"its {test.removeprefix(AT_LEAST)} of {value} is below the plan's own bar of {bar}"
    whose = f"seated {figure['weakest']}'s" if figure.get("weakest") else "the floor of"
    return f"its AC1 of {value} is below {whose} {bar}"


def _caveats(results: Results, judge: str) -> list[str]:
    caveats = []
    beats = results.of(judge, "beats_always_pass")
    small = results.of(judge, "balanced_accuracy_small_sample")
    if beats.get("seed_sensitive"):
        lows = [decimal(low, 4) for low in results.of(judge, "balanced_accuracy")["other_lows"]]
        caveats.append(f"That decision differs between seeds: under others the interval starts at {listed(lows)}.")
    if wavering := [bar for bar in bars_of(results) if results.of(judge, AT_LEAST + bar).get("seed_sensitive")]:
        caveats.append(f"Whether it meets the bar on {listed(wavering)} differs between seeds.")
    if beats.value and small.low is not None and small.low <= 0.5:
        caveats.append(f"The small-sample interval starts at {decimal(small.low)}, so the evidence is thin.")
    if (unusable := results.of(judge, "unusable")).value and NOT_ASKED not in unusable["by_cause"]:
        causes = listed([f"{n:,} {cause}" for cause, n in unusable["by_cause"].items()])
        caveats.append(f"Unusable, and left out: {out_of(unusable)} verdicts ({causes}).")
        worst, best = (results.of(judge, f"balanced_accuracy_{case}_case") for case in ("worst", "best"))
        if worst.value is not None:
            caveats.append(f"With them it would score from {score(worst)} to {score(best)}.")
    if (other := results.figures.get(f"intake/{judge}/other_model")) and other.value:
        caveats.append(
            f"Another model than its file names gave {out_of(other)} replies: {listed(list(other['models']))}."
        )
    if (cut := results.of(judge, "cut")).value and results.of(judge, "outcome")["step"] > 2:
        caveats.append(f"It saw only part of {out_of(cut)} draws.")
    return caveats


def needs_decision(results: Results, judge: Entrant) -> bool:
    return judge.role == "seated" and results.of(judge.name, "outcome").value == "failed" and judge.decision is None


def about_seat(results: Results, judge: Entrant) -> str:
    if needs_decision(results, judge):
        return "It is seated and misses a test, so it needs a decision: a person must keep or remove its seat."
    parts = []
    if made := judge.decision or judge.seat:
        verb = {"give": "gave it a seat", "remove": "removed its seat", "review": "reviewed its seat"}
        parts.append(f"{made.by} {verb.get(made.action, 'kept its seat')} on {made.at[:10]}: {made.why.rstrip('.')}.")
    if judge.role == "candidate" and judge.seat and judge.seat.volume not in (None, results.volume):
        parts.append(f"That seat rests on {judge.seat.volume}, not on this trial.")
    if judge.review_due:
        parts.append(f"Its review is due on {judge.review_due}.")
    answered = results.figures.get(f"intake/{judge.name}/other_model")
    if judge.seat and judge.seat.answered_as and answered and set(answered["models"]) - set(judge.seat.answered_as):
        parts.append(
            f"The seat belongs to {listed(judge.seat.answered_as)}; the version that answered here starts at step one."
        )
    return " ".join(parts)


def not_fixed_in_advance(results: Results) -> str:
    """Whose results are exploratory although the volume is sealed."""
    names = [judge.name for judge in results.real_judges if results.of(judge.name, "outcome").exploratory]
    if not (results.seals and names):
        return ""
    return f"Exploratory, since the rules were not fixed before they could be known: the results of {listed(names)}."
