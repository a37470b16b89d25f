"""Two models side by side, as ``stamp compare --models`` gives them."""

from collections.abc import Iterator
from typing import Any

from stamp_dagster.core.criterion import Criterion
from stamp_dagster.core.errors import InputError, quote, suggest
from stamp_dagster.core.figures import Figure, mark_exploratory
from stamp_dagster.core.tables import Tables
from stamp_dagster.core.words import listed
from stamp_dagster.report.numbers import with_interval
from stamp_dagster.report.study_report import MAY_CHANGE
from stamp_dagster.report.tables import Table
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.rates.answerers import Answerers, Way
from stamp_dagster.studies.rates.differences import NAMES, Contest
from stamp_dagster.studies.rates.figures import figures as own_answers
from stamp_dagster.studies.rates.model_rates import rate_figure

Compared = dict[str, Any]
"""One criterion's part of what ``--json`` prints."""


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
    evidence = Evidence.of(study, *(tables[name] for name in Evidence.TABLES)).on(criterion)
    answerers = Answerers(study, evidence, judge)
    if unknown := [name for name in (a, b) if name not in answerers.models]:
        remedy = " Name one in the draws' model column. Typed probes are scored apart, in the report."
        said = "{} has no prose answer in {}.{}"
        raise InputError(
            *(said.format(quote(one), study.volume, suggest(one, answerers.models) or remedy) for one in unknown)
        )
    contest = Contest.of(answerers, answerers.models[a], answerers.models[b])
    gaps = mark_exploratory(study, {name: contest.figure(answerers, way) for way, name in NAMES.items()})
    own = own_answers(study, tables["draws"]).get(f"pass_rate/own_answers/{judge}")
    return {
        "judge": judge,
        "seated": judge in study.seated,
        "rate": answerers.scale("corrected").rate_name,
        **{name: _entry(one) for name, one in gaps.items()},
        "better": _better(gaps["difference"]),
        "another_order": contest.lead("corrected") * contest.lead("raw") < 0,
        "own_answers": [name for name in (a, b) if own and name in own["models"]],
        "models": {
            one.name: {
                way: _entry(figure)
                for way, figure in mark_exploratory(
                    study, {way: rate_figure(answerers, one, way) for way in NAMES}
                ).items()
            }
            for one in (contest.a, contest.b)
        },
        "complete": not (answerers.marks.owed or tables["answers"]["stopped"].notna().any()),
    }


def _entry(figure: Figure) -> dict[str, Any]:
    return dict.fromkeys(["value", "low", "high", "n"]) | figure.entry()


def _better(difference: Figure) -> str | None:
    shown = difference.low is not None and not difference.low <= 0 <= difference["high"]
    return difference["pair"][difference.number < 0] if shown else None


def describe(compared: Compared) -> Iterator[str | Table]:
    a, b = compared["models"]
    judge = compared["judge"]
    titles: dict[Way, str] = {"corrected": "Corrected", "raw": f"{judge} alone", "labels": "Labels alone"}
    columns = [*compared["models"].values(), {way: compared[name] for way, name in NAMES.items()}]
    rows = [[title, *(with_interval(Figure(**one[way])) for one in columns)] for way, title in titles.items()]
    yield Table.of("compare", compared["rate"].capitalize(), ["By", a, b, f"{a} less {b}"], rows)
    difference = Figure(**compared["difference"])
    if difference.value is None:
        said = [f"There is no corrected difference. {difference.note} Any leaning of {judge}'s is in its own figure."]
    else:
        said = [f"{compared['better']} is better." if compared["better"] else "Neither is shown to be better."]
    said += [f"{judge} alone would have given the other order."] * compared["another_order"]
    said += [f"{judge} grades its own model's answers, those of {name}." for name in compared["own_answers"]]
    said += ["They share too few items to be compared on those alone."] * (not difference["paired"])
    said += [f"{judge} is not seated, so the report has no such figure."] * (not compared["seated"])
    said += ["This is exploratory."] * difference.exploratory + [MAY_CHANGE] * (not compared["complete"])
    yield "\n" + " ".join(said)
