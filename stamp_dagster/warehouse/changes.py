"""Says what has changed since a volume's figures were made."""

from collections.abc import Mapping
from contextlib import suppress

from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import Workspace
from stamp_dagster.pipeline import graph, read_volume
from stamp_dagster.record.finished_work import rounds_signature
from stamp_dagster.warehouse.freshness import Status, freshness_of
from stamp_dagster.warehouse.parquet import Part


def changes_since(workspace: Workspace, volume: str, sources: Mapping[str, str]) -> dict[str, str]:
    """Why the figures that were made from these sources are stale. Empty if they are not.

    Figures that another release made, or whose tables have been deleted, stand while their sources do.
    """
    if changes := changed_sources(workspace, volume, sources):
        return changes
    with suppress(InputError), freshness_of(workspace, volume) as freshness:
        figures = Part(graph()["figures"])
        stored = freshness.store.stamp(figures)
        if (
            stored
            and stored.fingerprint == freshness.fingerprint(figures)
            and freshness.status(figures) is Status.STALE
        ):
            return {"its record of calls and spending, or a tokenizer,": "has changed"}
    return {}


def changed_sources(workspace: Workspace, volume: str, then: Mapping[str, str]) -> dict[str, str]:
    """What has happened to each source that is not as ``then`` has it."""
    unreadable = {}
    try:
        now = read_volume(workspace, volume, enforce=False).study.sources
    except InputError:
        now = {file: digest for file in then if (digest := _hash_now(workspace, volume, file))}
        unreadable = {f"assets/{volume}": "can no longer be read"}
    changes = {}
    for file in sorted({*then, *now}):
        if file not in now:
            changes[file] = "is no longer read" if (workspace.root / file).exists() else "is gone"
        elif now[file] != then.get(file):
            changes[file] = "has changed" if file in then else "is new"
    return changes or unreadable


def in_words(changes: Mapping[str, str]) -> str:
    return "; ".join(f"{file} {what}" for file, what in changes.items())


def _hash_now(workspace: Workspace, volume: str, file: str) -> str | None:
    if file == f"record/labels/{volume}":  # Not a file: the hash is that of the labellers' finished work.
        return next((one[0] for one in rounds_signature(workspace, volume)), None)
    try:
        return Source.read(workspace.root / file).sha256()
    except InputError:
        return None
