"""``make_volume``: a volume's folder, and its judges' files, from DataFrames and dicts."""

import filecmp
import shutil
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from stamp_dagster.api.arguments import Folder, Names, as_mapping, texts, workspace_for, wrong_type
from stamp_dagster.api.frames import as_frame, as_sheet, boolean_verdicts, with_booleans_as
from stamp_dagster.api.messages import for_new_volume, reworded_errors, warn_caller
from stamp_dagster.core.errors import InputError, quote, suggest
from stamp_dagster.core.section import typed_judge_name
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.starter import make_workspace
from stamp_dagster.core.study import Study
from stamp_dagster.core.volume import Volume, check_volume_name
from stamp_dagster.core.words import squash
from stamp_dagster.formats.new_volumes import parts_of, write_new_volume
from stamp_dagster.formats.toml import write_toml
from stamp_dagster.formats.values import as_text
from stamp_dagster.record.seals import SealRecord

Settings = Mapping[str, Any]
_A_FUNCTION = 'A function goes by its file: {"kind": "python", "function": "graders:sourcing", "own_hardware": True}.'
_RATERS = {"labels": "labeller", "gradings": "judge"}


def make_volume(
    name: str,
    draws: pd.DataFrame,
    labels: pd.DataFrame | Names | None = None,
    gradings: pd.DataFrame | Names | None = None,
    *,
    judges: Mapping[str, Settings] | None = None,
    plan: Settings | None = None,
    replace: bool = False,
    workspace: Folder = None,
) -> None:
    """Write ``assets/<name>/``, whole or not at all, and the workspace if there is none.

    ``labels`` and ``gradings`` are tables, or the names of columns of ``draws``, one for each person or judge. True
    is PASS. ``plan`` has the keys of ``volume.toml``, and ``judges`` those of each judge's file. Files that exist and
    differ are refused, unless ``replace`` is given. A sealed volume is never replaced.
    """
    from stamp_dagster.pipeline import read_volume

    paths = workspace_for(name, workspace, "name")
    check_volume_name(name)
    plan = dict(as_mapping(plan, "plan"))
    given = as_mapping(judges, "judges", _A_FUNCTION)
    judges = {typed_judge_name(as_text(one), "judges"): keys for one, keys in given.items()}
    tables, stacked_rows = _tables(as_frame(draws, "draws"), {"labels": labels, "gradings": gradings}, plan)
    if judges and _setting(plan, "judges") is None:
        recorded = _header(tables["gradings"], "judge", plan, "gradings") if "gradings" in tables else None
        names = texts(tables["gradings"][recorded].dropna().unique()) if recorded else []
        plan["judges"] = {"candidates": [*dict.fromkeys([*names, *judges])]}
    files: dict[str, Iterable[str]] = {
        f"assets/{name}/{part}.jsonl": _lines(table) for part, table in tables.items() if len(table)
    }
    files[f"assets/{name}/volume.toml"] = _toml(plan, "plan")
    files |= {f"resources/judges/{one}.toml": _toml(keys, f"judges[{one!r}]") for one, keys in judges.items()}
    if not paths.assets.is_dir():
        make_workspace(paths.root, examples=False)
    reword = for_new_volume(paths, name, stacked_rows, judges)

    def read_back(draft: Workspace) -> Volume[Study]:
        _refuse_overwriting(paths, draft, name, list(files), replace)
        _link_resources(paths, draft)
        with reworded_errors(reword):
            return read_volume(draft, name, enforce=False)

    warn_caller(write_new_volume(paths, name, files, read_back).study.warnings, reword)


def _refuse_overwriting(workspace: Workspace, draft: Workspace, name: str, files: list[str], replace: bool) -> None:
    there = dict.fromkeys([*parts_of(workspace, name), *(file for file in files if (workspace.root / file).exists())])
    _, differing, gone = filecmp.cmpfiles(workspace.root, draft.root, there, shallow=False)
    if SealRecord(workspace, name).seals and (differing or gone or set(files) - set(there)):
        raise InputError(f"{name} is sealed, and is never replaced. Give another name.")
    if (differing or gone) and not replace:
        raise InputError(f"This would overwrite {', '.join(differing + gone)}. Give another name, or replace=True.")


