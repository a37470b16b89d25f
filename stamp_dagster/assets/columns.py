"""A step's columns, and what each is made from, as Dagster shows them."""

from collections import defaultdict
from functools import cache
from typing import Any

import dagster as dg

from stamp_dagster.core.step import Step
from stamp_dagster.pipeline import graph
from stamp_dagster.warehouse.freshness import PLAN


def column_schema(step: Step) -> dg.TableSchema:
    columns = step.schema.to_schema().columns.items()
    return dg.TableSchema(
        [
            dg.TableColumn(name, str(one.dtype), one.description, dg.TableColumnConstraints(one.nullable, one.unique))
            for name, one in columns
        ]
    )


@cache
def column_lineage(step: Step) -> dict[str, Any]:
    """For each column of a table, the columns of the tables directly upstream that it is made from.

    Open-source Dagster stores its own form of this but does not show it, so it is given as a table too.
    """
    if not step.parents:
        return {}
    deps = {}
    alike: dict[str, list[str]] = defaultdict(list)
    for column in step.schema.columns():
        used = {parent: sources for parent in sorted(step.parents) if (sources := _sources(step, column, parent))}
        deps[column] = [dg.TableColumnDep(parent, one) for parent, sources in used.items() for one in sources]
        alike["; ".join(f"`{parent}`: {', '.join(sources)}" for parent, sources in used.items())].append(column)
    if step.is_source:
        alike = {"the same columns of the volume's own file, read as `plan` says": list(deps)}
    rows = (f"| {', '.join(columns)} | {made_from or 'no upstream column'} |" for made_from, columns in alike.items())
    return {
        "dagster/column_lineage": dg.TableColumnLineage(deps),
        "column lineage": dg.MetadataValue.md("\n".join(["| Columns | Made from |", "| --- | --- |", *rows])),
    }


def _sources(step: Step, column: str, parent: str) -> list[str]:
    if parent == PLAN:
        return ["study"]
    schema = graph()[parent].schema
    return [source for source in schema.columns() if step.schema.is_made_from(column, schema, source)]
