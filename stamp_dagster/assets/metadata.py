"""What the UI shows beside a materialisation. It holds no held-out text."""

from collections.abc import Callable, Mapping
from itertools import islice
from typing import Any

import dagster as dg
import pandas as pd

from stamp_dagster.assets.columns import column_lineage
from stamp_dagster.assets.lineage import figure_links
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

PREVIEW_ROWS = 8
PREVIEW_CHARS = 120


def metadata_of(step: Step, table: pd.DataFrame, values: Mapping[str, Any]) -> dict[str, Any]:
    """``values`` holds all that the step was given, and its result as ``made``."""
    shows = filter(None, [step.show, _show_calls if step.paid else None, _OF_THE_WHOLE.get(step.name)])
    rows = len(table)
    volume = values["volume"].in_use()
    values = {**values, "volume": volume}
    if (split := volume.study.split) and step.is_source and "draw_id" in table:
        table = values["made"] = among(volume.draws, table)
    shown = in_use({**values, step.name: values["made"]})
    shown["made"] = shown[step.name]
    return {
        "dagster/partition_row_count": rows,
        **({"split": f"Only {split.side} items are shown."} if split else {}),
        **{key: value for show in shows for key, value in call(show, shown).items()},
        "preview": preview(_showable(step, table, values)),
        **column_lineage(step),
        "sources": values["study"].sources,
    }


def preview(table: pd.DataFrame, rows: int = PREVIEW_ROWS) -> dg.TableMetadataValue:
    """The first rows, as a table rather than Markdown, so that users' text stays text."""
    records = [
        dg.TableRecord({str(name): "" if pd.isna(cell) else str(cell)[:PREVIEW_CHARS] for name, cell in row.items()})
        for row in table.head(rows).to_dict("records")
    ]
    return dg.MetadataValue.table(records, dg.TableSchema([dg.TableColumn(str(name)) for name in table.columns]))


def _showable(step: Step, table: pd.DataFrame, values: Mapping[str, Any]) -> pd.DataFrame:
    """Of the volume's own tables, the rows of public draws. Of any other, what may be shown of every draw."""
    if step.makes_figures:
        first = islice(values["made"].items(), PREVIEW_ROWS)
        rows = [(name, pages.printed_value(name, one), one.exploratory) for name, one in first]
        return pd.DataFrame(rows, columns=["figure_id", "value", "exploratory"])
    if step.stage == "prepare" and "draw_id" in table:
        draws = values["volume"].draws
        return table[~table["draw_id"].isin(draws.loc[draws["held_out"], "draw_id"])]
    return step.schema.for_held_out(table.head(PREVIEW_ROWS), values["study"])[step.schema.held_out_columns()]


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


def _show_figures(study: Any, made: Figures) -> dict[str, Any]:
    results = gather_results(study, made)
    headlines = {
        table.name: pd.DataFrame([[cell.text for cell in row] for row in table.rows], columns=table.headers)
        for table in pages.headline_tables(results)
    }
    return {
        "conclusion": pages.conclusion(results),
        "complete": results.complete,
        **{name: preview(table, len(table)) for name, table in headlines.items()},
        **figure_links(study, made),
    }


def _show_report(workspace: Workspace, study: Any, figures: Figures) -> dict[str, Any]:
    results = gather_results(study, figures, read_seats(workspace))
    return {
        "conclusion": pages.conclusion(results),
        "scope": pages.scope(results),
        "complete": results.complete,
        "page": dg.MetadataValue.path(workspace.reports / study.volume / "index.html"),
    }


_OF_THE_WHOLE: dict[str, Callable[..., dict[str, Any]]] = {
    "plan": _show_plan,
    "figures": _show_figures,
    "report": _show_report,
}
"""The steps that join every study's work."""
