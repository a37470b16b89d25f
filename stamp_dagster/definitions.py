"""The code location that ``workspace.yaml`` names."""

import dagster as dg

from stamp_dagster.automation.definitions import build_definitions
from stamp_dagster.core.settings import Workspace


@dg.definitions
def defs() -> dg.Definitions:
    return build_definitions(Workspace.current())
