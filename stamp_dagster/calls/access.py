"""How a step reaches its judge."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from stamp_dagster.calls.caller import Caller
from stamp_dagster.calls.stops import Stop
from stamp_dagster.calls.watcher import Watcher
from stamp_dagster.core.judge_file import JudgeFile
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.study import Study
from stamp_dagster.record.journal.ledger import Ledger


@dataclass
class JudgeCalls:
    """One step's calls to one judge."""

    workspace: Workspace
    study: Study
    judge: str
    stage: str
    """The step's name, under which the ledger books them."""
    watcher: Watcher
    stops: list[Stop] = field(default_factory=list)

    @contextmanager
    def caller(self, file: JudgeFile) -> Iterator[Caller]:
        with Ledger(self.workspace.record) as ledger, self.watcher.catching_interrupts():
            caller = Caller(self.workspace, ledger, self.study, self.judge, file, self.watcher)
            yield caller
        if caller.stop:
            self.stops.append(caller.stop)
