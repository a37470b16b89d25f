"""What the ``stamp label`` commands share: reading a volume to label, and saying where its labelling stands."""

from typing import TYPE_CHECKING

from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.terminal import say

if TYPE_CHECKING:
    from stamp_dagster.core.volume import Volume
    from stamp_dagster.studies.labelling.plan import LabellingStudy
    from stamp_dagster.studies.labelling.session import Session


def read_to_label(name: str, *by: str | None) -> "tuple[Workspace, Volume[LabellingStudy]]":
    """``by`` holds labellers' names as they were typed, which may be mistakes."""
    from stamp_dagster.pipeline import read_volume
    from stamp_dagster.studies.labelling.names import similar_name_warning

    workspace = Workspace.current()
    volume = read_volume(workspace, name, to_label=True)
    for typed in filter(None, by):
        if warning := similar_name_warning(workspace, volume, typed):
            say(warning)
    return workspace, volume


def say_progress(session: "Session") -> None:
    from stamp_dagster.studies.labelling.progress import progress_lines

    for line in progress_lines(session):
        say(line)


def say_follow_up(workspace: Workspace, volume: "Volume[LabellingStudy]") -> None:
    from stamp_dagster.pipeline import read_volume
    from stamp_dagster.studies.labelling.progress import follow_up_lines

    for line in follow_up_lines(workspace, volume, read_volume):
        say(line)
