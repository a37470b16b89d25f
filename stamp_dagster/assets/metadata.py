"""What the UI shows beside a materialisation. It holds no held-out text."""

from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import Any

import dagster as dg
import pandas as pd

from stamp_dagster.assets.columns import column_lineage
from stamp_dagster.assets.traces import MOST_ROWS, figure_links, report_address
from stamp_dagster.core.attempts import reasons_for_stopping
from stamp_dagster.core.figures import Figures
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.split import among
from stamp_dagster.core.step import Step, call
from stamp_dagster.core.volume import Volume
from stamp_dagster.core.words import FAIL
from stamp_dagster.pipeline import gather_results, in_use
from stamp_dagster.publishing import pages
from stamp_dagster.publishing.public_plan import public_study
from stamp_dagster.record.seats import read_seats
from stamp_dagster.report.tables import Table
from stamp_dagster.report.text import shortened

PREVIEW_CHARS = 120
Show = Callable[..., Mapping[str, Any]]


def metadata_of(step: Step, table: pd.DataFrame, values: Mapping[str, Any], also_show: Show | None) -> dict[str, Any]:
    """``values`` holds all that the step was given, and its result as ``made``."""
    shows = filter(None, [step.show, also_show, _show_calls if step.paid else None, _OF_THE_WHOLE.get(step.name)])
    rows = len(table)
    volume = values["volume"].in_use()
    values = {**values, "volume": volume}
    if (split := volume.study.split) and step.is_source and "draw_id" in table:
        table = values["made"] = among(volume.draws, table)
    shown = in_use({**values, step.name: values["made"]})
    shown["made"] = shown[step.name]
    said = {key: value for show in shows for key, value in call(show, shown).items()}
    showable = _showable(step, table, values)
    return {
        "dagster/partition_row_count": rows,
        **({"split": f"Only {split.side} items are shown."} if split else {}),
        **dict(_entries(said)),
        **({"preview holds": _left_out(len(showable), rows)} if len(showable) < rows else {}),
        "preview": preview(showable),
        **column_lineage(step),
        "sources": values["study"].sources,
    }


def preview(table: pd.DataFrame) -> dg.TableMetadataValue:
    cells = table.head(MOST_ROWS).to_numpy(dtype=object, na_value="").tolist()
    return _table(list(map(str, table)), ([shortened(str(cell), PREVIEW_CHARS) for cell in row] for row in cells))


def _table(headers: list[str], rows: Iterable[list[str]]) -> dg.TableMetadataValue:
    """A table rather than Markdown, so that users' text stays text."""
    records = [dg.TableRecord(dict(zip(headers, row, strict=True))) for row in rows]
    return dg.MetadataValue.table(records, dg.TableSchema([dg.TableColumn(name) for name in headers]))


def _entries(said: Mapping[str, Any]) -> Iterable[tuple[str, Any]]:
    """A report's table is shown whole."""
    for key, value in said.items():
        if isinstance(value, Table):
            yield from [(f"{key}, note", value.note)] if value.note else []
            value = _table(list(value.headers), ([cell.text for cell in row] for row in value.rows))
        yield key, value


def _left_out(shown: int, rows: int) -> str:
    return f"{shown:,} of {rows:,} rows: at most {MOST_ROWS}, and no held-out text. `stamp sql` reads the whole table."


def _showable(step: Step, table: pd.DataFrame, values: Mapping[str, Any]) -> pd.DataFrame:
    """Of the volume's own tables, the rows of public draws. Of any other, what may be shown of every draw."""
    if step.makes_figures:
        first = islice(values["made"].items(), MOST_ROWS)
        printed = [(name, pages.printed_value(name, one), one.exploratory) for name, one in first]
        return pd.DataFrame(printed, columns=["figure_id", "value", "exploratory"])
    if step.stage == "prepare" and "draw_id" in table:
        draws = values["volume"].draws
        return table[~table["draw_id"].isin(draws.loc[draws["held_out"], "draw_id"])].head(MOST_ROWS)
    rows = step.schema.for_anyone(table.head(MOST_ROWS), values["study"])
    return step.schema.for_held_out(rows, values["study"])[step.schema.held_out_columns()]


def _show_calls(made: pd.DataFrame) -> dict[str, Any]:
    stopped = " ".join(reasons_for_stopping(made))
    graded = "verdict" in made
    causes = {str(cause): int(n) for cause, n in made["cause"].value_counts().items()}
    return {
        **({"stopped_early": stopped} if stopped else {}),
        **({"fails": int((made["verdict"] == FAIL).sum())} if graded else {}),
        "without_a_verdict" if graded else "without_an_answer": causes,
        "cost_usd": float(made["cost_usd"].sum()),
    }


def _show_plan(volume: Volume[Any]) -> dict[str, Any]:
    return {"settings": public_study(volume.study, volume.draws).plan.model_dump(mode="json")}


def _show_figures(workspace: Workspace, study: Any, made: Figures) -> dict[str, Any]:
    results = gather_results(study, made, read_seats(workspace))
    return {
        "open the report": dg.MetadataValue.url(report_address(study.volume)),
        "conclusion": pages.conclusion(results),
        "complete": results.complete,
        **{table.name: table for table in pages.headline_tables(results)},
        **figure_links(study, made),
    }


def _show_report(workspace: Workspace, study: Any, figures: Figures) -> dict[str, Any]:
    results = gather_results(study, figures, read_seats(workspace))
    return {
        "open the report": dg.MetadataValue.url(report_address(study.volume)),
        "conclusion": pages.conclusion(results),
        "scope": pages.scope(results),
        "complete": results.complete,
        "page": dg.MetadataValue.path(workspace.reports / study.volume / "index.html"),
        "every report": dg.MetadataValue.url("/reports/index.html"),
    }


_OF_THE_WHOLE: dict[str, Show] = {
    "plan": _show_plan,
    "figures": _show_figures,
    "report": _show_report,
}
"""The steps that join every study's work."""
