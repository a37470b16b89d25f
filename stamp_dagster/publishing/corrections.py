"""The corrections register, which stands beside the volumes and edits none."""

from stamp_dagster.core.errors import InputError, quote, suggest
from stamp_dagster.core.settings import Workspace
from stamp_dagster.record.register import Entry, Register

MAX_CHARS = 10_000


def corrections(workspace: Workspace) -> Register:
    return Register(workspace.record / "corrections.jsonl")


def add_correction(
    workspace: Workspace, *, by: str, kind: str | None, volume: str | None, subject: str, what: str, status: str
) -> Entry:
    """A later entry on the same subject gives its new status, and has its kind and volume unless it gives others."""
    if not (workspace.assets.is_dir() or workspace.record.is_dir()):
        raise InputError(f"{workspace.root} is not a workspace. Go to one, or set STAMP_WORKSPACE.")
    known = [*workspace.volumes(), *(path.name for path in (workspace.record / "published").glob("*/"))]
    if volume is not None and volume not in known:
        raise InputError(f"There is no volume {quote(volume)}.{suggest(volume, known) or ' Check its name.'}")
    if max(map(len, (by, subject, what, status))) > MAX_CHARS:
        raise InputError(f"Each part of an entry may have up to {MAX_CHARS:,} characters. Shorten it.")
    register = corrections(workspace)
    with register.locked():
        last = next((one for one in reversed(register.read()) if one["subject"] == subject), {})
        if volume and last and last["volume"] != volume:
            about = last["volume"] or "the whole workspace"
            raise InputError(f"The subject {quote(subject)} is already in use, for {about}. Choose another.")
        entry = {"by": by, "kind": kind or last.get("kind", "correction"), "volume": volume or last.get("volume")}
        entry |= {"subject": subject, "what": what, "status": status}
        register.append(entry)
    return entry
