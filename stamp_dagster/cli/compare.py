"""``stamp compare``: two judges, or two answering models. It makes no call, and never imports Dagster."""

import json
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from stamp_dagster.cli.options import VolumeName
from stamp_dagster.core.errors import InputError, quote, suggest
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.terminal import say


def compare(
    volume: VolumeName,
    a: Annotated[str, typer.Argument(metavar="A", help="A judge of the volume or, with --models, a model.")],
    b: Annotated[str, typer.Argument(metavar="B", help="Another. The difference is A less B.")],
    models: Annotated[bool, typer.Option("--models", help="Compare two models' answers.")] = False,
    judge: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who grades the models. Default: the tier-one or seated judge.")
    ] = None,
    criterion: Annotated[str | None, typer.Option(metavar="ID", help="One criterion. Default: each.")] = None,
    full: Annotated[bool, typer.Option("--full", help="List every draw that only one judge got right.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print all of it as JSON.")] = False,
) -> None:
    """Say which of two judges, or of two models, is better.

    Judges are compared on the draws that both graded, and models by a judge that the labels correct. It reads the last
    run, and makes no call.
    """
    from stamp_dagster.report.terminal import print_blocks
    from stamp_dagster.studies.ranking import compare as of_judges
    from stamp_dagster.studies.rates import compare as of_models
    from stamp_dagster.studies.volume.report import about_split

    if a == b:
        raise InputError(f"{a} is named twice. Name two {'models' if models else 'judges'}.")
    if (judge and not models) or (full and models):
        raise InputError("--judge goes with --models, and --full without it. Leave one out.")
    judges = ([judge] if judge else []) if models else [a, b]
    study, tables = _last_run(Workspace.current(), volume, judges)
    criteria = study.criteria if criterion is None else [study.criterion_named(criterion)]
    if models:
        criteria = [one for one in criteria if one.scale.rate_name] or criteria
        by = of_models.judge_of_rates(study, judge)
        compared = {one: of_models.compare_models(study, tables, one, a, b, by) for one in criteria}
    else:
        compared = {one: of_judges.compare_judges(study, tables, one, a, b) for one in criteria}
    if as_json:
        said = {"format": 1, "volume": volume, "a": a, "b": b, "split": study.split and study.split.side}
        if len(criteria) > 1:
            said["criteria"] = {one.id: own for one, own in compared.items()}
        else:
            said |= compared[criteria[0]]
        return print(json.dumps(said, indent=2, allow_nan=False))
    if study.split:
        say(about_split(study.split))
    for one, own in compared.items():
        blocks = of_models.describe(own) if models else of_judges.describe(own, one, full=full)
        print_blocks([f"\nCriterion: {one.id}", *blocks] if one.id else list(blocks))


def _last_run(workspace: Workspace, volume: str, judges: Sequence[str]) -> tuple[Any, dict[str, Any]]:
    """The study and its public tables, provided that they were made from the present files."""
    from stamp_dagster.pipeline import read_volume
    from stamp_dagster.publishing.redaction import public_tables
    from stamp_dagster.studies.intake.evidence import Evidence
    from stamp_dagster.warehouse.changes import changed_sources, in_words
    from stamp_dagster.warehouse.stored import read_stored

    read = read_volume(workspace, volume)
    roster = read.study.roster

    def not_a_judge(name: str) -> str:
        if name in read.study.models or (read.draws["model"] == name).any():
            remedy = " To compare models, add --models."
        else:
            remedy = f"{suggest(name, roster)} List it under [judges] in the plan, and run `stamp run {volume}`."
        return f"{quote(name)} is not a judge in {volume}.{remedy}"

    if unknown := [judge for judge in judges if judge not in roster]:
        raise InputError(*map(not_a_judge, unknown))
    study, tables = read_stored(workspace, volume, [*Evidence.TABLES, "answers"])
    if changes := changed_sources(workspace, volume, study.sources):
        raise InputError(f"{volume} is stale: {in_words(changes)}. Run `stamp run {volume}` first.")
    return study, public_tables(study, tables)
