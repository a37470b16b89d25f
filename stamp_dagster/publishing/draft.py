"""The report of a volume as it stands, before it is published."""

from stamp_dagster.core.results import Results
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.study import Study
from stamp_dagster.core.tables import Tables
from stamp_dagster.publishing.pages import write_index, write_report
from stamp_dagster.publishing.public_plan import public_study
from stamp_dagster.publishing.recompute import retraced, selections_of
from stamp_dagster.publishing.redaction import public_tables


def draw_report(workspace: Workspace, study: Study, results: Results, tables: Tables) -> None:
    """Write a volume's report from its whole tables, and the index."""
    rows = public_tables(study, tables)
    selections = selections_of(retraced(public_study(study, tables["draws"]), rows, results.figures))
    write_report(results, workspace.reports / study.volume, rows, selections)
    write_index(workspace)
