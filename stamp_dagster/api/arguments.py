"""Checks and tidies what the Python interface is given."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import Workspace
from stamp_dagster.formats.values import as_text

Names = str | Sequence[str]
Values = str | float | Sequence[str | float]
Folder = str | os.PathLike[str] | None


def wrong_type(argument: str, takes: str, given: object, remedy: str = "") -> InputError:
    return InputError(f"{argument} takes {takes}, and was given {_kind_of(given)}. {remedy}".strip())


def _kind_of(given: object) -> str:
    name = type(given).__name__
    return "None" if given is None else f"{'an' if name[0].lower() in 'aeiou' else 'a'} {name}"


def several(values: Any) -> list[Any]:
    """One value stands for a list of one."""
    each = values if isinstance(values, Iterable) and not (isinstance(values, str) or callable(values)) else [values]
    return [one for one in each if one is not None]


def texts(values: Values | None) -> list[str]:
    return list(map(as_text, several(values)))


def as_mapping(given: object, argument: str, remedy: str = "") -> Mapping[Any, Any]:
    if not isinstance(given, Mapping | None):
        raise wrong_type(argument, "a dict", given, remedy)
    return given or {}


def as_path(given: object, argument: str) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise wrong_type(argument, "a path", given)
    return Path(given).expanduser()


def workspace_for(volume: object, folder: Folder, argument: str = "volume") -> Workspace:
    """The workspace in ``folder``, or else the current one, once ``volume`` is known to be text."""
    if not isinstance(volume, str):
        raise wrong_type(argument, "the name of a folder under assets/, as a str", volume)
    return Workspace.current() if folder is None else Workspace(as_path(folder, "workspace").resolve())
