"""What the figures mean, in plain words."""

from stamp_dagster.core.figures import Figure
from stamp_dagster.core.results import Entrant, Results
from stamp_dagster.core.scale import Scale
from stamp_dagster.core.seals import earlier_uses_of
from stamp_dagster.core.words import NOT_ASKED, counted, listed
from stamp_dagster.report.criteria import scale_in
from stamp_dagster.report.numbers import decimal, out_of, score, told_apart, with_interval
from stamp_dagster.scales.pass_fail import PASS_FAIL
from stamp_dagster.studies.intake.bars import AT_LEAST
from stamp_dagster.studies.intake.report.standing import Standing, standing_of
from stamp_dagster.studies.intake.report.tables import bars_of
from stamp_dagster.studies.intake.reuse import about_uses
from stamp_dagster.studies.intake.step_four import beats_test

MOST_NAMED = 6
STEADY = 0.75
"""A judge that passes, and keeps its verdict in both orders less often than this, gets a warning."""


def has_labels(results: Results) -> bool:
    return bool(results.figures["labels/labelled"].value)


def scope(results: Results) -> str:
    labelled, unsure = (results.figures[f"labels/{name}"] for name in ("labelled", "unsure"))
    if not labelled.value:
        wording = scale_in(results).wording
        return f"None of the {counted(labelled['n'], 'draw')} is labelled {wording}, so no judge can be scored."
    text = (
        f"{counted(labelled['value'], 'draw')} on {counted(labelled['items'], 'item')}, labelled by {results.reference}"
    )
    fails = results.figures.get("labels/fails")
    text += f": {counted(fails['value'], 'FAIL')} on {counted(fails['items'], 'item')}." if fails else "."
    nouns = {"labels/unsure": "UNSURE label", "labels/ties": "tied pair", "consensus/split": "split draw"}
    counts = {noun: results.figures[name]["value"] for name, noun in nouns.items() if name in results.figures}
    if left_out := [counted(n, noun) for noun, n in counts.items() if n]:
        text += f" Left out: {listed(left_out)}."
    if unlabelled := labelled["n"] - unsure["n"]:
        text += f" Not labelled: {counted(unlabelled, 'draw')}."
    if fails and scale_in(results) is not PASS_FAIL:
        text += " Against PASS and FAIL, concordance is the area under the ROC curve."
    if labelled["weighted"]:
        text += " Scores are weighted by each draw's chance of selection; counts are raw."
    return text


def what_passes(results: Results) -> str:
    """The tests that this volume ran, and the one that it did not."""
    scale = scale_in(results)
    agreement = results.of(scale.do_nothing.name, "agreement")
    ran = agreement.get("applies", True)
    needs = [f"is shown to do better than {scale.do_nothing.title}"]
    needs += ["as a candidate, does as well as the weakest seated judge"] * ran
    if scale is PASS_FAIL:
        needs = [
            "catches at least half of the answers that the person failed",
            "is shown to do better than passing everything",
            *["reaches the bar for agreement with the person"] * ran,
        ]
    needs += [f"meets the plan's own bar on {listed(bars)}"] if (bars := bars_of(results)) else []
    text = f"A judge passes if it {listed(needs)}."
    return text if ran else f"{text} The agreement test was not run. {agreement.note}"


def some(names: list[str], noun: str = "judge", plural: str = "") -> str:
    return listed(names) if len(names) <= MOST_NAMED else counted(len(names), noun, plural)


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
            parts.append(f"{some(names)} {one if len(names) == 1 else many}.")
    if not parts:
        return "This volume has no judge."
    return " ".join([*["Nothing is decided yet. On dev items:"] * results.on_dev, *parts])


def warning(results: Results) -> str:
    warned = [judge.name for judge in results.judges if results.of(judge.name, "outcome").get("warning")]
    return (
        f"Though passing, {some(warned)} would not agree with the labels often enough to keep a seat." if warned else ""
    )


def limits_of_pass(outcome: Figure) -> list[str]:
    """What goes beside a pass, wherever it is announced."""
    return list(filter(None, [outcome.note, outcome.get("warning") and f"Warning: {outcome['warning']}"]))


def about_judges(results: Results) -> list[str]:
    baseline, *judges = (about_judge(results, judge) for judge in results.judges)
    return [baseline, *filter(None, [length(results)]), *judges]


