"""Checking, sealing, running and reading a volume. What imports pandera, DuckDB or Dagster is imported on use."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from time import monotonic
from typing import TypeVar

import pandas as pd
from pydantic import ValidationError

from stamp_dagster.api.arguments import Folder, as_path, workspace_for
from stamp_dagster.api.frames import as_table, summary
from stamp_dagster.api.messages import Reword, for_volumes, reworded_errors, warn_caller
from stamp_dagster.calls.watcher import INTERRUPTED, Progress, Watcher
from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import InputError, StoppedError, quote, suggest
from stamp_dagster.core.judge_file import RECORDED
from stamp_dagster.core.results import Results, read_results
from stamp_dagster.core.terminal import printable
from stamp_dagster.core.words import account_of, is_name

_PROGRESS_SECONDS = 10
Made = TypeVar("Made")


class _Printing(Watcher):
    """Plain lines on standard error, which every notebook shows."""

    def __init__(self, reword: Reword) -> None:
        super().__init__()
        self._reword = reword
        self._next = monotonic() + _PROGRESS_SECONDS

    def show(self, progress: Progress) -> None:
        if progress.done and monotonic() > self._next:
            self._next = monotonic() + _PROGRESS_SECONDS
            self.warn(str(progress))

    def warn(self, text: str) -> None:
        print(printable(self._reword(text)), file=sys.stderr)

    tell = warn


def _off_the_loop(work: Callable[..., Made], *arguments: object) -> Made:
    """A notebook's own thread is already running an event loop."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work, *arguments).result()


def check(volume: str, workspace: Folder = None) -> pd.DataFrame:
    """Validate a volume, with no paid call. Each model and judge has a row, with the calls that it still needs."""
    from stamp_dagster.pipeline import read_volume
    from stamp_dagster.studies import declared
    from stamp_dagster.studies.grading.estimate import CostEstimate, estimate_volume, spent_usd, suggested_cap_usd
    from stamp_dagster.studies.volume.sealing import before_sealing

    paths = workspace_for(volume, workspace)
    reword = for_volumes(paths)
    with reworded_errors(reword):
        read = read_volume(paths, volume)
        study = read.study
        estimates = _off_the_loop(estimate_volume, paths, read, declared("budget", "cells_to_budget_for"))
        notes = [*study.warnings, *before_sealing(paths, read)]
        is_paid = any(one.allowance_usd for one in estimates)
        cap = suggested_cap_usd(spent_usd(paths, volume), estimates, study.plan.halt_at) if is_paid else 0.0
    if study.callees and not study.may_call:
        notes.append(f"{volume} calls no {study.whom_it_calls} until it is sealed, or its plan has exploratory = true.")
    warn_caller(notes, reword)
    by_judge = {one.judge: one for one in estimates}
    rows = []
    for judge in (*map(account_of, study.models), *study.partition_judges):
        estimate = by_judge.get(judge) or CostEstimate(judge)
        rows.append(
            {"judge": judge, "kind": study.callees[judge].kind if judge in study.callees else RECORDED}
            | {key: getattr(estimate, key) for key in ("calls", "withheld", "ends_early", "likely_usd", "worst_usd")}
            | {key: estimate.fit[key].value if estimate.fit else 0 for key in ("cut_by_us", "cut_by_model")}
        )
    return pd.DataFrame(rows, columns=None if rows else ["judge"]).set_index("judge").assign(suggested_cap_usd=cap)


def seal(volume: str, workspace: Folder = None, *, by: str, key: Folder = None) -> None:
    """Pre-register a volume, as ``stamp seal`` does. ``key`` is the path of an SSH private key to sign with."""
    from stamp_dagster.pipeline import read_volume
    from stamp_dagster.studies.volume.sealing import seal_volume, stays_exploratory

    if not (isinstance(by, str) and by.strip()):
        raise InputError("by takes the name of whoever is sealing the volume. It goes in the record.")
    paths = workspace_for(volume, workspace)
    reword = for_volumes(paths)
    with reworded_errors(reword):
        seal_volume(paths, read_volume(paths, volume, enforce=False), by.strip(), as_path(key, "key") if key else None)
    warn_caller(stays_exploratory(read_volume(paths, volume, enforce=False).study), reword)


def run(volume: str, workspace: Folder = None) -> pd.DataFrame:
    """Run a volume as ``stamp run`` does, write its report, and give the ``summary`` of its figures.

    Raises ``StoppedError`` if a cap, an outage or an interrupt ends it early. What was bought is kept.
    """
    from stamp_dagster.warehouse.freshness import study_to_run

    paths = workspace_for(volume, workspace)
    reword = for_volumes(paths)
    watcher = _Printing(reword)
    with reworded_errors(reword):
        if study := study_to_run(paths, volume):
            from stamp_dagster.automation.runner import run_volume

            with watcher.catching_interrupts():
                _off_the_loop(run_volume, paths, study, watcher)
        results = read_results(paths.reports / volume)
        if results.why_stopped or watcher.interrupted:
            raise StoppedError("\n".join(results.why_stopped) or INTERRUPTED)
    warn_caller(results.warnings, reword)
    return summary(as_table(results))


def load_tables(volume: str, workspace: Folder = None) -> dict[str, pd.DataFrame]:
    """A volume's ``draws``, ``labels`` and ``gradings``, and any other table that a run made from these files.

    Until the files have been run, ``gradings`` has only the recorded ones. Held-out draws keep their text.
    """
    from stamp_dagster.pipeline import read_volume
    from stamp_dagster.warehouse.stored import current_tables

    paths = workspace_for(volume, workspace)
    with reworded_errors(for_volumes(paths)):
        read = read_volume(paths, volume, enforce=False)
        given = {"draws": read.draws.copy(), "labels": read.labels.copy(), "gradings": read.gradings.copy()}
        return given | current_tables(paths, read.study)


def load_figures(volume: str, workspace: Folder = None) -> pd.DataFrame:
    """The figures of a volume's last run: a row for each, indexed by its id."""
    from stamp_dagster.warehouse.changes import changes_since

    paths = workspace_for(volume, workspace)
    reword = for_volumes(paths)
    path = paths.reports / volume / "figures.json"
    if not (is_name(volume) and path.is_file()):
        if volume in paths.volumes():
            remedy = reword(f" Make them with `stamp run {volume}`.")
        else:
            remedy = suggest(volume, paths.volumes()) or " Check its name, and workspace=..."
        raise InputError(f"{quote(volume)} has no figures in {paths.reports}.{remedy}")
    try:
        results = Results.model_validate_json(Source.read(path).data)
    except ValidationError as error:
        raise InputError(f"{path}: these are not figures that this version reads. Run the volume again.") from error
    changes = changes_since(paths, volume, results.sources).items()
    warn_caller((f"{name} {what} since these figures were made. Run {volume} again." for name, what in changes), reword)
    return as_table(results)
