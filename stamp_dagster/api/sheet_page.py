"""The report of one sheet, which has no workspace."""

from pathlib import Path

import pandas as pd

from stamp_dagster.api.sheets import score_volume
from stamp_dagster.core.attempts import attempts_table
from stamp_dagster.core.errors import Problems
from stamp_dagster.core.results import Results
from stamp_dagster.core.table_options import TableOptions
from stamp_dagster.core.volume import Volume
from stamp_dagster.pipeline import graph
from stamp_dagster.publishing.pages import render_page
from stamp_dagster.publishing.recompute import selections_of
from stamp_dagster.publishing.redaction import public_tables
from stamp_dagster.report.edition import OF_A_SHEET
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.volume.sheet import whole_draws


def sheet_page(volume: Volume[IntakeStudy], options: TableOptions, results: Results) -> str:
    """A page shows text, so the sheet's held-out marks count here, and an unclear one is refused."""
    problems = Problems()
    draws = whole_draws(volume, volume.study.volume, options, problems)
    problems.raise_if_any()
    width = draws["draw_id"].str.len().max()
    given = {"draws": draws, "labels": volume.labels, "gradings": attempts_table(volume.gradings)}
    tables = {"retries": graph()["retries"].schema.no_rows()}
    for name, rows in given.items():
        rows = rows.assign(draw_id="row " + rows["draw_id"].str.zfill(width))
        tables[name] = _with_published_columns(name, rows)
    public = public_tables(volume.study, tables)
    rough = volume.study.model_copy(update={"plan": volume.study.plan.rough()})
    again = score_volume(Volume(rough, public["draws"], public["labels"], public["gradings"]))
    file = Path(results.volume)  # The page may be mailed, and its downloads are named after it.
    sources = {file.name: results.sources[results.volume]}
    results = results.model_copy(update={"volume": file.stem, "title": file.name, "sources": sources})
    return render_page(results, public, selections_of(again.figures), OF_A_SHEET)


def _with_published_columns(name: str, rows: pd.DataFrame) -> pd.DataFrame:
    schema = graph()[name].schema
    lacking = {column: blank for column, blank in schema.published_columns().items() if column not in rows}
    return schema.published_schema().validate(rows.assign(**lacking)[list(schema.published_columns())])
