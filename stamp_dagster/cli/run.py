"""``stamp run``: materialise volumes and print their results."""

import gc
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Annotated

import typer

from stamp_dagster.cli import gate
from stamp_dagster.cli.options import volume_name
from stamp_dagster.core.errors import InputError, Problems, StoppedError
from stamp_dagster.core.settings import Workspace

if TYPE_CHECKING:
    from stamp_dagster.calls.watcher import Watcher
    from stamp_dagster.core.results import Results
    from stamp_dagster.core.study import Study


def run(
    volumes: Annotated[list[str] | None, typer.Argument(help="Folders under assets/. Default: all of them.")] = None,
    require: gate.Require = None,
) -> None:
    """Run volumes, print the results and write the reports. Only what is not current is made again."""
    from stamp_dagster.calls.watcher import INTERRUPTED
    from stamp_dagster.cli.progress import watching
    from stamp_dagster.core.terminal import say
    from stamp_dagster.pipeline import read_volume
    from stamp_dagster.publishing.pages import print_results
    from stamp_dagster.studies.labelling.progress import waiting_lines

    workspace = Workspace.current()
    names = list(dict.fromkeys(map(volume_name, volumes or ()))) or workspace.volumes()
    if not names:
        raise InputError(
            f"There is no volume in {workspace.assets}. Add a folder there, or make a workspace with "
            "`stamp init DIR --examples`."
        )
    if require:  # Before anything is spent.
        gate.find_judges(require, [judge for name in names for judge in read_volume(workspace, name).study.roster])
    problems = Problems()
    stopped = []
    finished = []
    for name in names:
        with problems.gathering():  # One bad volume does not hold up the others.
            with watching() as watcher:
                results = _materialise(workspace, name, watcher)
            print_results(results)
            finished.append(results)
            say(f"\nReport: {workspace.relative(workspace.reports / name / 'index.html')}\n")
            stopped += results.why_stopped
            if watcher.interrupted:
                stopped = stopped or [INTERRUPTED]
                break
        for line in waiting_lines(workspace, name, read_volume):  # After a refusal too, which it may explain.
            say(line)
    problems.raise_if_any()
    if stopped:
        raise StoppedError("\n".join(stopped))
    gate.enforce(require, finished)


def _materialise(workspace: Workspace, name: str, watcher: "Watcher") -> "Results":
    from stamp_dagster.core.results import read_results
    from stamp_dagster.warehouse.freshness import study_to_run

    if study := study_to_run(workspace, name):
        _runner()(workspace, study, watcher)
    return read_results(workspace.reports / name)


@cache
def _runner() -> "Callable[[Workspace, Study, Watcher], None]":
    """Imports Dagster, and spares the garbage collector from scanning all that is loaded by then."""
    from stamp_dagster.automation.runner import run_volume

    gc.freeze()
    return run_volume
