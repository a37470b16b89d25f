"""Functions as judges of a DataFrame. They run in this process, since a notebook's have no file to start one from."""

import threading
from asyncio import Runner
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace
from queue import SimpleQueue
from typing import Any

import pandas as pd

from stamp_dagster.api.frames import BOOLEANS
from stamp_dagster.calls.cells import cells_of
from stamp_dagster.calls.exchange import Case, Prompt
from stamp_dagster.calls.functions import results
from stamp_dagster.core.errors import InputError, Problems
from stamp_dagster.core.reply_format import ReplyFormat
from stamp_dagster.core.table_options import TableOptions
from stamp_dagster.core.volume import Volume
from stamp_dagster.core.words import squash
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.volume.sheet import whole_draws

Function = Callable[[Case], Any]
_Call = tuple[Case, Future[results.Result]]


def name_of(function: Function) -> str:
    inner = getattr(function, "func", function)  # A partial has no name of its own.
    return str(getattr(inner, "__name__", type(inner).__name__)).strip("<>")


def with_gradings(
    volume: Volume[IntakeStudy], functions: Mapping[str, Function], options: TableOptions, seconds: float
) -> Volume[IntakeStudy]:
    """The volume, with each function's verdict on every draw."""
    study = volume.study
    draws = _draws_to_show(volume, options)
    cells = [cell for one in study.criteria for cell in cells_of(study, draws, Prompt("plain"), one)]
    rows = []
    notes = []
    for name, function in functions.items():
        form = _reply_format(options, name)
        faults = []
        with closing(_FunctionThread(function)) as thread:
            for cell in cells:
                result = thread.call(cell.case, seconds)
                reading = results.read_fault(result) or results.read_returned(result, cell.case, form)
                verdict = cell.in_draw_order(reading.verdict)
                rows.append((*cell.place[:3], name, 0, verdict, reading.cause, reading.probability))
                if verdict is None:
                    faults.append(f"row {cell.draw_id}: {results.describe(result)}")
        if faults:
            notes.append(f"{name} gave no verdict in {len(faults):,} of {len(cells):,} calls. First, on {faults[0]}.")
    columns = ["draw_id", "criterion_id", "swapped", "judge", "repeat", "verdict", "cause", "probability"]
    made = pd.DataFrame(rows, columns=columns).astype({"probability": float})
    study = study.model_copy(update={"warnings": (*study.warnings, *notes)})
    return replace(volume, study=study, gradings=pd.concat([volume.gradings, made], ignore_index=True))


def _draws_to_show(volume: Volume[IntakeStudy], options: TableOptions) -> pd.DataFrame:
    problems = Problems()
    draws = whole_draws(volume, "DataFrame", options, problems)
    if not draws["answer"].any():
        problems.add("judges", "a function needs the answers. Add an answer column, or name yours with --column.")
    if draws["held_out"].any():
        what = "a function has no data terms here, so it can't be shown held-out rows. Use make_volume, or drop them."
        problems.add("judges", what)
    problems.raise_if_any()
    return draws


def _reply_format(options: TableOptions, name: str) -> ReplyFormat:
    """A function's True is PASS, whatever it means in a column."""
    rule = options.threshold(name)
    pass_if = f"{rule.sign} {rule.bar:.15f}" if rule else ""
    passing, failing = (
        tuple(word for word in words if squash(word) not in BOOLEANS)
        for words in (options.pass_words, options.fail_words)
    )
    return ReplyFormat(pass_words=passing, fail_words=failing, pass_if=pass_if)


class _FunctionThread:
    """Calls a function away from the caller's event loop. A call that hangs is left behind, with its thread."""

    def __init__(self, function: Function) -> None:
        self._function = function
        self._start()

    def _start(self) -> None:
        self._calls: SimpleQueue[_Call | None] = SimpleQueue()
        threading.Thread(target=self._serve, args=(self._calls,), daemon=True).start()

    def close(self) -> None:
        self._calls.put(None)

    def call(self, case: Case, seconds: float) -> results.Result:
        result: Future[results.Result] = Future()
        self._calls.put((case, result))
        try:
            return result.result(seconds)
        except TimeoutError:
            self.close()
            self._start()
            return results.timed_out(seconds)

    def _serve(self, calls: SimpleQueue[_Call | None]) -> None:
        with Runner() as runner:
            while call := calls.get():
                case, result = call
                result.set_result(results.call_function(self._function, case, {}, runner))


def refuse_bad_timeout(seconds: object) -> None:
    if not (isinstance(seconds, int | float) and 0 < seconds <= threading.TIMEOUT_MAX):
        raise InputError(f"timeout_seconds is {seconds!r}. Give a number above 0.")
