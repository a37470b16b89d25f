"""One labeller's routes: one draw at a time."""

from contextlib import suppress
from typing import NamedTuple

from flask import Flask, abort, flash, redirect, render_template, request, url_for
from flask_wtf.csrf import CSRFError  # type: ignore[import-untyped]
from markupsafe import Markup
from werkzeug import Response
from werkzeug.exceptions import BadRequest

from stamp_dagster.core.errors import StampError
from stamp_dagster.core.scale import Scale
from stamp_dagster.core.terminal import printable
from stamp_dagster.core.words import counted
from stamp_dagster.record.rounds import LabelEvent
from stamp_dagster.studies.labelling.display.characters import exactly
from stamp_dagster.studies.labelling.display.markdown import Budget
from stamp_dagster.studies.labelling.display.text import Views, one_line, views
from stamp_dagster.studies.labelling.page.access import guard
from stamp_dagster.studies.labelling.page.address import Address
from stamp_dagster.studies.labelling.page.live import LiveSession
from stamp_dagster.studies.labelling.session import Card, Session, read_label

_KEPT = " Your note is kept."
_TOOL_ROLES = ("tool", "function", "ipython")


class _Undo(NamedTuple):
    draw: str
    verdict: str | None
    answer: Markup


class _CardViews(NamedTuple):
    answer: Views
    answer_b: Views
    criterion: Views
    context: Views
    turns: list[tuple[Markup, Views]]


def make_app(live: LiveSession, address: Address, secret: str = "") -> Flask:
    """A page with a ``secret`` is shared, and belongs behind a ``Gate``."""
    app = Flask(__name__)
    guard(app, address, secret)
    app.jinja_env.globals.update(port=address.port, shared=bool(secret), counted=counted)

    @app.get("/")
    def show() -> str:
        session = live.current()
        batches = session.batches()
        latest = session.latest()
        asked = _draw_of(session, request.args.get("draw"))
        unfinished = [one for one in batches if asked in one.left] or [one for one in batches if one.left]
        batch = next(iter(unfinished), batches[-1])
        draw = asked if asked in batch.left else next(iter(batch.left), "")
        card = session.card(draw) if draw else None
        return render_template(
            "page.html",
            labeller=session.labeller,
            batch=batch,
            kept_back=sum(one.kept_back for one in batches),
            card=card,
            shown=card and _views_of(card),
            draw=session.opaque_ids.get(draw, ""),
            note="".join(session.notes(draw)[-1:]),
            undo=latest and _as_shown(session, latest),
        )

    @app.get("/left")
    def left() -> dict[str, int]:
        """A finished page asks this, to learn of a new round."""
        return {"left": sum(len(one.left) for one in live.current().batches())}

    @app.post("/label")
    def label() -> Response:
        session = live.current()
        if not (draw := _draw_of(session, request.form.get("draw"))):
            abort(400, "That draw has changed, or is no longer offered.")
        card = session.card(draw)
        verdict = request.form.get("verdict") or _posted_number(card.scale)
        note = _posted_note()
        if not (verdict and card.scale.is_label(verdict)):
            abort(400, f"A label is {card.scale.label_wording}.")
        saved = session.label(draw, card.turned(verdict), note)
        return _onward("Saved." if saved else f"That draw already had your label, which stands.{_KEPT if note else ''}")

    @app.post("/undo")
    def undo() -> Response:
        session = live.current()
        _keep_note(session)
        kept = _KEPT if _posted_note() else ""
        if (undone := session.undo(_draw_of(session, request.form.get("undo")))) is None:
            return _onward(f"Nothing was undone: that page was old.{kept}")
        shown = _as_shown(session, undone)
        return _onward(f"Your {shown.verdict} on this draw is undone.{kept}", shown.draw)

    @app.post("/note")
    def note() -> Response:
        _keep_note(live.current())
        return _onward(_KEPT.strip())

    @app.errorhandler(CSRFError)
    def out_of_date(_: CSRFError) -> tuple[str, int]:
        return _trouble("That page was opened before the server last started. Your earlier labels are safe."), 400

    @app.errorhandler(BadRequest)
    def bad_form(error: BadRequest) -> tuple[str, int]:
        return _trouble(error.description), 400

    @app.errorhandler(OSError)
    @app.errorhandler(StampError)
    def record_failed(error: Exception) -> tuple[str, int]:
        # It may name the volume or a draw, so the labeller is not shown it.
        app.logger.error("%s", printable(str(error)))
        why = "The draws or the labels could not be read or written. The terminal that runs the server says why."
        return _trouble(why), 500

    return app


def _views_of(card: Card) -> _CardViews:
    """The answers come first, so a long conversation does not leave them unformatted."""
    budget = Budget()
    answer, answer_b, criterion, context = (
        views(text, budget) for text in (card.answer, card.answer_b, card.criterion or "None is given.", card.context)
    )
    turns = [(exactly(role), views(text, budget, is_output=role.lower() in _TOOL_ROLES)) for role, text in card.turns]
    return _CardViews(answer, answer_b, criterion, context, turns)


def _as_shown(session: Session, event: LabelEvent) -> _Undo:
    card = session.card(event.draw_id)
    return _Undo(session.opaque_ids[event.draw_id], event.verdict and card.turned(event.verdict), one_line(card.answer))


def _onward(message: str, draw: str | None = None) -> Response:
    flash(message)
    return redirect(url_for("show", draw=draw), 303)


def _trouble(why: str) -> str:
    """The note goes back to the labeller, in a form that can record it."""
    return render_template("trouble.html", why=why, note=_posted_note(), draw=request.form.get("draw", ""))


def _draw_of(session: Session, opaque: str | None) -> str:
    """Blank for a draw that has changed or gone."""
    return next((draw for draw, own in session.opaque_ids.items() if own == opaque), "")


def _keep_note(session: Session) -> None:
    session.keep_notes([(_draw_of(session, request.form.get("draw")), _posted_note())])


def _posted_note() -> str:
    return request.form.get("note", "").strip().replace("\r\n", "\n")


def _posted_number(scale: Scale) -> str | None:
    with suppress(ValueError):
        return read_label(scale, request.form.get("number", "").strip())
    return None
