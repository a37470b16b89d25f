"""Who may reach the page: the checks before each request, and the headers on every reply."""

import hmac
import secrets
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, abort, request
from flask_wtf.csrf import CSRFProtect  # type: ignore[import-untyped]
from markupsafe import Markup
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from stamp_dagster.studies.labelling.page.address import Address
from stamp_dagster.studies.labelling.page.links import Link

MOST_FORM_BYTES = 1_000_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; form-action 'self'; "
    "connect-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # No path, so no secret. With no-referrer, a browser would not name a form's origin either.
    "Referrer-Policy": "strict-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
    "Cache-Control": "no-store",
}
_REFUSAL = Markup(
    '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="color-scheme" content="light dark">'
    '<meta name="viewport" content="width=device-width, initial-scale=1">'
    "<title>{0}</title><main><h1>{0}</h1><p>{1}</p></main></html>"
)


def _refusal(status: int, title: str, why: str) -> Response:
    return Response(str(_REFUSAL.format(title, why)), status, _HEADERS, mimetype="text/html")


def guard(app: Flask, address: Address, secret: str) -> None:
    """``secret`` is what the path of a shared page starts with. ``Gate`` has checked it before the app is reached."""
    app.config.update(
        SECRET_KEY=secrets.token_hex(),
        # A browser shares cookies between ports, and two labellers may share a browser.
        SESSION_COOKIE_NAME=f"stamp-label-{address.port}",
        SESSION_COOKIE_PATH=f"/{secret}",
        SESSION_COOKIE_SAMESITE="Lax" if secret else "Strict",
        SESSION_COOKIE_SECURE=address.is_encrypted,
        WTF_CSRF_TIME_LIMIT=None,
        MAX_CONTENT_LENGTH=MOST_FORM_BYTES,
        MAX_FORM_MEMORY_SIZE=MOST_FORM_BYTES,
    )
    app.url_map.merge_slashes = False  # That redirect would take a browser from HTTPS to HTTP.
    hosts = {origin.partition("://")[2] for origin in address.origins}

    @app.before_request
    def refuse_other_sites() -> None:
        headers = request.headers
        if headers.get("Host", "").lower() not in hosts:
            abort(403, "This page answers only at the address that `stamp label serve` printed. See its --url.")
        if not secret and ("Forwarded" in headers or "X-Forwarded-For" in headers):
            abort(403, "This page is not shared. See `stamp label serve --help`.")
        follows_link = secret and request.method == "GET"  # From a mail or a chat, which is another site.
        from_elsewhere = headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        if headers.get("Origin", address.origin) not in address.origins or (from_elsewhere and not follows_link):
            abort(403, "This page takes no request from another site. Type its address into the browser.")

    CSRFProtect(app)

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> Response:
        return _refusal(error.code or 500, error.name, error.description or "")


class SharedPage(NamedTuple):
    link: Link
    secret: str
    app: WSGIApplication


class Gate:
    """Passes a request to the page whose secret starts its path. Every other request gets one and the same refusal."""

    def __init__(self, pages: Sequence[SharedPage]) -> None:
        self._pages = pages

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        given, _, path = environ.get("PATH_INFO", "").removeprefix("/").partition("/")
        for page in self._pages:
            if hmac.compare_digest(given.encode(), page.secret.encode()) and page.link.secret() == page.secret:
                return page.app(environ | {"SCRIPT_NAME": f"/{page.secret}", "PATH_INFO": f"/{path}"}, start_response)
        why = "This link is incomplete, or no longer works. Ask whoever sent it for yours."
        return _refusal(404, "Not Found", why)(environ, start_response)
