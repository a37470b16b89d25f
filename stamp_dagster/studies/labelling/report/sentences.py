"""What the figures say of labellers, and of the labels still needed."""

from stamp_dagster.core.figures import Figure
from stamp_dagster.core.results import Results
from stamp_dagster.core.words import counted, listed
from stamp_dagster.report.criteria import scale_in
from stamp_dagster.report.numbers import out_of, score, with_interval
from stamp_dagster.scales.pass_fail import PASS_FAIL
from stamp_dagster.studies.labelling.report.tables import others

LOW_ALPHA = 0.667
"""Below this, Krippendorff would draw no conclusion."""


def forecasts(results: Results) -> list[Figure]:
    return results.starting_with("planner/")


def sentences(results: Results) -> list[str]:
    return [
        *_about_all_labellers(results),
        *(one for name in others(results) if scale_in(results) is PASS_FAIL for one in _about_labeller(results, name)),
        *map(about_forecast, forecasts(results)),
    ]


def low_alpha(results: Results) -> str:
    alphas = {part.criterion_id: part.measured("consensus/alpha") for part in results.by_criterion()}
    low = [
        score(alpha) + f" on {criterion}" * bool(criterion)
        for criterion, alpha in alphas.items()
        if alpha and alpha.number < LOW_ALPHA
    ]
    if not low:
        return ""
    return (
        f"The labellers agree too little: Krippendorff's alpha is {listed(low)}, and {LOW_ALPHA} is the usual least. "
        "No judge can be shown good on such labels."
    )


def _about_all_labellers(results: Results) -> list[str]:
    if not (alpha := results.measured("consensus/alpha")):
        return []
    return [
        f"Krippendorff's {alpha['metric']} alpha among the {alpha['labellers']:,} labellers is {with_interval(alpha)}."
    ]


def _about_labeller(results: Results, name: str) -> list[str]:
    def of(figure: str) -> Figure:
        return results.figures[f"labellers/{name}/{figure}"]

    pair = f"{name} and {results.reference}"
    gap = of("stricter_by")
    if gap.value is None:
        return [f"{pair} have no draw that both marked PASS or FAIL, so they can't be compared."]
    stricter = None if gap.low is None else name if gap.low > 0 else results.reference if gap["high"] < 0 else None
    found = [
        f"{pair} disagree on {out_of(of('disputed'))} draws, a share of {with_interval(of('disagreement'))}; their "
        f"AC1 is {with_interval(of('ac1'))}. {f'{stricter} is' if stricter else 'Neither is shown to be'} the "
        f"stricter: {name}'s FAIL share less {results.reference}'s is {with_interval(gap)}."
    ]
    findings = {judge.name: of(f"judges/{judge.name}/strictness").value for judge in results.real_judges}
    wordings = {
        "stricter": "Stricter than both",
        "more lenient": "More lenient than both",
        "not shown": "Not shown to be stricter or more lenient than both",
    }
    for finding, wording in wordings.items():
        if judges := [judge for judge, value in findings.items() if value == finding]:
            found.append(f"{wording} {pair}: {listed(judges)}.")
    return found


def about_forecast(forecast: Figure) -> str:
    judge = forecast.get("judge", "this one")
    if forecast.value is None:
        return f"There is no forecast of the labels needed for {judge}. {forecast.note}"
    goal = f"{forecast['chance']:.0%} chance to show that a judge like {judge} beats always-PASS"
    goal = f"{'an' if goal.startswith('8') else 'a'} {goal}"
    labels = forecast["value"] + forecast["n"]
    items = forecast["items"] + forecast["more_items"]
    if not forecast.n:
        return f"About {counted(labels, 'label')} on {counted(items, 'item')} would give {goal}."
    if not forecast["more_items"]:
        return f"The {counted(labels, 'label')} on {counted(items, 'item')} so far are enough for {goal}."
    text = (
        f"About {counted(forecast['value'], 'more label')} on {counted(forecast['more_items'], 'more item')} "
        f"({labels:,} on {items:,} in all) would give {goal}. That takes its scores so far as the truth, and they "
        f"rest on {counted(forecast['fails'], 'FAIL')} on {counted(forecast['fail_items'], 'item')}."
    )
    if items > forecast["volume_items"]:
        text += f" The volume has {counted(forecast['volume_items'], 'item')}, so it needs new ones."
    return text
