"""``stamp label plan``: how many labels it takes, from a volume's labels so far or from guesses."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stamp_dagster.cli.options import volume_name
from stamp_dagster.core.errors import InputError, quote, suggest
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.terminal import say

if TYPE_CHECKING:
    from stamp_dagster.core.figures import Figure

_BAR = 40


def plan(
    volume: Annotated[str | None, typer.Argument(help="Plan from its labels so far. Leave it out to guess.")] = None,
    judge: Annotated[
        str | None, typer.Option(metavar="NAME", help="A judge. Default: the tier-one or only one.")
    ] = None,
    criterion: Annotated[str | None, typer.Option(metavar="ID", help="Which, if several are PASS or FAIL.")] = None,
    fail_rate: Annotated[float | None, typer.Option(help="Guess: the share of draws that a person fails.")] = None,
    caught: Annotated[float | None, typer.Option(help="Guess: the share of FAILs that the judge catches.")] = None,
    left_alone: Annotated[float | None, typer.Option(help="Guess: the share of PASSes that it passes.")] = None,
    draws_per_item: Annotated[float, typer.Option(help="Guess: labelled draws of each item.")] = 1,
    fail_correlation: Annotated[float, typer.Option(help="Guess: how alike one item's labels are.")] = 0.5,
    judge_correlation: Annotated[float, typer.Option(help="Guess: how alike the judge's errors on it are.")] = 0.4,
    chance: Annotated[float, typer.Option(help="The chance wanted.")] = 0.8,
    plot: Annotated[Path | None, typer.Option(metavar="FILE.svg", help="Save the curve.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figure as JSON.")] = False,
) -> None:
    """Say how many labels would show that a judge beats always-PASS. It simulates the test."""
    _require("--chance", chance, 0.5, 0.99)
    if plot and plot.suffix.lower() != ".svg":
        raise InputError(f"{plot}: the plot is an SVG. Give the file that ending.")
    if volume is not None and (fail_rate, caught, left_alone) == (None, None, None):
        forecast = _from_labels(volume_name(volume), judge, criterion, chance)
    elif volume is None and fail_rate is not None and caught is not None and left_alone is not None:
        from stamp_dagster.stats.power import Population
        from stamp_dagster.studies.intake.plan import IntakePlan
        from stamp_dagster.studies.labelling.planner import more_labels

        population = Population.guessed(
            fail_rate=_require("--fail-rate", fail_rate, 0.001, 0.999),
            caught=_require("--caught", caught, 0, 1),
            left_alone=_require("--left-alone", left_alone, 0, 1),
            draws_per_item=_require("--draws-per-item", draws_per_item, 1, 30),
            fail_correlation=_require("--fail-correlation", fail_correlation, 0, 0.99),
            judge_correlation=_require("--judge-correlation", judge_correlation, 0, 0.99),
        )
        forecast = more_labels(population, IntakePlan(), chance)
    else:
        raise InputError("Give either a volume, or all three guesses: --fail-rate, --caught and --left-alone.")
    if plot and forecast.value is not None:
        _save(forecast, plot)
    if as_json:
        print(json.dumps(forecast.entry(), indent=2))
    else:
        _show(forecast)


def _require(option: str, value: float, least: float, most: float) -> float:
    if not least <= value <= most:
        raise InputError(f"{option} is {value:g}. Give a number from {least:g} to {most:g}.")
    return value


def _from_labels(name: str, judge: str | None, criterion: str | None, chance: float) -> "Figure":
    from stamp_dagster.formats.lengths import as_stored
    from stamp_dagster.pipeline import read_volume
    from stamp_dagster.scales.pass_fail import PASS_FAIL
    from stamp_dagster.studies.intake.evidence import Evidence
    from stamp_dagster.studies.labelling.planner import plan_for_judge
    from stamp_dagster.studies.labelling.verdicts import latest_gradings
    from stamp_dagster.warehouse.stored import last_stored

    workspace = Workspace.current()
    volume = read_volume(workspace, name).in_use()
    study = volume.study
    judges = volume.study.plan.judges
    judge = judge or (judges and judges.tier_one) or (study.roster[0] if len(study.roster) == 1 else "")
    if not study.roster:
        raise InputError(f"{name} has no judge. Add one, or plan from guesses with --fail-rate.")
    if judge not in study.roster:
        what = f"{name} has no judge {quote(judge)}.{suggest(judge, study.roster)}" if judge else "Which judge?"
        raise InputError(f"{what} Give --judge one of {', '.join(study.roster)}.")
    planned = {one.id: one for one in study.criteria if one.scale is PASS_FAIL}
    if not planned:
        raise InputError(f"Labels are planned only for PASS and FAIL, and {name} has no criterion on that scale.")
    if len(chosen := [one for key, one in planned.items() if criterion in (None, key)]) != 1:
        raise InputError(f"Give --criterion one of {', '.join(planned)}." if any(planned) else "Leave out --criterion.")
    evidence = Evidence(as_stored(volume).draws, volume.labels, latest_gradings(workspace, volume, last_stored))
    return plan_for_judge(study, evidence.on(chosen[0]), judge, chance)


def _save(forecast: "Figure", path: Path) -> None:
    from stamp_dagster.core.disk import saving
    from stamp_dagster.studies.labelling.report.plots import curve_plot

    with saving(path) as draft:
        draft.write_bytes(curve_plot(forecast).encode())


def _show(forecast: "Figure") -> None:
    from stamp_dagster.studies.labelling.report.sentences import about_forecast

    say(about_forecast(forecast))
    if curve := forecast.get("curve"):
        say(f"\n{'Labels':>8}{'Items':>8}{'Chance':>8}")
        for point in curve:
            bar = "#" * round(point.chance * _BAR)
            say(f"{point.labels:>8,}{point.items:>8,}{point.chance:>8.0%}  {bar}")
