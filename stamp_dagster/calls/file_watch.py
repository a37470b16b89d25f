"""Watches the files that say what a judge may be sent and what may be spent, while its calls are being made."""

import hashlib
import time
from pathlib import Path, PurePosixPath

from stamp_dagster.calls.budget import BUDGET_FILE, find_file, plan_file, read_caps, read_plan
from stamp_dagster.calls.kinds import kind_named
from stamp_dagster.core.errors import StoppedError
from stamp_dagster.core.money import Caps
from stamp_dagster.core.plan import Plan
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.study import Study
from stamp_dagster.core.words import account_of
from stamp_dagster.record.journal.ledger import Account

_SAVING_SECONDS = 0.05
"""An editor empties a file before it writes it."""


class FileWatch:
    """Looking costs a few ``stat`` calls while nothing has changed, so it is done before every reservation."""

    def __init__(self, workspace: Workspace, study: Study, account: Account) -> None:
        self._booked_to, judge = account
        self._workspace = workspace
        self._study = study
        stems = {file: str(PurePosixPath(file).with_suffix("")) for file in study.sources}
        folded = {stem.lower(): file for file, stem in stems.items()}
        self._plan = folded.get(f"assets/{study.volume}/volume".lower(), plan_file(study.volume))
        of_models = {account_of(model): f"resources/models/{model}" for model in study.models}
        fixed = [file for file, stem in stems.items() if stem == of_models.get(judge, f"resources/judges/{judge}")]
        fixed.append(folded[f"assets/{study.volume}/{'bank' if study.models else 'draws'}".lower()])
        own = study.callees[judge]
        code = kind_named(own.kind).source_files(own, workspace.root)
        self._fixed = [*dict.fromkeys([*fixed, *code])]
        self._paths = {file: workspace.root / file for file in (self._plan, *fixed)} | code
        self._seen: list[object] = []
        self.caps = read_caps(workspace, self._booked_to, study.plan_model())

    def look(self) -> None:
        """Take up the caps as they now stand. Raise if the draws, the judge or the rest of the plan changed."""
        if self._stats() == self._seen:
            return
        if self._seen:
            time.sleep(_SAVING_SECONDS)
        stats = self._stats()
        changed = [file for file in self._fixed if self._differs(file)]
        if self._plan in self._study.sources and self._differs(self._plan):
            plan = read_plan(self._workspace, self._study.volume, self._study.plan_model())
            if _without_caps(plan) != _without_caps(self._study.plan):
                changed.append(self._plan)
        if changed:
            raise StoppedError(
                f"{', '.join(changed)} changed while calls were being made, so no more were sent. The replies so far "
                "are kept. Try again."
            )
        caps = read_caps(self._workspace, self._booked_to, self._study.plan_model())
        # A cap that has vanished may be half saved, so it holds to the end of the stage.
        self.caps = Caps(caps.volume, caps.workspace or self.caps.workspace)
        self._seen = stats

    def _stats(self) -> list[object]:
        return [_stat(path) for path in (*self._paths.values(), find_file(self._workspace, BUDGET_FILE)) if path]

    def _differs(self, file: str) -> bool:
        try:
            with self._paths[file].open("rb") as opened:
                return hashlib.file_digest(opened, "sha256").hexdigest() != self._study.sources.get(file)
        except OSError:
            return True


def _stat(path: Path) -> tuple[int, ...]:
    try:
        stat = path.stat()
    except OSError:
        return ()
    return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def _without_caps(plan: Plan) -> dict[str, object]:
    return plan.model_dump(exclude={"cap_usd", "halt_at", "watch"})
