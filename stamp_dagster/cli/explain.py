"""``stamp explain`` and ``stamp sql``: looking behind the figures."""

import json
from typing import Annotated

import typer

from stamp_dagster.cli.options import VolumeOrPath, bundle_at, volume_name
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.terminal import printable, say

MOST_ROWS_PRINTED = 200


def explain(
    volume: VolumeOrPath,
    figure: Annotated[str | None, typer.Argument(help="An id from figures.json. Default: list them.")] = None,
    full: Annotated[bool, typer.Option("--full", help="Add every draw, label, attempt and raw reply.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print all of it as JSON.")] = False,
    held_out: Annotated[bool, typer.Option("--held-out", help="Show replies about held-out draws too.")] = False,
) -> None:
    """Trace a figure to its sources. It says whether any of them has changed."""
    from stamp_dagster.publishing import explain as tracing
    from stamp_dagster.publishing.corrections import about_corrections
    from stamp_dagster.publishing.terminal import lines_of, rows_of, value_of

    workspace = Workspace.current()
    folder = bundle_at(volume, workspace)
    basis = tracing.basis_in_bundle(folder) if folder else tracing.basis_in_workspace(workspace, volume_name(volume))
    figures = basis.results.figures
    if figure is None and as_json:
        print(json.dumps(list(figures)))
    elif figure is None:
        print(printable("\n".join(f"{name} = {value_of(one)}" for name, one in figures.items())))
    elif as_json:
        print(json.dumps(tracing.explain(basis, figure, full=True, held_out=held_out), allow_nan=False))
    else:
        said = tracing.explain(basis, figure, full=full or held_out, held_out=held_out)
        say("\n".join(lines_of(said)))
        if basis.corrections.entries != []:
            say("\n".join(["", *about_corrections(basis.corrections)]))
        for line in rows_of(said):
            print(printable(line))


def sql(
    query: Annotated[str | None, typer.Argument(help="SQL. Default: print the statements that make the views.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every row, as a JSON object a line.")] = False,
) -> None:
    """Query every volume's tables, and the registers, with DuckDB."""
    import duckdb

    from stamp_dagster.report.tables import Cell, Table
    from stamp_dagster.report.terminal import print_table
    from stamp_dagster.warehouse.views import view_statements

    if not (statements := "\n".join(view_statements(Workspace.current()))):
        raise InputError("There is no table to query yet. Run `stamp run` first.")
    if query is None:
        print(printable(statements))
        return
    try:
        with duckdb.connect() as connection:
            result = connection.execute(statements).execute(query.strip() or "SHOW TABLES")
            headers = [column[0] for column in result.description or ()]
            rows = result.fetchall() if as_json else result.fetchmany(MOST_ROWS_PRINTED + 1)
    except duckdb.Error as error:
        raise InputError(f"The query failed. {error}") from error
    if as_json:
        for row in rows:
            print(json.dumps(dict(zip(headers, row, strict=True)), default=str))
        return
    cells = [[Cell("" if one is None else str(one)) for one in row] for row in rows[:MOST_ROWS_PRINTED]]
    more = f"These are the first {MOST_ROWS_PRINTED} rows. Add --json for them all." if rows[len(cells) :] else ""
    print_table(Table("query", "Result", headers, cells, more))
