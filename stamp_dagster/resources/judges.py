"""The judges, as a Dagster resource."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from time import monotonic

import dagster as dg

from stamp_dagster.calls.watcher import Progress, Watcher

LOG_EVERY_SECONDS = 10


class _Logged(Watcher):
    """Passes everything on to the command's watcher, and writes it in the run's log too."""

    def __init__(self, inner: Watcher, log: dg.DagsterLogManager, writer: Executor) -> None:
        self._inner = inner
        self._log = log
        self._writer = writer
        self._next = 0.0
        self.dagster_lock = inner.dagster_lock
        self.replied = inner.replied
        self.abandoning = inner.abandoning

    @property
    def interrupted(self) -> bool:
        return self._inner.interrupted

    @interrupted.setter
    def interrupted(self, value: bool) -> None:
        self._inner.interrupted = value

    def show(self, progress: Progress) -> None:
        self._inner.show(progress)
        if progress.done and monotonic() >= self._next:
            self._writer.submit(self._write, self._log.info, str(progress))
            self._next = monotonic() + LOG_EVERY_SECONDS

    def warn(self, text: str) -> None:
        self._inner.warn(text)
        self._writer.submit(self._write, self._log.warning, text)

    def _write(self, log: Callable[[str], None], text: str) -> None:
        with self.dagster_lock, suppress(Exception):
            log(text)

    def tell(self, text: str) -> None:
        self._inner.tell(text)


class JudgesResource(dg.ConfigurableResource["JudgesResource"]):
    """Every judge in `resources/judges/`, behind the journal, the budget and the data terms."""

    watcher: dg.ResourceDependency[Watcher]

    @contextmanager
    def logged(self, log: dg.DagsterLogManager) -> Iterator[Watcher]:
        """The log has a thread of its own. Replies would time out unread while Dagster's storage was out of reach."""
        with self.watcher.stepping_aside(), ThreadPoolExecutor(1) as writer:
            yield _Logged(self.watcher, log, writer)
