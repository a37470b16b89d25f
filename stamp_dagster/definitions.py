"""The code location that ``workspace.yaml`` names."""

import dagster as dg

from stamp_dagster.automation.definitions import build_definitions
from stamp_dagster.core.settings import Workspace
from stamp_dagster.resources.dagster_internals import fork_runs_from


@dg.definitions
def defs() -> dg.Definitions:
    fork_runs_from("stamp_dagster.automation.preload")
    return build_definitions(Workspace.current())