def _link_resources(workspace: Workspace, draft: Workspace) -> None:
    """Let the draft see the workspace's judges and prompts, besides its own."""

    def link(source: str, target: str) -> None:
        if not Path(target).exists():
            Path(target).symlink_to(source)

    if workspace.resources.is_dir():
        shutil.copytree(workspace.resources, draft.resources, copy_function=link, dirs_exist_ok=True)


def _tables(
    draws: pd.DataFrame, verdicts: Mapping[str, Any], plan: Settings
) -> tuple[dict[str, pd.DataFrame], dict[str, int]]:
    """Each table, and for those that were columns of ``draws``, its number of rows."""
    if not (ids := _header(draws, "draw_id", plan, "draws")):
        ids = "draw_id"
        draws = draws.assign(draw_id=[f"row-{number}" for number in draws.index])
    tables = {}
    taken = []
    for part, given in verdicts.items():
        if isinstance(given, pd.DataFrame):
            tables[part] = as_frame(given, part)
        elif given is not None and (columns := _own_columns(draws, given, part)):
            taken += columns
            stacked = [
                pd.DataFrame({"draw_id": draws[ids], _RATERS[part]: one, "verdict": draws[one].astype(object)})
                for one in columns
            ]
            tables[part] = pd.concat(stacked, ignore_index=True)
    for part, table in tables.items():
        words = (texts(_setting(plan, "tables", part, key)) for key in ("pass_words", "fail_words"))
        if header := _header(table, "verdict", plan, part):
            table[header] = with_booleans_as(boolean_verdicts(*words), table[header])
    if len(taken) > len(set(taken)):
        raise InputError("labels and gradings name the same column, which can't be both. Choose one.")
    from_columns = {part: len(draws) for part in tables if not isinstance(verdicts[part], pd.DataFrame)}
    return {"draws": draws.drop(columns=taken), **tables}, from_columns


def _own_columns(draws: pd.DataFrame, given: object, argument: str) -> list[str]:
    if not isinstance(given, str | list | tuple | pd.Index):
        raise wrong_type(argument, "a DataFrame, or names of columns", given)
    for one in (names := texts(given)):  # type: ignore[arg-type]
        if list(draws).count(one) != 1:
            remedy = suggest(one, map(str, draws)) or " Name one of its columns."
            raise InputError(f"{argument}: draws has no one column {quote(one)}.{remedy}")
    return list(dict.fromkeys(names))


def _header(table: pd.DataFrame, name: str, plan: Settings, part: str) -> str | None:
    """The table's header for a known column, which the plan may give another name."""
    typed = as_text(_setting(plan, "tables", part, "columns", name)) or name
    return as_sheet(table.head(0)).find(typed)


def _setting(settings: Any, *keys: str) -> Any:
    """The value at this path of keys, however they are spelt. None if there is none."""
    for key in keys:
        found = settings.items() if isinstance(settings, Mapping) else ()
        settings = next((value for typed, value in found if squash(str(typed)) == squash(key)), None)
    return settings


def _lines(table: pd.DataFrame) -> Iterator[str]:
    cells = as_sheet(table).cells
    if len(twice := cells.columns[cells.columns.duplicated()]):
        raise InputError(f"Two columns are called {quote(twice[0])}. Rename one.")
    return (as_text(dict(zip(cells, row, strict=True))) + "\n" for row in cells.itertuples(index=False, name=None))


def _toml(settings: object, argument: str) -> list[str]:
    try:
        return [write_toml(_without_none(as_mapping(settings, argument, _A_FUNCTION)))]
    except TypeError as error:
        raise InputError(
            f"{argument} holds a value that a settings file can't. Give text, numbers, booleans, dates, lists and "
            f"dicts. {_A_FUNCTION}"
        ) from error


def _without_none(settings: Mapping[Any, Any]) -> dict[Any, Any]:
    given = {key: value for key, value in settings.items() if value is not None}
    return {key: _without_none(value) if isinstance(value, Mapping) else value for key, value in given.items()}
