"""Progress bars for calls to judges."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from stamp_dagster.calls.watcher import Progress, Watcher
from stamp_dagster.core.money import dollars
from stamp_dagster.core.terminal import printable


class _Bars(Watcher):
    def __init__(self, display: bars.Progress) -> None:
        super().__init__()
        self._display = display
        self._tasks: dict[tuple[str, str], bars.TaskID] = {}

    def show(self, progress: Progress) -> None:
        key = (progress.judge, progress.stage)
        spent = dollars(progress.spent_nano / 1e9)
        if key not in self._tasks:
            self._tasks[key] = self._display.add_task(", ".join(key), total=progress.total, spent=spent)
        self._display.update(self._tasks[key], total=progress.total, completed=progress.done, spent=spent)

    def warn(self, text: str) -> None:
        self._display.console.print(printable(text), markup=False, highlight=False, soft_wrap=True)

    def tell(self, text: str) -> None:
        self.warn(text)


@contextmanager
def watching() -> Iterator[Watcher]:
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TextColumn("calls  {task.fields[spent]}"),
        bars.TimeRemainingColumn(),
    )
    console = Console(stderr=True)
    with bars.Progress(*columns, console=console, transient=True, disable=not sys.stderr.isatty()) as display:
        yield _Bars(display)
