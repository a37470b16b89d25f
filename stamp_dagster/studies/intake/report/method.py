"""How a volume's figures were made, and what they can't show."""

from stamp_dagster.core.results import Results
from stamp_dagster.core.words import ALWAYS_PASS, counted
from stamp_dagster.report.blocks import Point, Points
from stamp_dagster.report.criteria import said_on_each, scale_in
from stamp_dagster.scales.pass_fail import PASS_FAIL
from stamp_dagster.scales.ratings import RatingScale
from stamp_dagster.studies.intake.report.sentences import has_labels, length, what_passes

_LENGTH = Point(
    "Length alone",
    "prefers longer answers or shorter ones, whichever scores better on these labels, which flatters it a little. A "
    "judge that does no better may only be counting characters.",
)


def method(results: Results) -> Points:
    parts = results.by_criterion()
    by_scale = {scale_in(part).name: part for part in parts}
    scores = [point for name in by_scale for point in _about_scores(by_scale[name])]
    value = "PASS or FAIL" if by_scale.keys() == {PASS_FAIL.name} else "a grade"
    return Points(
        [
            *scores,
            *[_LENGTH] * any(map(length, parts)),
            Point("The tests.", f"{said_on_each(results, _tests)} Values are compared before rounding."),
            Point(
                "Unusable verdicts",
                "are errors, refusals, cut-off or unreadable replies. They are counted and left out, never read as "
                f"{value}. Too many of them, or too few labels, leave a judge undecided.",
            ),
            Point(
                "Exploratory figures (†)",
                "were not fixed in a sealed plan before they could be known. They can suggest a finding, and can seat "
                "nobody.",
            ),
        ]
    )


def _about_scores(results: Results) -> list[Point]:
    scale = scale_in(results)
    if isinstance(scale, RatingScale):
        known = f"{scale.do_nothing.title.capitalize()} earns a score that is known, which a judge has to beat."
        return [Point(f"{scale.deciding.title}.", f"{scale.deciding.meaning} {known} {scale.deciding.interval_is}")]
    accuracy = results.of(ALWAYS_PASS, "balanced_accuracy")
    deciding = results.of(ALWAYS_PASS, "beats_always_pass").get("interval")
    drawn = f", {accuracy['resamples']:,} times with seed {accuracy['seed']}" if accuracy.get("resamples") else ""
    return [
        Point(
            "Balanced accuracy",
            "is the mean of two shares: the person's FAILs that a judge caught, and the person's PASSes that it "
            "left alone. Passing everything scores exactly 0.500, however rare failures are.",
        ),
        Point("AC1 and kappa", "are agreement less what chance would give, as Gwet and Cohen define it."),
        Point(
            "Intervals.",
            f"Answers to one question are not independent, so the 95% bootstrap resamples whole items{drawn}. The "
            "small-sample interval joins a Wilson interval for each pile, at its effective size."
            + (f" The {deciding} interval decides here." if deciding else ""),
        ),
    ]


def _tests(results: Results) -> str:
    return what_passes(results) + _the_bar(results)


def _the_bar(results: Results) -> str:
    if scale_in(results) is not PASS_FAIL or not results.of(ALWAYS_PASS, "agreement").get("applies", True):
        return ""
    if not any(judge.role == "seated" for judge in results.judges):
        return " The bar for agreement is the plan's floor for AC1."
    return " The bar for agreement is a fixed AC1 for a seated judge, and the weakest seated judge's for a candidate."


def limits(results: Results) -> Points:
    said = ["The results hold for these items, criteria, prompts and model versions. Others may score differently."]
    if any(map(has_labels, results.by_criterion())):
        said += [
            f"The scores take {results.reference}'s labels as right. Where a label is wrong, a judge loses by being "
            "right.",
            said_on_each(results, _few_fails),
            said_on_each(results, _not_shown),
            "Each interval stands alone, and none is widened for the number of judges. Two that overlap may differ.",
            said_on_each(results, _no_chances),
        ]
    return Points.plain(filter(None, said))


def _few_fails(results: Results) -> str:
    if scale_in(results) is not PASS_FAIL or not has_labels(results):
        return ""
    fails = results.figures["labels/fails"]
    return (
        f"Every share of FAILs caught rests on at most {counted(fails['value'], 'FAIL')} on "
        f"{counted(fails['items'], 'item')}. With few FAILs the bootstrap's interval is too narrow, and the "
        "small-sample interval is the safer guide."
    )


def _not_shown(results: Results) -> str:
    baseline = scale_in(results).do_nothing.title
    return f"A judge that is not shown to beat {baseline} may still be better than it: more labels could show that."


def _no_chances(results: Results) -> str:
    labelled = results.figures["labels/labelled"]
    if not labelled.value or labelled["weighted"] or results.figures["labels/unsure"].n == labelled.n:
        return ""
    return (
        "Only some draws are labelled, with no chance of selection given. If they were picked because a judge "
        "failed them, the scores are biased."
    )
