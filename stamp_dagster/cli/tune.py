"""``stamp tune``: a new version of a judge, made on dev items."""

import json
from typing import Annotated, Literal

import typer

from stamp_dagster.cli.options import VolumeName
from stamp_dagster.core.errors import StoppedError
from stamp_dagster.core.settings import Workspace


def tune(
    volume: VolumeName,
    judge: Annotated[str, typer.Argument(metavar="JUDGE", help="A judge of the volume. Its file is not changed.")],
    method: Annotated[
        Literal["cut-off", "examples", "rewrite"] | None,
        typer.Option(help="Default: cut-off, which is free, or else examples for a chat judge that gives no number."),
    ] = None,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="The new version's name. Default: JUDGE-v2.")
    ] = None,
    criterion: Annotated[
        str | None, typer.Option(metavar="ID", help="The one to tune on, if there are several.")
    ] = None,
    examples: Annotated[int, typer.Option(min=1, max=100, help="How many worked examples to add.")] = 6,
    writer: Annotated[
        str | None, typer.Option(metavar="JUDGE", help="The judge's file whose model rewrites. Default: its own.")
    ] = None,
    rounds: Annotated[int, typer.Option(min=1, max=1_000, help="How many prompts a rewrite asks for.")] = 10,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Make a new version of a judge on the dev items. It gets another cut-off, worked examples or a new prompt."""
    from stamp_dagster.cli.progress import watching
    from stamp_dagster.core.section import typed_judge_name
    from stamp_dagster.pipeline import read_volume
    from stamp_dagster.report.terminal import print_blocks
    from stamp_dagster.studies.tuning.tune import Options, tune_judge

    name = name and typed_judge_name(name, "--name")
    workspace = Workspace.current()
    options = Options(method or ("rewrite" if writer else None), name, criterion, examples, writer, rounds)
    with watching() as watcher:
        tuning = tune_judge(workspace, read_volume(workspace, volume), judge.removesuffix(".toml"), options, watcher)
    if as_json:
        print(json.dumps(tuning.as_json(), indent=2, allow_nan=False))
    else:
        print_blocks(tuning.describe())
    if stopped := tuning.tuned.stopped:
        raise StoppedError(
            f"Tuning stopped early. {stopped}\nThe same `stamp tune` goes on from here, and buys nothing twice."
        )
