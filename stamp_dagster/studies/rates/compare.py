"""Two models side by side, as ``stamp compare --models`` gives them."""

from collections.abc import Iterator
from typing import Any

from stamp_dagster.core.criterion import Criterion
from stamp_dagster.core.errors import InputError, quote, suggest
from stamp_dagster.core.figures import Figure, Figures, mark_exploratory
from stamp_dagster.core.tables import Tables
from stamp_dagster.core.words import listed
from stamp_dagster.report.numbers import with_interval
from stamp_dagster.report.tables import Table
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.rates.answerers import Answerer, Answerers, Estimator
from stamp_dagster.studies.rates.differences import DIFFERENCE_NAMES, ModelPair
from stamp_dagster.studies.rates.figures import figures as own_answers
from stamp_dagster.studies.rates.model_rates import rate_figure
from stamp_dagster.studies.volume.comparing import Compared, caveats, evidence_on, json_entry, which_is_better


def judge_of_rates(study: IntakeStudy, named: str | None) -> str:
    tier_one = study.plan.judges.tier_one if study.plan.judges else None
    if judge := named or tier_one or (study.seated[0] if len(study.seated) == 1 else None):
        return judge
    if not study.roster:
        raise InputError(f"{study.volume} has no judge. Typed probes need none, and its report scores each model.")
    how_many = f"{len(study.seated)} seated judges and no tier_one" if study.seated else "no seated judge"
    raise InputError(f"{study.volume} has {how_many}. Choose with --judge among {listed(study.roster)}.")


def compare_models(study: IntakeStudy, tables: Tables, criterion: Criterion, a: str, b: str, judge: str) -> Compared:
    if not criterion.scale.rate_name:
        raise InputError(f"The options of {criterion.id} have no order, so no model is better on it.")
    answerers = Answerers(study, evidence_on(study, tables, criterion), judge)
    if unknown := [name for name in (a, b) if name not in answerers.models]:
        remedy = " Name one in the draws' model column. Typed probes are scored apart, in the report."
        raise InputError(
            *(
                f"{quote(name)} has no prose answer in {study.volume}.{suggest(name, answerers.models) or remedy}"
                for name in unknown
            )
        )
    pair = ModelPair.of(answerers, answerers.models[a], answerers.models[b])
    gaps = {name: pair.figure(answerers, estimator) for estimator, name in DIFFERENCE_NAMES.items()}
    differences = mark_exploratory(study, gaps)
    own = own_answers(study, tables["draws"]).get(f"pass_rate/own_answers/{judge}")
    return {
        "judge": judge,
        "seated": judge in study.seated,
        "rate": answerers.scale("corrected").rate_name,
        **{name: json_entry(one) for name, one in differences.items()},
        "better": _better(differences["difference"]),
        "another_order": pair.lead("corrected") * pair.lead("raw") < 0,
        "own_answers": [name for name in (a, b) if own and name in own["models"]],
        "models": {model.name: _rates(answerers, model) for model in (pair.a, pair.b)},
        "complete": not (answerers.marks.owed or tables["answers"]["stopped"].notna().any()),
    }


def _rates(answerers: Answerers, model: Answerer) -> dict[str, Any]:
    rates: Figures = {estimator: rate_figure(answerers, model, estimator) for estimator in DIFFERENCE_NAMES}
    return {estimator: json_entry(one) for estimator, one in mark_exploratory(answerers.study, rates).items()}


def _better(difference: Figure) -> str | None:
    shown = difference.low is not None and not difference.low <= 0 <= difference["high"]
    return difference["pair"][difference.number < 0] if shown else None


def describe(compared: Compared) -> Iterator[str | Table]:
    a, b = compared["models"]
    judge = compared["judge"]
    titles: dict[Estimator, str] = {"corrected": "Corrected", "raw": f"{judge} alone", "labels": "Labels alone"}
    differences = {estimator: compared[name] for estimator, name in DIFFERENCE_NAMES.items()}
    columns = [*compared["models"].values(), differences]
    rows = [[title, *(with_interval(Figure(**one[key])) for one in columns)] for key, title in titles.items()]
    yield Table.of("compare", compared["rate"].capitalize(), ["By", a, b, f"{a} less {b}"], rows)
    yield "\n" + " ".join(_findings(compared))


def _findings(compared: Compared) -> Iterator[str]:
    judge = compared["judge"]
    difference = Figure(**compared["difference"])
    if difference.value is None:
        yield f"There is no corrected difference. {difference.note} Any leaning of {judge}'s is in its own figure."
    else:
        yield which_is_better(compared)
    if compared["another_order"]:
        yield f"{judge} alone would have given the other order."
    for name in compared["own_answers"]:
        yield f"{judge} grades its own model's answers, those of {name}."
    if not difference["paired"]:
        yield "They share too few items to be compared on those alone."
    if not compared["seated"]:
        yield f"{judge} is not seated, so the report has no such figure."
    yield from caveats(compared)
