"""``stamp cluster``, ``stamp worker`` and ``stamp record``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stamp_dagster.cli import calls
from stamp_dagster.cli.workspace import Port, current_workspace, listen_on
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.terminal import say

if TYPE_CHECKING:
    from stamp_dagster.record.journal.storage import Servers

record = typer.Typer(
    help="Deal with failing calls, and back up or move the record.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
for command in (calls.owed, calls.unusable, calls.retry):
    record.command()(command)
Runs = Annotated[int, typer.Option(min=1, max=64, help="How many runs a worker executes at once.")]


def cluster(
    workers: Annotated[int, typer.Option(min=1, max=64, help="How many Celery workers to start.")] = 2,
    runs: Runs = 1,
    port: Port = 3000,
    move: Annotated[bool, typer.Option("--move", help="First move a SQLite journal into PostgreSQL.")] = False,
) -> None:
    """Start PostgreSQL, Redis, Celery workers and the UI, on loopback. Ctrl-C stops them."""
    from stamp_dagster.automation.cluster.local import serve

    workspace = current_workspace()
    listen_on(port).close()
    serve(workspace, workers=workers, runs=runs, port=port, move=move, say=lambda text: print(text, flush=True))


def worker(runs: Runs = 1) -> None:
    """Execute the runs that Dagster's daemon hands out. It uses the servers that resources/storage.toml names."""
    workspace = current_workspace()
    servers = _servers(workspace)

    from stamp_dagster.automation.cluster.worker import work

    work(workspace, servers.broker, runs)


@record.command()
def move() -> None:
    """Move the journal and the ledger from SQLite to the empty database that resources/storage.toml names."""
    from stamp_dagster.record.journal import moving

    workspace = current_workspace()
    say(f"Moved the journal. {moving.summary(moving.move(workspace.record, _servers(workspace).database))}")
    say("record/journal.sqlite stays as a copy from before the move. No command will use it.")


@record.command()
def backup(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder that does not exist yet.")]) -> None:
    """Copy the whole record, from either store. To restore it, put the copy in place of record/."""
    from stamp_dagster.record.journal import moving

    say(f"Wrote {folder}. {moving.summary(moving.back_up(current_workspace().record, folder))}")


def _servers(workspace: Workspace) -> "Servers":
    from stamp_dagster.record.journal.storage import STORAGE_FILE, read_servers

    if (servers := read_servers(workspace.root)) is None:
        raise InputError(
            f"{STORAGE_FILE} is missing. In it, set database_env and broker_env to the names of the variables that "
            "hold PostgreSQL's and Redis's addresses. For servers on this machine, use `stamp cluster`."
        )
    return servers
