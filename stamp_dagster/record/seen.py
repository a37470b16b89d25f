"""What a volume's files held whenever it was run. Taking a table away before the seal does not make it unseen."""

from stamp_dagster.core.seals import Seen
from stamp_dagster.core.settings import Workspace
from stamp_dagster.record.register import TypedRegister


def _register(workspace: Workspace, volume: str) -> TypedRegister[Seen]:
    return TypedRegister(workspace.record / "seen" / f"{volume}.jsonl", Seen)


def seen_in_runs(workspace: Workspace, volume: str) -> Seen:
    seen = Seen(labels=0, verdicts={}, attack_verdicts=0)
    for entry in _register(workspace, volume).read():
        seen |= entry
    return seen


def keep_seen(workspace: Workspace, volume: str, seen: Seen) -> None:
    if (before := seen_in_runs(workspace, volume)) | seen != before:
        _register(workspace, volume).add(seen)
