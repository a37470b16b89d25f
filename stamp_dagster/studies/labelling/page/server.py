"""Runs the page until Ctrl-C."""

import logging
import socket
from collections.abc import Sequence
from wsgiref.types import WSGIApplication

import waitress

from stamp_dagster.studies.labelling.page.access import MOST_FORM_BYTES, Gate, SharedPage
from stamp_dagster.studies.labelling.page.address import Address
from stamp_dagster.studies.labelling.page.app import make_app
from stamp_dagster.studies.labelling.page.links import SECRET, Link
from stamp_dagster.studies.labelling.page.live import LiveSession


def share(sessions: Sequence[LiveSession], address: Address) -> tuple[Gate, dict[str, str]]:
    """One server for them all, and each labeller's link to it."""
    pages = []
    for session in sessions:
        link = Link(session.workspace, session.volume, session.labeller)
        secret = link.issue()
        pages.append(SharedPage(link, secret, make_app(session, address, secret)))
    return Gate(pages), {page.link.labeller: f"{address.origin}/{page.secret}" for page in pages}


def _without_secrets(record: logging.LogRecord) -> bool:
    """Waitress names the path of a request that failed."""
    record.msg = SECRET.sub("...", record.getMessage())
    record.args = ()
    return True


def run(app: WSGIApplication, listener: socket.socket) -> None:
    logging.getLogger("waitress").addFilter(_without_secrets)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # It warns whenever a request has to wait.
    waitress.serve(
        app,
        sockets=[listener],
        max_request_body_size=MOST_FORM_BYTES,
        clear_untrusted_proxy_headers=False,  # None is believed, but a page that is not shared refuses them.
        _quiet=True,
    )
