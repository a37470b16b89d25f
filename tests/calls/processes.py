"""Grades volume v in other processes. They are forked from one that has done the importing."""

import multiprocessing

from stamp_dagster.calls.caller import Caller
from stamp_dagster.core.settings import Workspace
from stamp_dagster.pipeline import read_volume
from stamp_dagster.record.journal.ledger import Ledger
from stamp_dagster.studies.grading.stages import grading_cells

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["pytest", "stamp_dagster.pipeline", "stamp_dagster.calls.caller", "httpx"])


def _grade(root, judge, ready):
    workspace = Workspace(root)
    volume = read_volume(workspace, "v")
    with Ledger(workspace.record) as ledger:
        ready.wait(120)
        caller = Caller(workspace, ledger, volume.study, judge, volume.study.judges[judge])
        caller.ask("gradings", grading_cells(volume.study, volume.draws, volume.labels))


def together(root, judges, when_started=lambda processes: None):
    """Start a process for each judge, let them all go at the same moment, and return how each ended."""
    ready = _FORKS.Barrier(len(judges) + 1)
    processes = [_FORKS.Process(target=_grade, args=(root, judge, ready), daemon=True) for judge in judges]
    for process in processes:
        process.start()
    when_started(processes)
    ready.wait(120)
    for process in processes:
        process.join(120)
    return [process.exitcode for process in processes]
