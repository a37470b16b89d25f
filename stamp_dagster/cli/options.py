"""Arguments that several commands take."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import Workspace


def volume_name(typed: str) -> str:
    """A shell completes a volume's name as ``assets/vol003/``."""
    return Path(typed).name if Path(typed).parent.name in ("", "assets") else typed


def bundle_at(typed: str, workspace: Workspace) -> Path | None:
    """The folder that a path names. A volume's name comes first, so a copy of that name needs ``./`` before it."""
    path = Path(typed).expanduser()
    name = volume_name(typed)
    known = name in workspace.volumes() or (workspace.record / "published" / name).is_dir()
    if known and name in (typed, typed.removeprefix("assets/").rstrip("/")) and Path(name).name == name != "..":
        return None
    folder = path.parent if path.is_file() else path
    if folder.is_dir() and any((folder / one).exists() for one in ("manifest.json", "plan.json", "data")):
        return folder
    if _is_bundle_of(name, workspace.root):  # The commands on a page name the volume, and a reader runs them beside it.
        return workspace.root
    if name in workspace.volumes() or not (path.exists() or "/" in name):
        return None
    raise InputError(f"{typed} is not a published bundle. Give the folder that holds its manifest.json.")


def _is_bundle_of(volume: str, folder: Path) -> bool:
    with suppress(OSError, ValueError, TypeError, KeyError):
        return bool(json.loads((folder / "manifest.json").read_bytes())["volume"] == volume)
    return False


def _filled(text: str) -> str:
    if not text.strip():
        raise typer.BadParameter("it can't be blank.")
    return text.strip().encode(errors="replace").decode()


VolumeName = Annotated[str, typer.Argument(metavar="VOLUME", parser=volume_name, help="A folder under assets/.")]
VolumeOrPath = Annotated[str, typer.Argument(metavar="VOLUME", help="A volume's name, or a published bundle's path.")]
By = Annotated[str, typer.Option(metavar="NAME", parser=_filled, help="Who is doing this. It goes in the record.")]
Why = Annotated[str, typer.Option(metavar="TEXT", parser=_filled, help="The reason. It goes in the record.")]
