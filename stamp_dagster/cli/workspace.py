"""``stamp init`` and ``stamp ui``."""

import shlex
import socket
from pathlib import Path
from typing import Annotated

import typer

from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import LOOPBACK, Workspace
from stamp_dagster.core.starter import make_workspace
from stamp_dagster.core.terminal import say

Port = Annotated[int, typer.Option(min=1, max=65535, help="The port on 127.0.0.1.")]


def init(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A folder. It is made if it does not exist.")],
    examples: Annotated[bool, typer.Option("--examples", help="Add the examples that the guides use.")] = False,
) -> None:
    """Make a workspace. Files that are already there are left as they are."""
    made = make_workspace(directory, examples=examples)
    say(f"Made a workspace in {directory}." if made else f"{directory} is already a workspace.")
    then = "then `stamp run demo`" if examples else "add a volume as assets/README.md describes, then `stamp run`"
    say(f"Next: cd {shlex.quote(str(directory))}, {then} or `stamp ui`.")


def ui(port: Port = 3000) -> None:
    """Start Dagster's UI and daemon on this workspace, on loopback. Ctrl-C stops them."""
    from stamp_dagster.automation.ui import serve_ui

    workspace = current_workspace()
    listen_on(port).close()
    serve_ui(workspace, port, say=lambda text: print(text, flush=True))


def current_workspace() -> Workspace:
    workspace = Workspace.current()
    if not workspace.assets.is_dir():
        raise InputError(f"{workspace.root} is not a workspace. Make one with `stamp init DIR`.")
    return workspace


def listen_on(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(f"Port {port} can't be used ({error.strerror}). Choose another with --port.") from error
