"""``stamp watch``: one drift check. It never imports Dagster."""

import json
from typing import Annotated

import typer

from stamp_dagster.cli.options import VolumeName
from stamp_dagster.core.errors import StampError, StoppedError
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.words import listed


def watch(
    volume: VolumeName, as_json: Annotated[bool, typer.Option("--json", help="Print it as JSON.")] = False
) -> None:
    """Check whether a judge has changed since its trial.

    It asks the judges under [watch] again about labelled draws, and exits with 1 if one does worse.
    """
    from stamp_dagster.cli.progress import watching
    from stamp_dagster.pipeline import read_volume
    from stamp_dagster.publishing.pages import write_index
    from stamp_dagster.report.terminal import print_blocks
    from stamp_dagster.studies.watch.check import run_check
    from stamp_dagster.studies.watch.terminal import describe

    workspace = Workspace.current()
    with watching() as watcher:
        check, why_stopped = run_check(workspace, read_volume(workspace, volume), watcher)
    write_index(workspace)
    if as_json:
        print(json.dumps({"format": 1, **check.model_dump(mode="json")}, indent=2, allow_nan=False))
    else:
        print_blocks(describe(check))
    if check.alarm:
        remedy = "Hold back what it has graded since, and decide with `stamp seat review`, `keep` or `remove`."
        names = listed([one.judge for one in check.judges if one.alarm])
        raise StampError("\n".join([*why_stopped, f"Drift alarm on {names}. {remedy}"]))
    if why_stopped:
        raise StoppedError("\n".join(why_stopped))
