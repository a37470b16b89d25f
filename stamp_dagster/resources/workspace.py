"""The workspace, as a Dagster resource."""

from pathlib import Path

import dagster as dg

from stamp_dagster.core.settings import Workspace


class WorkspaceResource(dg.ConfigurableResource["WorkspaceResource"]):
    """The folder that holds the volumes and their reports."""

    root: str

    @property
    def paths(self) -> Workspace:
        return Workspace(Path(self.root))
