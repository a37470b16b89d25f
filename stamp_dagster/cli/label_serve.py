"""``stamp label serve`` and ``revoke``: the labelling page, for this machine or shared by secret links."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from stamp_dagster.cli.label_volume import read_to_label, say_progress
from stamp_dagster.cli.options import VolumeName
from stamp_dagster.cli.workspace import listen_on
from stamp_dagster.core.errors import InputError, quote
from stamp_dagster.core.settings import LOOPBACK, Workspace
from stamp_dagster.core.terminal import say, warn

if TYPE_CHECKING:
    from stamp_dagster.studies.labelling.page.live import LiveSession

SHARED_PORT = 8765
"""Always the same, so that links outlast a restart."""
_STOP = "Ctrl-C stops the server. Every label is already saved."


def serve(
    volume: VolumeName,
    by: Annotated[list[str], typer.Option(metavar="NAME", help="The labeller. With --share, repeat it for each.")],
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help=f"Default: a free one, or {SHARED_PORT} with --share.")
    ] = None,
    share: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Listen at this address of this machine, with a secret link for each."),
    ] = None,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="Where a TLS proxy or a tunnel offers the shared page.")
    ] = None,
    held_out: Annotated[bool, typer.Option("--held-out", help="Let a shared page show held-out items.")] = False,
) -> None:
    """Serve the labelling page, to this machine only unless it is shared. The same command resumes."""
    from stamp_dagster.pipeline import read_volume
    from stamp_dagster.studies.labelling.page.live import LiveSession
    from stamp_dagster.studies.labelling.session import Session

    to_share = f"Add --share ADDRESS, which is {LOOPBACK} for this machine alone."
    if share is None and url is not None:
        raise InputError(f"--url needs secret links. {to_share}")
    if share is None and by[1:]:
        warn(
            f"Warning: --by is given {len(by)} times, and only the last is used. Several need secret links. {to_share}"
        )
        by = by[-1:]
    if len({name.casefold() for name in by}) < len(set(by)):
        raise InputError("Two of these names differ only in letter case. Give each labeller once.")
    workspace, read = read_to_label(volume, *by)
    held_out = held_out or share is None
    sessions = {one.labeller: one for one in (Session(workspace, read, name, held_out=held_out) for name in by)}
    for session in sessions.values():
        session.begin()
        say_progress(session)
    live = [LiveSession(workspace, read.study.volume, name, read_volume, held_out) for name in sessions]
    if share is None:
        _serve_here(live[0], port or 0)
    else:
        _serve_shared(live, share, SHARED_PORT if port is None else port, url)
    for name in sessions:
        with suppress(InputError):  # The name may have been withdrawn meanwhile, or the volume be half edited.
            say_progress(Session(*read_to_label(volume), name, held_out=held_out))


def _serve_here(session: "LiveSession", port: int) -> None:
    from stamp_dagster.studies.labelling.page import server
    from stamp_dagster.studies.labelling.page.address import Address
    from stamp_dagster.studies.labelling.page.app import make_app

    with listen_on(port) as listener:
        address = Address(LOOPBACK, listener.getsockname()[1])
        print(f"Label at {address.origin}\n{_STOP}", flush=True)
        server.run(make_app(session, address), listener)


def _serve_shared(sessions: "list[LiveSession]", host: str, port: int, url: str | None) -> None:
    from stamp_dagster.studies.labelling.page import server
    from stamp_dagster.studies.labelling.page.address import is_on_network, listen_to_share, read_url

    listener, address = listen_to_share(host, port, "" if url is None else read_url(url))
    with listener:
        gate, links = server.share(sessions, address)
        say("\nSend each labeller their own link. Whoever has it can read the draws, and label under that name.")
        for name, link in links.items():
            say(f"\n  {name}\n  {link}")
        say()
        if is_on_network(listener) or not (address.is_encrypted or url is None):
            where = "Between the proxy and this machine, plain" if address.is_encrypted else "Plain"
            say(f"{where} HTTP is not encrypted: anyone who can watch the network can read the text and the links.")
        elif url is None:
            say("Only this machine can reach that address.")
        if sessions[0].held_out:
            say("These links show held-out items too.")
        say(f"Links outlast a restart. To end one: `stamp label revoke {sessions[0].volume} NAME`.")
        print(_STOP, flush=True)
        server.run(gate, listener)


def revoke(
    volume: VolumeName, name: Annotated[str, typer.Argument(metavar="LABELLER", help="Whose link to end.")]
) -> None:
    """End a labeller's secret link, on a running server too. Their labels stay."""
    from stamp_dagster.studies.labelling.page.links import Link

    if not Link(Workspace.current(), volume, name).revoke():
        raise InputError(f"{quote(name)} has no link to {volume}. Check the name, as `stamp label serve` printed it.")
    say(f"{name}'s link no longer works. The next `stamp label serve` that shares the page with them makes a new one.")
