"""The public Python interface, for notebooks. Import its names from ``stamp_dagster``."""

import hashlib
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd
from pydantic import ValidationError

from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import InputError, quote, suggest
from stamp_dagster.core.plan import DEFAULT_SEED
from stamp_dagster.core.results import Results
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.table_options import TableOptions
from stamp_dagster.core.words import is_name
from stamp_dagster.formats.grids import as_text
from stamp_dagster.formats.score_sheet import Layout, layout_on_scale, table_options
from stamp_dagster.formats.sheets import Sheet
from stamp_dagster.studies.intake.bars import read_bars, refuse_idle_bars
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.intake.plan import Intake, IntakePlan
from stamp_dagster.studies.intake.results import gather_results
from stamp_dagster.studies.intake.shadow import shadow_figures
from stamp_dagster.studies.volume.sheet import sheet_as_volume

Names = str | Sequence[str]
Values = str | float | Sequence[str | float]
Folder = str | os.PathLike[str] | None


def score(
    dataframe: pd.DataFrame,
    *,
    label: str,
    item: str | None = None,
    judges: Names | None = None,
    seated: Names | None = None,
    pass_words: Values = (),
    fail_words: Values = (),
    unusable_words: Values = (),
    pass_if: Names = (),
    columns: Mapping[str, str] | None = None,
    exact_item_ids: bool = False,
    seed: int = DEFAULT_SEED,
    at_least: Mapping[str, float] | None = None,
    scale: str = "pass-fail",
    low: float | None = None,
    high: float | None = None,
    options: Values | None = None,
    criteria: Names = (),
) -> pd.DataFrame:
    """Score each judge's column against the ``label`` column, as ``stamp score`` does a file.

    Returns a row for each figure, indexed by its id. Raises ``InputError`` for bad input, where a row's number
    is its position, from 0.
    """
    if not isinstance(dataframe, pd.DataFrame):
        raise InputError(f"score takes a pandas DataFrame, and was given a {type(dataframe).__name__}.")
    reading = table_options(
        pass_words=_texts(pass_words),
        fail_words=_texts(fail_words),
        unusable_words=_texts(unusable_words),
        pass_if=_texts(pass_if),
        columns=dict(columns or {}),
        exact_item_ids=exact_item_ids,
    )
    sheet = _as_sheet(dataframe)
    sha256 = hashlib.sha256(sheet.cells.to_csv(index=False).encode()).hexdigest()
    layout = Layout(_texts(label), None if item is None else as_text(item), _texts(judges), _texts(seated))
    layout = layout_on_scale(
        layout, reading, _texts(criteria), scale=scale, low=low, high=high, options=_texts(options) or None
    )
    results = score_sheet(sheet, layout, reading, plan_for_sheet(layout, seed, at_least), sha256)
    outcomes = {judge.name: results.of(judge.name, "outcome") for judge in results.judges}
    about_passes = [f"{name} passes. {one['warning']}" for name, one in outcomes.items() if one.get("warning")]
    for warning in (*results.warnings, *about_passes):
        warnings.warn(warning, stacklevel=2)
    return _as_table(results)


def load_tables(volume: str, workspace: Folder = None) -> dict[str, pd.DataFrame]:
    """A volume's ``draws``, ``labels`` and ``gradings``, and any other table that a run made from these files.

    Until the files have been run, ``gradings`` has only the recorded ones. Held-out draws keep their text.
    """
    from stamp_dagster.pipeline import read_volume  # These import pandera and DuckDB, which `score` does not need.
    from stamp_dagster.warehouse.stored import current_tables

    paths = _workspace(workspace)
    read = read_volume(paths, volume, enforce=False)
    given = {"draws": read.draws.copy(), "labels": read.labels.copy(), "gradings": read.gradings.copy()}
    return given | current_tables(paths, read.study)


def load_figures(volume: str, workspace: Folder = None) -> pd.DataFrame:
    """The figures of a volume's last run: a row for each, indexed by its id."""
    from stamp_dagster.warehouse.changes import changes_since

    paths = _workspace(workspace)
    path = paths.reports / volume / "figures.json"
    if not (is_name(volume) and path.is_file()):
        near = "" if volume in paths.volumes() else suggest(volume, paths.volumes())
        raise InputError(f"{quote(volume)} has no figures in {paths.reports}.{near or ' Make them with `stamp run`.'}")
    try:
        results = Results.model_validate_json(Source.read(path).data)
    except ValidationError as error:
        raise InputError(f"{path}: these are not figures that this version reads. Run the volume again.") from error
    for name, what in changes_since(paths, volume, results.sources).items():
        warnings.warn(f"{name} {what} since these figures were made. Run {volume} again.", stacklevel=2)
    return _as_table(results)


def plan_for_sheet(layout: Layout, seed: int | None, at_least: Mapping[str, object] | None) -> IntakePlan:
    if len(set(layout.labels)) != 1:
        raise InputError(
            f"A sheet is scored against one column of labels, and was given {len(layout.labels)}. Name one. To use "
            "several labellers, make a volume with `stamp import`, which takes --label for each."
        )
    try:
        intake = Intake(at_least=read_bars({} if at_least is None else at_least))
        refuse_idle_bars(intake.at_least, [layout.scale])
    except ValueError as error:
        raise InputError(f"Your own bars: {error}") from error
    try:
        return IntakePlan(seed=DEFAULT_SEED if seed is None else seed).model_copy(update={"intake": intake})
    except ValidationError as error:
        raise InputError(f"The seed is {seed!r}. Give a whole number from 0 to {2**32 - 1}.") from error


def score_sheet(sheet: Sheet, layout: Layout, options: TableOptions, plan: IntakePlan, sha256: str) -> Results:
    """Step four on one sheet. ``stamp score`` and ``score`` both end here."""
    volume = sheet_as_volume(sheet, layout, options, plan, sha256)
    figures = shadow_figures(volume.study, Evidence(volume.draws, volume.labels, volume.gradings))
    return gather_results(volume.study, figures)


def _texts(values: Values | None) -> list[str]:
    several = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    return [as_text(one) for one in several if one is not None]


def _as_sheet(dataframe: pd.DataFrame) -> Sheet:
    named = [name for name in dataframe.index.names if name is not None and name not in dataframe.columns]
    table = (dataframe.reset_index(named) if named else dataframe).reset_index(drop=True)
    cells = table.astype(object).where(table.notna(), "").map(as_text).astype("str")
    return Sheet("DataFrame", cells.set_axis([as_text(name).strip() for name in table], axis="columns"), header_row=0)


def _as_table(results: Results) -> pd.DataFrame:
    entries = {name: one.entry() for name, one in results.figures.items()}
    table = pd.DataFrame(list(entries.values()), index=pd.Index(list(entries), name="figure_id"))
    first = ["value", "low", "high", "n", "note"]
    table = table.reindex(columns=[*first, *(name for name in table if name not in first)])
    table["value"] = pd.Series([entry["value"] for entry in entries.values()], index=table.index, dtype=object)
    return table.astype({"low": float, "high": float, "n": "Int64"})


def _workspace(folder: Folder) -> Workspace:
    return Workspace.current() if folder is None else Workspace(Path(folder).expanduser().resolve())
