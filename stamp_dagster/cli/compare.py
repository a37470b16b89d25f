"""``stamp compare``: two judges on the same draws. It calls no judge, and never imports Dagster."""

import json
from typing import Annotated, Any

import typer

from stamp_dagster.cli.options import VolumeName
from stamp_dagster.core.errors import InputError, quote, suggest
from stamp_dagster.core.settings import Workspace


def compare(
    volume: VolumeName,
    a: Annotated[str, typer.Argument(metavar="A", help="A judge of the volume.")],
    b: Annotated[str, typer.Argument(metavar="B", help="Another. The difference is A less B.")],
    criterion: Annotated[str | None, typer.Option(metavar="ID", help="Default: each of them.")] = None,
    full: Annotated[bool, typer.Option("--full", help="List every draw that only one got right, whole.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print all of it as JSON.")] = False,
) -> None:
    """Compare two judges on the draws that both graded: a paired interval, their mistakes, reasons and cost."""
    from stamp_dagster.core.terminal import say
    from stamp_dagster.report.terminal import print_blocks
    from stamp_dagster.studies.ranking.compare import compare_judges, describe
    from stamp_dagster.studies.volume.report import about_split

    study, tables = _last_run(Workspace.current(), volume, a, b)
    criteria = study.criteria if criterion is None else [study.criterion_named(criterion)]
    compared = {one: compare_judges(study, tables, one, a, b) for one in criteria}
    if as_json:
        said = {"format": 1, "volume": volume, "a": a, "b": b, "split": study.split and study.split.side}
        said |= {"criteria": {one.id: own for one, own in compared.items()}} if criteria[1:] else compared[criteria[0]]
        return print(json.dumps(said, indent=2, allow_nan=False))
    if study.split:
        say(about_split(study.split))
    for one, own in compared.items():
        print_blocks([*[f"\nCriterion: {one.id}"] * bool(one.id), *describe(own, one, full=full)])


def _last_run(workspace: Workspace, volume: str, a: str, b: str) -> tuple[Any, dict[str, Any]]:
    """The study and its public tables, provided that they were made from the present files."""
    from stamp_dagster.pipeline import read_volume
    from stamp_dagster.publishing.redaction import public_tables
    from stamp_dagster.studies.ranking.compare import TABLES
    from stamp_dagster.warehouse.changes import changed_sources, in_words
    from stamp_dagster.warehouse.stored import read_stored

    roster = read_volume(workspace, volume).study.roster
    if unknown := [judge for judge in (a, b) if judge not in roster]:
        remedy = f" List it under [judges] in the plan, and run `stamp run {volume}`."
        raise InputError(
            *(f"{quote(one)} is not a judge in {volume}.{suggest(one, roster)}{remedy}" for one in unknown)
        )
    if a == b:
        raise InputError(f"{a} is named twice. Name two judges.")
    study, tables = read_stored(workspace, volume, TABLES)
    if changes := changed_sources(workspace, volume, study.sources):
        raise InputError(f"{volume} is stale: {in_words(changes)}. Run `stamp run {volume}` first.")
    return study, public_tables(study, tables)
