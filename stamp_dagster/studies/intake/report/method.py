"""How a volume's figures were made, and what they can't show."""

from stamp_dagster.core.results import Results
from stamp_dagster.core.words import ALWAYS_PASS, counted
from stamp_dagster.report.blocks import Point, Points
from stamp_dagster.studies.intake.report.sentences import what_passes


def method(results: Results) -> Points:
    accuracy = results.of(ALWAYS_PASS, "balanced_accuracy")
    deciding = results.of(ALWAYS_PASS, "beats_always_pass").get("interval")
    drawn = f", {accuracy['resamples']:,} times with seed {accuracy['seed']}" if accuracy.get("resamples") else ""
    return Points(
        [
            Point(
                "Words.",
                "An item is a question with the criterion that an answer must meet, and a draw is one answer to it. A "
                "label is a person's PASS or FAIL on a draw, and a verdict is a judge's. A seated judge is already in "
                "use, and the tier-one judge stands behind published pass rates. A candidate is on trial.",
            ),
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
            Point("The tests.", f"{what_passes(results)}{_the_bar(results)} Values are compared before rounding."),
            Point(
                "Unusable verdicts",
                "are errors, refusals, cut-off or unreadable replies. They are counted and left out, never read as "
                "PASS or FAIL. Too many of them, or too few labels, leave a judge undecided.",
            ),
            Point(
                "Exploratory figures (†)",
                "were not fixed in a sealed plan before they could be known. They can suggest a finding, and can seat "
                "nobody.",
            ),
        ]
    )


def _the_bar(results: Results) -> str:
    if not results.of(ALWAYS_PASS, "agreement").get("applies", True):
        return ""
    if not any(judge.role == "seated" for judge in results.judges):
        return " The bar for agreement is the plan's floor for AC1."
    return " The bar for agreement is a fixed AC1 for a seated judge, and the weakest seated judge's for a candidate."


def limits(results: Results) -> Points:
    labelled = results.figures["labels/labelled"]
    fails = results.figures["labels/fails"]
    said = ["The results hold for these items, criteria, prompts and model versions. Others may score differently."]
    if labelled.value:
        said += [
            f"The scores take {results.reference}'s labels as right. Where a label is wrong, a judge loses by being "
            "right.",
            f"Every share of FAILs caught rests on at most {counted(fails['value'], 'FAIL')} on "
            f"{counted(fails['items'], 'item')}. With few FAILs the bootstrap's interval is too narrow, and the "
            "small-sample interval is the safer guide.",
            "A judge that is not shown to beat always-PASS may still be better than it: more labels could show that.",
            "Each interval stands alone. None is widened for the number of judges, or compares one with another.",
        ]
    if labelled.value and not labelled["weighted"] and labelled["value"] < labelled["n"]:
        said.append(
            "Only some draws are labelled, with no chance of selection given. If they were picked because a judge "
            "failed them, the scores are biased."
        )
    return Points.plain(said)
