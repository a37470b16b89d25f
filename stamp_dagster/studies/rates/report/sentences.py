"""What the figures say of the models' order, and of their rates."""

from stamp_dagster.core.figures import Figure
from stamp_dagster.core.results import Results
from stamp_dagster.core.words import counted, listed
from stamp_dagster.report.criteria import scale_in

MOST_NAMED = 6


def ranks(results: Results) -> list[Figure]:
    """Under the tier-one judge or else the first seated one, from the best. Models with no rank are left out."""
    found = [one for one in results.starting_with("pass_rate/rank/") if one.value]
    order = [judge.name for judge in sorted(results.real_judges, key=lambda judge: not judge.tier_one)]
    judge = min((one["judge"] for one in found), key=order.index, default=None)
    return sorted((one for one in found if one["judge"] == judge), key=lambda one: one.number)


def _some(models: list[str]) -> str:
    return listed(models) if len(models) < MOST_NAMED else counted(len(models), "model")


def about_order(results: Results) -> list[str]:
    if not (order := ranks(results)):
        unseated = results.collected and results.real_judges and all(j.role != "seated" for j in results.real_judges)
        return ["No judge is seated, so no model is ranked: a candidate's verdicts count in no rate."] * bool(unseated)
    first = order[0]
    judge = first["judge"]
    by = f"By {judge}, corrected with the labels" if first["corrected"] else f"By {judge} alone"
    best = [one["model"] for one in order if one.value == first.value]
    could_be = [one["model"] for one in order if one.low == 1 and one["model"] not in best]
    said = [f"{by}, {_some(best)} {'tie for' if best[1:] else 'comes'} first of {len(order)} models."]
    if could_be:
        said.append(f"That may be luck: {_some(could_be)} could be first.")
    elif not best[1:]:
        said.append("That is more than luck would explain.")
    if not first["corrected"]:
        said.append("Too few models have labels to correct that, so any leaning of the judge's is in it.")
    elif any(one.value != one["by_judge_alone"] for one in order):
        alone = sorted(order, key=lambda one: one["by_judge_alone"])
        moved = [f"{one['model']} at {one['by_judge_alone']}" for one in alone if one.value != one["by_judge_alone"]]
        said.append(f"{judge} alone would have given another order, with {listed(moved[:MOST_NAMED])}.")
    if left_out := [one["model"] for one in results.starting_with(f"pass_rate/rank/{judge}/") if not one.value]:
        said.append(f"Not ranked, for want of labels or verdicts: {_some(left_out)}.")
    return [" ".join(said)]


def about_rates(results: Results) -> list[str]:
    idle: dict[str, list[str]] = {}
    for rate in results.starting_with("pass_rate/corrected/"):
        if rate.get("adds_nothing"):
            idle.setdefault(rate["judge"], []).append(rate["model"])
    too_many = filter(None, map(results.figures.get, ("pass_rate/models", "pass_rate/ranks")))
    return [
        *(str(one.note) for one in too_many),
        *(
            f"{judge} adds nothing to the labels alone for the {scale_in(results).rate_name} of {_some(models)}."
            for judge, models in idle.items()
        ),
    ]


def own_answers(results: Results) -> list[str]:
    return [
        f"{one['judge']} grades its own model's answers, those of {_some(one['models'])}, and may favour them."
        for one in results.starting_with("pass_rate/own_answers/")
    ]
