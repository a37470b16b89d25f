"""The tables of the models' rates, ranks and differences."""

from stamp_dagster.core.figures import Figure
from stamp_dagster.core.results import Results
from stamp_dagster.report import numbers
from stamp_dagster.report.criteria import scale_in
from stamp_dagster.report.tables import Column, Row, Table, figure_table


def _gain(rate: Figure) -> str:
    if rate.value is None:
        return str(rate.note)
    return "nothing" if rate["adds_nothing"] else f"an interval {rate['narrower_by']:.0%} narrower"


def rates(results: Results) -> Table:
    rows = []
    for raw in results.starting_with("pass_rate/raw/"):
        ids = {way: f"pass_rate/{way}/{raw['judge']}/{raw['model']}" for way in ("raw", "corrected")}
        rows.append(Row([raw["model"], raw["judge"]], ids=ids | {"labels": f"pass_rate/labels/{raw['model']}"}))
    columns = [
        Column("Graded", "raw", lambda raw: f"{raw.n:,} of {raw['draws']:,}"),
        Column("Raw", "raw"),
        Column("Labels alone", "labels"),
        Column("Corrected", "corrected"),
        Column("The judge adds", "corrected", _gain),
    ]
    note = "The corrected rate estimates what the reference labeller would give over all of a model's draws."
    if not results.figures["labels/labelled"].value:
        columns = columns[:2]
        note = "No draw is labelled, so these are the judge's word alone."
    elif rows and not results.figures["labels/labelled"]["weighted"]:
        note += " The labels carry no chance of selection, so they are taken as a fair sample."
    title = f"Each model's {scale_in(results).rate_name}"
    return figure_table(results.figures, "pass-rates", title, ["Model", "Judge", *columns], rows, note)


def ranks(results: Results) -> Table:
    judges = [judge.name for judge in results.real_judges]
    found = sorted(
        (one for one in results.starting_with("pass_rate/rank/") if one.value),
        key=lambda one: (judges.index(one["judge"]), one.number),
    )
    rows = [
        Row([one["model"], one["judge"]], ids={"rank": f"pass_rate/rank/{one['judge']}/{one['model']}"})
        for one in found
    ]
    columns = [
        Column("Rank", "rank", lambda one: str(one.value)),
        Column("Could be", "rank", lambda one: str(one.value) if one.low == one.high else numbers.interval(one)),
        Column("Rests on", "rank", lambda one: "judge and labels" if one["corrected"] else "the judge alone"),
        Column("By the judge alone", "rank", lambda one: str(one["by_judge_alone"])),
    ]
    columns = columns if any(one["corrected"] for one in found) else columns[:-1]
    note = "With 95% confidence, more questions like these would leave every model within its range at once."
    return figure_table(results.figures, "model-ranks", "The models in order", ["Model", "Judge", *columns], rows, note)


def differences(results: Results) -> Table:
    rows = []
    for raw in results.starting_with("pass_rate/raw_difference/"):
        pair = "/".join(raw["pair"])
        ids = {name: f"pass_rate/{name}/{raw['judge']}/{pair}" for name in ("difference", "raw_difference")}
        ids["labels_difference"] = f"pass_rate/labels_difference/{pair}"
        deciding = next(one for one in ids.values() if results.figures[one].get("shown") is not None)
        rows.append(Row([*raw["pair"], raw["judge"]], ids=ids | {"deciding": deciding}))
    columns = [
        Column("A less B, corrected", "difference"),
        Column("By the judge alone", "raw_difference"),
        Column("By the labels alone", "labels_difference"),
        Column("Better", "deciding", lambda one: one["pair"][one.number < 0] if one["shown"] else "not shown"),
    ]
    note = (
        'Each 95% interval is for its pair alone, and "Better" allows for every pair. Two models are compared on the '
        "items that both answered, unless they share too few. `stamp compare --models` gives any pair."
    )
    title = "Each pair of models"
    return figure_table(results.figures, "model-differences", title, ["A", "B", "Judge", *columns], rows, note)
