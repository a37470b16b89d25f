"""The labelling page: one labeller, one draw at a time, for a browser on this machine only."""

import secrets
from contextlib import suppress
from typing import NamedTuple

from flask import Flask, abort, flash, redirect, render_template, request
from flask_wtf.csrf import CSRFError, CSRFProtect  # type: ignore[import-untyped]
from werkzeug import Response

from stamp_dagster.core.errors import StampError
from stamp_dagster.core.scale import Scale
from stamp_dagster.record.rounds import LabelEvent
from stamp_dagster.studies.labelling.session import Session, read_label

MOST_FORM_BYTES = 1_000_000
_KEPT = " Your note is kept."
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; form-action 'self'; "
    "connect-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class _Undo(NamedTuple):
    draw: str
    verdict: str | None
    answer: str


def make_app(session: Session, port: int) -> Flask:
    app = Flask(__name__)
    app.config.update(
        SECRET_KEY=secrets.token_hex(),
        # A browser shares cookies between ports, and two labellers may share a browser.
        SESSION_COOKIE_NAME=f"stamp-label-{port}",
        SESSION_COOKIE_SAMESITE="Strict",
        WTF_CSRF_TIME_LIMIT=None,
        MAX_CONTENT_LENGTH=MOST_FORM_BYTES,
        MAX_FORM_MEMORY_SIZE=MOST_FORM_BYTES,
    )
    _guard(app, port)
    app.jinja_env.globals["port"] = port
    opaque = session.opaque_ids()
    draws = {token: draw for draw, token in opaque.items()}

    def posted_draw(field: str) -> str:
        return draws.get(request.form[field]) or abort(400, "That draw is not in these rounds.")

    def as_shown(event: LabelEvent) -> _Undo:
        card = session.card(event.draw_id)
        return _Undo(opaque[event.draw_id], event.verdict and card.turned(event.verdict), card.answer)

    def keep_note() -> None:
        """A note on a draw that has since changed or gone is kept with no draw."""
        session.keep_notes([(draws.get(request.form.get("draw", ""), ""), _posted_note())])

    @app.get("/")
    def show() -> str:
        batches = session.batches()
        latest = session.latest()
        asked = draws.get(request.args.get("draw", ""))
        unfinished = [one for one in batches if asked in one.left] or [one for one in batches if one.left]
        batch = next(iter(unfinished), batches[-1])
        draw = asked if asked in batch.left else next(iter(batch.left), "")
        return render_template(
            "page.html",
            labeller=session.labeller,
            title=batch.title,
            size=batch.size,
            done=batch.size - len(batch.left),
            card=session.card(draw) if draw else None,
            draw=opaque.get(draw, ""),
            note="".join(session.notes(draw)[-1:]),
            undo=latest and as_shown(latest),
        )

    @app.post("/label")
    def label() -> Response:
        draw = posted_draw("draw")
        card = session.card(draw)
        verdict = request.form.get("verdict") or _posted_number(card.scale)
        note = _posted_note()
        if not (verdict and card.scale.is_label(verdict)):
            abort(400, f"A label is {card.scale.label_wording}.")
        saved = session.label(draw, card.turned(verdict), note)
        flash("Saved." if saved else f"That draw already had your label, which stands.{_KEPT if note else ''}")
        return redirect("/", 303)

    @app.post("/undo")
    def undo() -> Response:
        keep_note()
        undone = session.undo(posted_draw("undo"))
        said = (
            f"Your {as_shown(undone).verdict} on this draw is undone."
            if undone
            else "Nothing was undone: that page was old."
        )
        flash(said + (_KEPT if _posted_note() else ""))
        return redirect(f"/?draw={opaque[undone.draw_id]}" if undone else "/", 303)

    @app.post("/note")
    def note() -> Response:
        keep_note()
        flash(_KEPT.strip())
        return redirect("/", 303)

    return app


def _posted_note() -> str:
    return request.form.get("note", "").strip().replace("\r\n", "\n")


def _posted_number(scale: Scale) -> str | None:
    with suppress(ValueError):
        return read_label(scale, request.form.get("number", "").strip())
    return None


def _not_saved(why: str) -> str:
    """The note goes back to the labeller, in a form that can record it."""
    return render_template("page.html", trouble=why, note=_posted_note(), draw=request.form.get("draw", ""))


def _guard(app: Flask, port: int) -> None:
    hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    @app.before_request
    def refuse_other_sites() -> None:
        host = request.headers.get("Host")
        if host not in hosts:
            abort(403, "This page answers only at the address that `stamp label serve` printed.")
        same_origin = request.headers.get("Origin", f"http://{host}") == f"http://{host}"
        if not same_origin or request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
            abort(403, "This page takes no request from another site. Type its address into the browser.")

    CSRFProtect(app)

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(CSRFError)
    def out_of_date(_: CSRFError) -> tuple[str, int]:
        why = "That page was opened before the server last started. Your earlier labels are safe."
        return _not_saved(why), 400

    @app.errorhandler(OSError)
    @app.errorhandler(StampError)
    def record_failed(error: Exception) -> tuple[str, int]:
        app.logger.error("%s", error)  # It may name the volume or a draw, so the labeller is not shown it.
        why = "The record could not be read or written. The terminal that runs the server says why."
        return _not_saved(why), 500
