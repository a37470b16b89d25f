"""``stamp publish``, ``stamp verify`` and ``stamp correct``."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from stamp_dagster import __version__
from stamp_dagster.cli.options import By, VolumeName, VolumeOrPath, bundle_at, volume_name
from stamp_dagster.core.errors import InputError, StampError, quote, suggest
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.terminal import say
from stamp_dagster.core.words import counted

if TYPE_CHECKING:
    from stamp_dagster.publishing.bundle import Manifest


class CorrectionKind(StrEnum):
    CORRECTION = "correction"
    CHANGE = "change"


def publish(volume: VolumeName, by: By) -> None:
    """Freeze a volume as plain files that anyone can verify. They go under record/published/."""
    from stamp_dagster.publishing.bundle import bundle_folder
    from stamp_dagster.publishing.pages import write_index
    from stamp_dagster.publishing.publish import publish_volume

    workspace = Workspace.current()
    manifest = publish_volume(workspace, volume, by)
    say(f"{volume} is published in {workspace.relative(bundle_folder(workspace, volume))}.")
    say(f"Its digest is {manifest.digest}. Quote that where you announce it, so that readers can check their copy.")
    write_index(workspace)


def verify(volume: VolumeOrPath) -> None:
    """Recompute a published volume, and check its hashes and seals. It makes no call."""
    from stamp_dagster.publishing.bundle import MANIFEST, bundle_folder, publications
    from stamp_dagster.publishing.corrections import about_corrections, corrections_to_bundle
    from stamp_dagster.publishing.verify import verify_bundle

    workspace = Workspace.current()
    name = volume_name(volume)
    folder = bundle_at(volume, workspace)
    recorded = {}
    if folder is None:
        folder = bundle_folder(workspace, name)
        digests = {entry["volume"]: entry["digest"] for entry in publications(workspace).read()}
        if not (folder.is_dir() or name in digests):
            remedy = suggest(name, digests) or " Publish it first, or give a bundle's path."
            raise InputError(f"{quote(name)} is not published in {workspace.root}.{remedy}")
        recorded = {name: digests[name]} if name in digests else {}
    if not folder.is_dir():
        raise StampError(f"{workspace.relative(folder)} is missing. Restore it from a backup.")
    found = verify_bundle(folder)
    manifest = found.manifest
    results = found.results
    if manifest and recorded and recorded[name] != manifest.digest:
        found.problems.add(MANIFEST, "its digest is not the one that record/publications.jsonl holds.")
    if found.problems.found or manifest is None or results is None:
        raise StampError("\n".join([f"{folder} does not verify:", *(f"- {one}" for one in found.problems.found)]))
    verifies = "verifies" if found.redrawn else "verifies, but for its page"
    say(f"{folder} {verifies}: {manifest.volume}, published by {manifest.by} on {manifest.published_at[:10]}.")
    say(f"{len(manifest.files)} files match their hashes, and {len(results.figures):,} figures were recomputed.")
    if found.newer_figures:
        say(f"It lacks {found.newer_figures:,} that this release computes. It was made by {manifest.release}.")
    for why, differences in found.corrected.items():
        say("\n- ".join([f"This release corrects {counted(len(differences), 'figure')} of it. {why}", *differences]))
    if found.ignored:
        say(f"Ignored, as a file manager's own: {', '.join(found.ignored)}.")
    for seal in results.seals:
        signed = f"signed with the key {seal.signer}" if seal.signer else "not signed"
        say(f"{'Amended' if seal.number else 'Sealed'} by {seal.by} on {seal.at[:10]}, {signed}.")
    say("\n".join(about_corrections(corrections_to_bundle(folder, manifest))))
    say(f"Its digest is {manifest.digest}.")
    if not found.redrawn:
        say(f"The page was not checked against the figures, so take them from figures.json. {_who_drew(manifest)}")


def _who_drew(manifest: "Manifest") -> str:
    if manifest.release != __version__:
        return f"The manifest says that stamp-dagster {quote(manifest.release)} drew it, and only that release can."
    return (
        f"The manifest names this release, {__version__}, but not its code: it was edited, or a changed copy of the "
        "program drew the page."
    )


def correct(
    volume: Annotated[str | None, typer.Argument(help="The volume that it concerns, if any.")] = None,
    by: Annotated[str, typer.Option(metavar="NAME", help="Who is doing this. It goes in the record.")] = "",
    subject: Annotated[str, typer.Option(metavar="TEXT", help="Use it again to give a new status.")] = "",
    what: Annotated[str, typer.Option(metavar="TEXT", help="What happened.")] = "",
    status: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Such as resolved. Default: as it stands, or else open.")
    ] = None,
    kind: Annotated[
        CorrectionKind | None, typer.Option(help="An error put right (the default), or a change of method.")
    ] = None,
) -> None:
    """Add to the corrections register, or print it. A published volume is never edited."""
    from stamp_dagster.publishing.corrections import add_correction, corrections
    from stamp_dagster.publishing.pages import write_index

    workspace = Workspace.current()
    volume = volume and volume_name(volume)
    if not (by or subject or what or kind) and status in (None, "open"):
        entries = [one for one in corrections(workspace).read() if volume in (None, one["volume"])]
        for one in entries:
            parts = [one["at"][:10], *(one[key] for key in ("kind", "volume", "subject", "what", "status", "by"))]
            say("  ".join(filter(None, parts)))
        if not entries:
            say("The register has no entry. Add one with --by, --subject and --what.")
        return
    given = {"by": by, "subject": subject, "what": what} | ({} if status is None else {"status": status})
    words = {key: text.strip().encode(errors="replace").decode() for key, text in given.items()}
    if missing := [f"--{key}" for key, text in words.items() if not text]:
        raise InputError(f"An entry in the register needs {' and '.join(missing)}.")
    entry = add_correction(workspace, kind=kind and kind.value, volume=volume or None, **words)
    say(f"The {entry['kind']} {quote(entry['subject'])} is in the register, as {entry['status']}.")
    write_index(workspace)
