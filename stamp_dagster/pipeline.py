"""What is joined from the studies: the whole plan, and the graph of their steps."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import pandas as pd
from pandera.typing import Series
from pydantic import create_model

from stamp_dagster.core.figures import Figures, as_dev, mark_exploratory, under_usual_ids
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.split import on_side
from stamp_dagster.core.step import FIRST_STEPS, STAGES, Step, call, parameters_of, step
from stamp_dagster.core.study import Study
from stamp_dagster.core.tables import Rows, Schema
from stamp_dagster.core.volume import Volume
from stamp_dagster.record.seats import read_seats
from stamp_dagster.studies import declared, modules
from stamp_dagster.studies.grading.figures import count_owed
from stamp_dagster.studies.intake.results import gather_results as gather_results
from stamp_dagster.studies.volume.beginning import begin_run as begin_run
from stamp_dagster.studies.volume.reading import VolumeReader
from stamp_dagster.studies.volume.reading import signature as signature


@cache
def study_model() -> type[Any]:
    """The subclass of every study's ``Study``. Its plan has every study's section."""
    found = (one for module in reversed(modules("plan")) for one in vars(module).values() if isinstance(one, type))
    models = dict.fromkeys(one for one in found if issubclass(one, Study))
    leaves = tuple(one for one in models if not any(one in other.__mro__[1:] for other in models))
    plan = create_model("WholePlan", __base__=tuple(one.plan_model() for one in leaves))
    return create_model("WholeStudy", __base__=leaves, plan=(plan, ...))


@cache
def _reader() -> VolumeReader[Any]:
    return VolumeReader(study_model(), tuple(declared("resolve_plan", "resolve")))


def read_volume(workspace: Workspace, name: str, *, enforce: bool = True, to_label: bool = False) -> Volume[Any]:
    """Read and check a volume for every study. ``VolumeReader.read`` explains the options."""
    return _reader().read(workspace, name, enforce=enforce, to_label=to_label)


def _is_gathered(other: Step) -> bool:
    return other.paid or any(other.name in parameters_of(gather) for gather in declared("figures", "figures"))


@step("report", gathers=_is_gathered, reads=lambda study: study.sources)
def figures(study: Study, **gathered: Any) -> Figures:
    """Every figure that the volume publishes, with the outcome of each trial."""
    joined: Figures = {}
    for gather in declared("figures", "figures"):
        joined |= call(gather, {"study": study, **gathered})
    paid = {name: table for name, table in gathered.items() if graph()[name].paid}
    return joined | {"run/owed": count_owed(study, paid)}


class ReportFiles(Schema):
    """One row per file of the report."""

    file: Series[str]
    sha256: Series[str]

    @classmethod
    def is_made_from(cls, column: str, parent: type[Schema], source: str) -> bool:
        return column == "sha256" and (source == "entry" or source in parent.published_columns())


def _report_files(workspace: Workspace, study: Study) -> dict[str, str]:
    paths = (workspace.reports / study.volume / name for name in ("index.html", "figures.json"))
    return {workspace.relative(path): hashlib.sha256(path.read_bytes()).hexdigest() for path in paths if path.is_file()}


def _report_reads(workspace: Workspace, study: Any) -> object:
    """Its own files are among them, so that a report which is deleted or edited is drawn again."""
    judges = gather_results(study, {}, read_seats(workspace)).judges
    has_index = (workspace.reports / "index.html").is_file()
    return study.sources, study.warnings, judges, _report_files(workspace, study), has_index


@step("report", gathers=lambda other: other.published or other.stage == "report", reads=_report_reads)
def report(
    study: Any, workspace: Workspace, draw_report: Callable[..., None], figures: Figures, **gathered: pd.DataFrame
) -> Rows[ReportFiles]:
    """The page for readers, `reports/<volume>/index.html`, with `figures.json` beside it."""
    draw_report(workspace, study, gather_results(study, figures, read_seats(workspace)), gathered)
    return pd.DataFrame(list(_report_files(workspace, study).items()), columns=ReportFiles.columns())


def _place(one: Step) -> tuple[bool, int, bool]:
    return one.name not in FIRST_STEPS, STAGES.index(one.stage), "figures" in one.inputs


@cache
def graph() -> dict[str, Step]:
    """Every step by its name, stage by stage, and each after the steps that it takes."""
    found = (one for module in modules("steps") for one in vars(module).values() if isinstance(one, Step))
    waiting = sorted(dict.fromkeys(found), key=_place)
    waiting.insert(sum("figures" not in one.inputs for one in waiting), figures)
    steps: dict[str, Step] = {}
    for one in (*waiting, report):
        if one.name in steps or not steps.keys() >= set(one.parents):
            raise TypeError(f"The step {one.name} repeats a name, or takes a table that no earlier step makes.")
        gathered = [name for name, earlier in steps.items() if one.gathers and one.gathers(earlier)]
        steps[one.name] = replace(one, gathered=tuple(gathered))
    return steps


def in_use(values: Mapping[str, Any]) -> dict[str, Any]:
    """A step's inputs as it gets them. No study has to know of a split: it sees one side, under the usual ids."""
    study: Study = values["study"]
    earlier = [name for name, one in graph().items() if one.makes_figures and name != figures.name and name in values]
    return on_side(study.split, values) | {name: under_usual_ids(values[name]) for name in earlier if study.on_dev}


def run_step(one: Step, values: Mapping[str, Any]) -> Any:
    """What the step makes of these inputs. Each figure says whether it is exploratory."""
    made = one.run(in_use(values))
    if not one.makes_figures:
        return made
    marked = mark_exploratory(values["study"], made)
    return as_dev(marked) if values["study"].on_dev else marked