def about_judge(results: Results, judge: Entrant) -> str:
    if judge.role == "baseline":
        return _about_do_nothing(results, judge.name)
    seat = "" if results.criterion_id else about_seat(results, judge)
    return " ".join(filter(None, [_outcome(results, judge), *_caveats(results, judge.name), seat]))


def _about_do_nothing(results: Results, name: str) -> str:
    scale = scale_in(results)
    found = results.of(name, "plain_agreement" if scale is PASS_FAIL else scale.deciding.name)
    if found.value is None:
        why = "It can't be scored without labels." if not has_labels(results) else found.note
        return f"{name} reads nothing and {scale.do_nothing.does}. {why}"
    if scale is not PASS_FAIL:
        return f"{name} reads nothing and {scale.do_nothing.does}, which scores {score(found)}. A judge has to beat it."
    return (
        f"{name} reads nothing and catches nothing, yet it agrees with the person on {found.value:.0%} of draws. "
        "A judge has to beat it."
    )


def length(results: Results) -> str:
    if not (found := results.measured("baselines/length")):
        return ""
    return f"Length alone, preferring {found['prefers']} answers, scores {with_interval(found)}."


def length_beats_all(results: Results) -> str:
    leads = [results.measured(f"intake/{judge.name}/over_length") for judge in results.real_judges]
    measured = [lead.number for lead in leads if lead]
    return "Length alone scores above every judge." if measured and max(measured) < 0 else ""


def swayed_by_order(results: Results) -> str:
    """Accuracy is averaged over both orders, so a judge can pass and still be of little use on one pair."""
    passing = (judge.name for judge in results.real_judges if results.of(judge.name, "outcome").value == "passed")
    shares = {name: results.of(name, "consistent").value for name in passing if scale_in(results).compares}
    swayed = [
        f"{name} ({1 - share:.0%})" for name, share in shares.items() if isinstance(share, float) and share < STEADY
    ]
    if not swayed:
        return ""
    return (
        f"Swapping the answers changes many verdicts of {some(swayed)}. A bar on consistent, in at_least, makes that "
        "a test."
    )


def _outcome(results: Results, judge: Entrant) -> str:
    name = judge.name
    scale = scale_in(results)
    outcome = results.of(name, "outcome")
    if outcome.value == "undecided":
        return f"{name} is undecided. {outcome.note}"
    if outcome.value == "failed" and "missed" not in outcome.entry():
        return f"{name} fails at step {outcome['step']}. {outcome.note}"
    counts = _what_it_did(results, name)
    if outcome.value == "passed":
        beats = results.of(name, beats_test(scale))
        low, bar = told_apart(beats["measured"], beats["bar"])
        passes = f"{name} passes: its interval starts at {low}, above {_bar_of(scale, bar)}."
        # On the other scales the opening says which tests ran, and no floor stands behind one that did not.
        return " ".join([passes, counts, *(limits_of_pass(outcome) if scale is PASS_FAIL else ())])
    reasons = listed([_why_missed(results, name, test) for test in outcome["missed"]])
    return f"{name} fails: {reasons}. {counts}"


def _bar_of(scale: Scale, bar: str) -> str:
    return "always-PASS's 0.500" if scale is PASS_FAIL else f"the {bar} of {scale.do_nothing.title}"


def _what_it_did(results: Results, judge: str) -> str:
    scale = scale_in(results)
    if scale is PASS_FAIL:
        caught, false_fails = (out_of(results.of(judge, name)) for name in ("caught", "false_fails"))
        return f"It caught {caught} FAILs and wrongly failed {false_fails} PASSes."
    own = results.of(judge, scale.deciding.name)
    return f"Its {scale.deciding.title.lower()} is {score(own)}, on {counted(own['n'], 'draw')}."


