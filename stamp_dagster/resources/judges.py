"""The judges, as a Dagster resource."""

from contextlib import suppress
from pathlib import Path
from time import monotonic

import dagster as dg

from stamp_dagster.calls.access import JudgeCalls
from stamp_dagster.calls.watcher import Progress, Watcher
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.study import Study

LOG_EVERY_SECONDS = 10


class _Logged(Watcher):
    """Passes everything on to the command's watcher, and writes it in the run's log too."""

    def __init__(self, inner: Watcher, context: dg.AssetExecutionContext | dg.OpExecutionContext) -> None:
        self._inner = inner
        self._log = context.log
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
        if progress.done and monotonic() >= self._next and self.dagster_lock.acquire(blocking=False):
            try:
                with suppress(Exception):  # Dagster's storage being away must not cost the replies in hand.
                    self._log.info(str(progress))
            finally:
                self.dagster_lock.release()
            self._next = monotonic() + LOG_EVERY_SECONDS

    def warn(self, text: str) -> None:
        self._inner.warn(text)
        with self.dagster_lock, suppress(Exception):
            self._log.warning(text)

    def tell(self, text: str) -> None:
        self._inner.tell(text)


class JudgesResource(dg.ConfigurableResource["JudgesResource"]):
    """Every judge in `resources/judges/`, behind the journal, the budget and the data terms."""

    root: str
    watcher: dg.ResourceDependency[Watcher]

    def calls(self, context: dg.AssetExecutionContext, study: Study, judge: str) -> JudgeCalls:
        workspace = Workspace(Path(self.root))
        return JudgeCalls(workspace, study, judge, context.asset_key.path[-1], self.logged(context))

    def logged(self, context: dg.AssetExecutionContext | dg.OpExecutionContext) -> Watcher:
        return _Logged(self.watcher, context)
