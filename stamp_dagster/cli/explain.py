"""``stamp explain`` and ``stamp sql``: looking behind the figures."""

import json
from pathlib import Path
from typing import Annotated

import typer

from stamp_dagster.cli.options import volume_name
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import Workspace

VolumeOrPath = Annotated[str, typer.Argument(metavar="VOLUME", help="A volume's name, or a published bundle's path.")]
MOST_ROWS_PRINTED = 200


def bundle_at(typed: str, workspace: Workspace) -> Path | None:
    """The folder that a path names. A volume's name comes first, so a copy of that name needs ``./`` before it."""
    path = Path(typed).expanduser()
    name = volume_name(typed)
    known = name in workspace.volumes() or (workspace.record / "published" / name).is_dir()
    if known and name in (typed, typed.removeprefix("assets/").rstrip("/")) and Path(name).name == name != "..":
        return None
    folder = path.parent if path.is_file() else path
    if folder.is_dir() and any((folder / one).exists() for one in ("manifest.json", "plan.json", "data")):
        return folder
    if name in workspace.volumes() or not (path.exists() or "/" in name):
        return None
    raise InputError(f"{typed} is not a published bundle. Give the folder that holds its manifest.json.")


def explain(
    volume: VolumeOrPath,
    figure: Annotated[str | None, typer.Argument(help="An id from figures.json. Default: list them.")] = None,
    full: Annotated[bool, typer.Option("--full", help="Add every draw, label, attempt and raw reply.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print all of it as JSON.")] = False,
    held_out: Annotated[bool, typer.Option("--held-out", help="Show replies about held-out draws too.")] = False,
) -> None:
    """Trace a figure to its sources. It says whether any of them has changed."""
    from stamp_dagster.core.terminal import say
    from stamp_dagster.publishing import explain as tracing
    from stamp_dagster.publishing.terminal import lines_of, value_of

    workspace = Workspace.current()
    folder = bundle_at(volume, workspace)
    basis = tracing.basis_in_bundle(folder) if folder else tracing.basis_in_workspace(workspace, volume_name(volume))
    if figure is None:
        figures = basis.results.figures
        listed = (f"{name} = {value_of(one)}" for name, one in figures.items())
        say(json.dumps(list(figures)) if as_json else "\n".join(listed))
        return
    said = tracing.explain(basis, figure, full=full or as_json or held_out, held_out=held_out)
    say(json.dumps(said, allow_nan=False) if as_json else "\n".join(lines_of(said)))


def sql(
    query: Annotated[str | None, typer.Argument(help="SQL. Default: print the statements that make the views.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every row, as a JSON object a line.")] = False,
) -> None:
    """Query every volume's tables, and the registers, with DuckDB."""
    import duckdb

    from stamp_dagster.core.terminal import say
    from stamp_dagster.report.tables import Cell, Table
    from stamp_dagster.report.terminal import print_table
    from stamp_dagster.warehouse.views import view_statements

    if not (statements := "\n".join(view_statements(Workspace.current()))):
        raise InputError("There is no table to query yet. Run `stamp run` first.")
    if query is None:
        say(statements)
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
            say(json.dumps(dict(zip(headers, row, strict=True)), default=str))
        return
    cells = [[Cell("" if one is None else str(one)) for one in row] for row in rows[:MOST_ROWS_PRINTED]]
    more = f"These are the first {MOST_ROWS_PRINTED} rows. Add --json for them all." if rows[len(cells) :] else ""
    print_table(Table("query", "Result", headers, cells, more))
