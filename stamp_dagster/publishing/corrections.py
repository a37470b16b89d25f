"""The corrections register, which stands beside the volumes and edits none."""

from pathlib import Path
from typing import NamedTuple

from stamp_dagster.core.errors import InputError, quote, suggest
from stamp_dagster.core.frozen import FrozenModel
from stamp_dagster.core.settings import MAX_SETTINGS_BYTES, Workspace
from stamp_dagster.publishing.bundle import Manifest, publications, publisher_of
from stamp_dagster.record.register import Entry, Register, TypedRegister

MAX_CHARS = 10_000
MAX_BYTES = 20 * MAX_SETTINGS_BYTES
REGISTER = "corrections.jsonl"


class Correction(FrozenModel):
    at: str
    kind: str
    volume: str | None = None
    subject: str
    status: str


class Corrections(NamedTuple):
    """What a register says of one volume."""

    entries: list[Correction] | None
    """The last on each subject. None where no register could be read."""
    fault: str = ""


def corrections(workspace: Workspace) -> Register:
    return Register(workspace.record / REGISTER)


def add_correction(
    workspace: Workspace, *, by: str, kind: str | None, volume: str | None, subject: str, what: str, status: str = ""
) -> Entry:
    """A later entry on the same subject keeps its status, its kind and its volume, unless it gives others."""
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
        entry |= {"subject": subject, "what": what, "status": status or last.get("status", "open")}
        register.append(entry)
    return entry


def corrections_to(volume: str, path: Path, published_at: str = "") -> Corrections:
    """With those on the whole workspace that came after it was published. A reader's copy may be anything."""
    try:
        if path.exists() and not (path.is_file() and path.stat().st_size <= MAX_BYTES):
            raise InputError(f"{path}: it is not a plain file of at most {MAX_BYTES:,} bytes.")
        latest = {entry.subject: entry for entry in TypedRegister(path, Correction).read()}
    except (InputError, OSError) as error:
        return Corrections(None, str(error))
    return Corrections(
        [one for one in latest.values() if one.volume == volume or (not one.volume and "" < published_at <= one.at)]
    )


def corrections_to_bundle(folder: Path, manifest: Manifest) -> Corrections:
    """From the publisher's workspace, if the bundle or the reader is in it, or else from a copy beside the bundle."""
    home = publisher_of(folder)
    workspace = Workspace.current()
    if home is None and any(entry["digest"] == manifest.digest for entry in publications(workspace).read()):
        home = workspace
    beside = folder.resolve().parent / REGISTER
    # Someone who hosts the index copies record/published/ alone, and the lack of a register there proves nothing.
    if home and (publications(home).path.is_file() or corrections(home).path.is_file()):
        return corrections_to(manifest.volume, corrections(home).path, manifest.published_at)
    return corrections_to(manifest.volume, beside, manifest.published_at) if beside.exists() else Corrections(None)


def about_corrections(found: Corrections) -> list[str]:
    if found.fault:
        return [f"The register of corrections can't be read. {found.fault}"]
    if found.entries is None:
        return [f"Later corrections are not known here. Put the publisher's {REGISTER} beside the bundle's folder."]
    listed = [
        f"- {quote(one.subject, 200)} is {quote(one.status)} ({one.kind}, {one.at[:10]})" for one in found.entries
    ]
    return ["Corrections in the register:", *listed] if listed else ["The register has no correction to it."]
