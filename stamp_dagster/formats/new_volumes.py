"""Puts a new volume into a workspace, whole or not at all, once it has been read back without a fault."""

import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from stamp_dagster.core.disk import files_in
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.study import Study
from stamp_dagster.core.volume import Volume
from stamp_dagster.formats.folder import PARTS


def write_new_volume(
    workspace: Workspace, name: str, files: Mapping[str, Iterable[str]], read_back: Callable[[Workspace], Volume[Study]]
) -> Volume[Study]:
    """``files`` go by their paths from the workspace. ``read_back`` gets a draft workspace, and raises to stop this."""
    try:
        # A hidden folder is no volume, so neither a sensor nor a crash can expose half of one.
        with tempfile.TemporaryDirectory(prefix=".import-", dir=workspace.assets) as scratch:
            draft = Workspace(Path(scratch))
            for file, text in files.items():
                (draft.root / file).parent.mkdir(parents=True, exist_ok=True)
                with (draft.root / file).open("w", encoding="utf-8", newline="\n") as opened:
                    opened.writelines(text)
            volume = read_back(draft)
            _move_in(workspace, draft, name, list(files))
    except OSError as error:
        raise InputError(f"assets/{name} can't be written ({error.strerror}). Nothing was imported.") from error
    return volume


def parts_of(workspace: Workspace, name: str) -> list[str]:
    """The files that hold a volume's plan and tables."""
    return [workspace.relative(path) for path in files_in(workspace.assets / name) if path.stem.lower() in PARTS]


def _move_in(workspace: Workspace, draft: Workspace, name: str, files: list[str]) -> None:
    """A new volume's folder arrives last and in one step, so that a sensor never sees part of it."""
    is_new = not (workspace.assets / name).exists()
    for file in files:
        if not (is_new and file.startswith("assets/")):
            (workspace.root / file).parent.mkdir(parents=True, exist_ok=True)
            (draft.root / file).replace(workspace.root / file)
    for file in set(parts_of(workspace, name)) - set(files):
        (workspace.root / file).unlink()
    if is_new:
        (draft.assets / name).rename(workspace.assets / name)
