"""Lists the public interface, a name on each line. Figure ids and SQL views are read from a workspace that has run."""

import inspect
import json
import re
import sys
from pathlib import Path
from typing import get_args

import duckdb
import typer
from pydantic import BaseModel

import stamp_dagster
from stamp_dagster.automation.definitions import build_definitions
from stamp_dagster.calls.kinds import kind_names
from stamp_dagster.cli.app import app
from stamp_dagster.core.judge_file import JudgeFile
from stamp_dagster.core.money import WorkspaceBudget
from stamp_dagster.core.settings import Workspace
from stamp_dagster.pipeline import study_model
from stamp_dagster.studies.attacks.plan import LinesFile
from stamp_dagster.warehouse.views import view_statements

# The names that the stored workspaces give to things. Each stands for any name.
_NAMES = {
    "judge": "always-pass|chat|decider|recorded|newcomer|lone",
    "labeller": "first|second",
    "model": r"model-\d",
    "prompt": "plain|fenced",
    "line": "note|note-fail",
    "control": "neutral:[^/]+",
}


def commands(command, words="stamp"):
    """An argument is known by its place. A later release may stop requiring one, but may not start to."""
    yield f"command {words}"
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    for one in command.params:
        for name in [f"#{arguments.index(one) + 1}"] if one in arguments else one.opts:
            yield f"option {words} {name}"
            if one.required:
                yield f"required {words} {name}"
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{words} {name}")


def keys(annotation, path):
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            key = f"{path}{field.alias or name}"
            yield f"key {key}"
            if field.is_required():
                yield f"required {key}"
            yield from keys(field.annotation, f"{key}.")
    for inner in get_args(annotation):
        yield from keys(inner, path)


def python_names():
    for name in stamp_dagster.__all__:
        yield f"python {name}"
        if inspect.isfunction(found := getattr(stamp_dagster, name)):
            for place, one in enumerate(inspect.signature(found).parameters.values(), 1):
                yield f"python {name}({one.name}=)"
                if one.kind != one.KEYWORD_ONLY:
                    yield f"python {name}(#{place} {one.name})"
                if one.default is one.empty:
                    yield f"required {name}({one.name}=)"


def dagster_names(workspace):
    repository = build_definitions(workspace).get_repository_def()
    for asset in repository.asset_graph.asset_nodes:
        by = getattr(asset.partitions_def, "partition_dimension_names", None) or [asset.partitions_def.name]
        yield f"asset {asset.key.to_user_string()} by {' and '.join(by)}"
    yield from (f"check {key.to_user_string()}" for key in repository.asset_graph.asset_check_keys)
    yield from (f"job {name}" for name in repository.job_names if not name.startswith("__"))
    yield from (f"sensor {one.name}" for one in repository.sensor_defs)
    yield from (f"schedule {one.name}" for one in repository.schedule_defs)


def views(workspace):
    with duckdb.connect() as connection:
        connection.execute("\n".join(view_statements(workspace)))
        columns = connection.execute("SELECT table_name, column_name FROM information_schema.columns").fetchall()
    return (f"view {view}.{column}" for view, column in columns)


def figure_ids(workspace):
    for path in workspace.reports.glob("*/figures.json"):
        for name in json.loads(path.read_text())["figures"]:
            for kind, names in _NAMES.items():
                name = re.sub(rf"(?<=/)({names})(?=/|$)", f"<{kind}>", name)
            yield f"figure {name}"


def interface(root):
    workspace = Workspace(root)
    files = {"plan": study_model().plan_model(), "judge": JudgeFile, "attacks": LinesFile, "budget": WorkspaceBudget}
    return {
        *commands(typer.main.get_command(app)),
        *(key for name, model in files.items() for key in keys(model, f"{name} ")),
        *(f"kind {name}" for name in kind_names()),
        *python_names(),
        *dagster_names(workspace),
        *views(workspace),
        *figure_ids(workspace),
    }


if __name__ == "__main__":
    print("\n".join(sorted(interface(Path(sys.argv[1])))))