def _why_missed(results: Results, judge: str, test: str) -> str:
    scale = scale_in(results)
    figure = results.of(judge, test)
    value, bar = told_apart(figure["measured"], figure["bar"])
    if test == "caught_half":
        weighted = f" (a weighted share of {value})" if results.figures["labels/labelled"]["weighted"] else ""
        return f"it caught under half of the FAILs{weighted}"
    if test == beats_test(scale):
        bar = "0.500" if scale is PASS_FAIL else bar
        return f"it is not shown to beat {scale.do_nothing.title} (its interval starts at {value}, not above {bar})"
    if test.startswith(AT_LEAST):
        return f"its {test.removeprefix(AT_LEAST)} of {value} is below the plan's own bar of {bar}"
    whose = f"seated {figure['weakest']}'s" if figure.get("weakest") else "the floor of"
    return f"its {'AC1' if scale is PASS_FAIL else scale.deciding.title.lower()} of {value} is below {whose} {bar}"


def _caveats(results: Results, judge: str) -> list[str]:
    scale = scale_in(results)
    deciding = scale.deciding.name
    own = results.intake(judge)
    caveats = []
    beats = own[beats_test(scale)]
    if beats.get("seed_sensitive"):
        lows = [decimal(low, 4) for low in own[deciding]["other_lows"]]
        caveats.append(f"That decision differs between seeds: under others the interval starts at {listed(lows)}.")
    if wavering := [bar for bar in bars_of(results) if own[AT_LEAST + bar].get("seed_sensitive")]:
        caveats.append(f"Whether it meets the bar on {listed(wavering)} differs between seeds.")
    if beats.value and (small := own.get(f"{deciding}_small_sample")) and small.low is not None and small.low <= 0.5:
        caveats.append(f"The small-sample interval starts at {decimal(small.low)}, so the evidence is thin.")
    if (lead := own.get("over_length")) and lead.low is not None and lead.low <= 0:
        found = "It does worse than" if lead["high"] < 0 else "It is not shown to beat"
        caveats.append(f"{found} length alone: its lead is {with_interval(lead)}.")
    if scale.compares and own[deciding].value is not None:
        caveats.append(_about_order(own["consistent"], own["first_position"]))
    if (unusable := own["unusable"]).value and NOT_ASKED not in unusable["by_cause"]:
        causes = listed([f"{n:,} {cause}" for cause, n in unusable["by_cause"].items()])
        lost = "Unusable in one order or both" if scale.compares else "Unusable, and left out"
        caveats.append(f"{lost}: {out_of(unusable)} {'pairs' if scale.compares else 'verdicts'} ({causes}).")
        worst, best = (own[f"{deciding}_{case}_case"] for case in ("worst", "best"))
        if worst.value is not None:
            caveats.append(f"With them it would score from {score(worst)} to {score(best)}.")
    if (other := own.get("other_model")) and other.value:
        caveats.append(
            f"Another model than its file names gave {out_of(other)} replies: {listed(list(other['models']))}."
        )
    if (cut := own["cut"]).value and own["outcome"]["step"] > 2:
        caveats.append(f"It saw only part of {out_of(cut)} draws.")
    return caveats


def _about_order(consistent: Figure, first: Figure) -> str:
    if consistent.value is None:
        return "No pair was graded in both orders, so whether the order sways it is not measured."
    said = f"It changes its verdict on {1 - consistent.number:.0%} of pairs when their order is swapped"
    if first.low is not None and not first.low <= 0.5 <= first["high"]:
        return f"{said}, and picks the answer shown first {first.number:.0%} of the time."
    return f"{said}."


def about_seat(results: Results, judge: Entrant) -> str:
    if standing_of(results, judge) is Standing.IN_QUESTION:
        return "It is seated and misses a test, so it needs a decision: a person must keep or remove its seat."
    parts = []
    if made := judge.removal or judge.decision or judge.seat:
        verb = {"give": "gave it a seat", "remove": "removed its seat", "review": "reviewed its seat"}
        parts.append(f"{made.by} {verb.get(made.action, 'kept its seat')} on {made.at[:10]}: {made.why.rstrip('.')}.")
    if judge.role == "candidate" and judge.seat and judge.seat.volume not in (None, results.volume):
        parts.append(f"That seat rests on {judge.seat.volume}, not on this trial.")
    if judge.seat and judge.seat.criteria:
        parts.append(f"The seat covers {listed(judge.seat.criteria)}.")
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
    said = f"Exploratory, since the rules were not fixed before they could be known: the results of {listed(names)}."
    return " ".join(
        [said, *(about_uses(name, uses) for name in names if (uses := earlier_uses_of(results.seals, name)))]
    )
