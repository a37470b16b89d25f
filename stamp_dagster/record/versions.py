"""The versions of prompts, lines and readers that a volume began with, so that an upgrade buys no call."""

from collections.abc import Mapping

from stamp_dagster.core.disk import files_in
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.table_options import FIRST_READING, LATEST_READING
from stamp_dagster.record.journal.reading import read_journal, results_by_stage
from stamp_dagster.record.register import Register

_READING = "reading"


def _register(workspace: Workspace, volume: str) -> Register:
    return Register(workspace.record / "versions" / f"{volume}.jsonl")


def kept_versions(workspace: Workspace, volume: str) -> dict[str, int]:
    """By names such as ``prompt/fenced``."""
    return {name: v for entry in _register(workspace, volume).read() for name, v in entry["versions"].items()}


def versions_to_use(workspace: Workspace, volume: str, latest: Mapping[str, int]) -> dict[str, int]:
    """Of each of these texts, the version that the volume began with, or else the latest."""
    kept = kept_versions(workspace, volume)
    return {name: kept.get(name, version) for name, version in latest.items()}


def keep_versions(workspace: Workspace, volume: str, versions: Mapping[str, int]) -> None:
    """Call this before a volume's text is sealed, sent or shown. It keeps the volume's reading too."""
    kept = kept_versions(workspace, volume)
    versions = {**versions, _READING: kept_reading(workspace, volume)}
    if new := {name: version for name, version in versions.items() if name not in kept}:
        _register(workspace, volume).append({"versions": new})


def kept_reading(workspace: Workspace, volume: str) -> int:
    """Release 0.1 kept none, so a volume that has a past and no reading is one of its volumes."""
    has_past = _is_sealed_or_labelled(workspace, volume)  # First, since another process may be about to do either.
    kept = kept_versions(workspace, volume)
    if _READING not in kept:
        return FIRST_READING if kept or has_past or _was_graded_in_own_words(workspace, volume) else LATEST_READING
    if kept[_READING] > LATEST_READING:
        raise InputError(f"{volume} was begun by a newer release, which reads it in another way. Upgrade.")
    return kept[_READING]


def _is_sealed_or_labelled(workspace: Workspace, volume: str) -> bool:
    labelled = (f"labels/{volume}/{book}.jsonl" for book in ("labels", "sheets", "adjudications"))
    return any((workspace.record / path).exists() for path in (f"seals/{volume}.jsonl", *labelled))


def _was_graded_in_own_words(workspace: Workspace, volume: str) -> bool:
    """A user's own prompt has no version, so only the journal shows that a volume ran with one."""
    if not files_in(workspace.resources / "prompts"):
        return False
    return bool(read_journal(workspace.record, lambda ledger: results_by_stage(ledger, volume)))
