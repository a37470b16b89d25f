"""Every figure of a volume from its rows alone, through the steps that a run takes."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from stamp_dagster.core.figures import Figures
from stamp_dagster.core.selection import Selection
from stamp_dagster.core.study import Study
from stamp_dagster.core.tables import Tables
from stamp_dagster.pipeline import graph, run_step


def recompute(study: Study, tables: Tables) -> Figures:
    return dict(_steps(study, tables))["figures"]


def retraced(study: Study, tables: Tables, known: Figures) -> Figures:
    """The known figures, each with its subject and its selection."""
    return dict(retrace_steps(study, tables, known))["figures"]


def retrace_steps(study: Study, tables: Tables, known: Figures) -> Iterator[tuple[str, Figures]]:
    """Only the known values are kept, and later steps go by them, so no time is spent on intervals."""
    return _steps(study.model_copy(update={"plan": study.plan.rough()}), tables, known)


def selections_of(figures: Figures) -> dict[str, Selection]:
    return {name: one.selection for name, one in figures.items() if one.selection}


def _steps(study: Study, tables: Tables, known: Figures | None = None) -> Iterator[tuple[str, Figures]]:
    """The figures of each step that makes any, in order. ``tables`` holds the published tables.

    A figure among those ``known`` keeps that value, and gains only its subject and its selection.
    """
    made: dict[str, dict[str | None, Figures]] = {}

    def input_for(name: str, judge: str | None) -> pd.DataFrame | Figures:
        own_part = judge is not None and graph()[name].dimension
        if name in made:
            parts = [made[name].get(judge, {})] if own_part else made[name].values()
            return {figure_id: one for part in parts for figure_id, one in part.items()}
        return tables[name][tables[name]["judge"] == judge] if own_part else tables[name]

    for step in (one for one in graph().values() if one.makes_figures):
        made[step.name] = {}
        for judge in (one for one in step.members(study) if step.applies(study, one)):
            inputs: dict[str, Any] = {name: input_for(name, judge) for name in step.inputs}
            computed = run_step(step, {"study": study, "judge": judge, **inputs})
            made[step.name][judge] = (
                {key: known.get(key, one).like(one) for key, one in computed.items()} if known else computed
            )
        yield step.name, {figure_id: one for part in made[step.name].values() for figure_id, one in part.items()}
