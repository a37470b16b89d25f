"""``stamp judge try``."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stamp_dagster.cli.options import volume_name
from stamp_dagster.cli.workspace import current_workspace
from stamp_dagster.core.errors import StoppedError, quote
from stamp_dagster.core.terminal import say

if TYPE_CHECKING:
    from stamp_dagster.calls.exchange import Request
    from stamp_dagster.studies.grading.try_out import Exchange

_MOST_CHARS = 4_000
_MOST_VALUES = 10


def try_judge(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A file in resources/judges/.")],
    volume: Annotated[
        str, typer.Option("--volume", metavar="VOLUME", parser=volume_name, help="It gives the cap and criterion.")
    ],
    criterion: Annotated[str | None, typer.Option(metavar="NAME", help="One criterion. Default: the first.")] = None,
) -> None:
    """Send one made-up draw, under a volume's cap. Show the request, the reply and how it was read."""
    from stamp_dagster.calls.watcher import Listener
    from stamp_dagster.pipeline import read_volume
    from stamp_dagster.record.journal.ledger import Ledger
    from stamp_dagster.studies.grading.try_out import TryOut

    workspace = current_workspace()
    read = read_volume(workspace, volume, enforce=False)
    with Ledger(workspace.record) as ledger:
        try_out = TryOut(workspace, ledger, read, name.removesuffix(".toml"), criterion)
        say("\n".join([f"Request, to {try_out.request.target}", *_outline(try_out.request.body)]))
        exchange, stop = try_out.send(heard := Listener())
    if exchange:
        say("\n".join(_describe_reply(exchange, try_out.request, volume)))
    for note in heard.said:
        say(f"Note: {note}")
    if stop:
        raise StoppedError(stop.reason)


def _describe_reply(exchange: "Exchange", request: "Request", volume: str) -> Iterator[str]:
    from stamp_dagster.core.money import dollars

    reply = exchange.reply
    reading = exchange.reading
    yield "\nReply" + (f", HTTP {reply.status}" if reply.status else "")
    yield _indented(_shortened(reading.text or reply.body or "(none)"))
    yield "\nRead as"
    facts = {
        "found": _describe_stated_values(reading.text, request),
        "verdict": reading.verdict or f"none: unusable ({reading.cause})",
        "reason": _shortened(reading.reason) if reading.reason != reading.text.strip() else "",
        "probability of FAIL": "" if reading.probability is None else f"{reading.probability:.3f}",
        "model": reading.model,
        "tokens": f"{reading.input_tokens:,} in, {reading.output_tokens or 0:,} out" if reading.input_tokens else "",
        "cost": f"{dollars(exchange.cost_usd)}, booked to {volume}",
    }
    yield from _outline({name: fact for name, fact in facts.items() if fact})


def _describe_stated_values(text: str, request: "Request") -> str:
    """The values that the judge's own format picks out of its reply."""
    from stamp_dagster.calls.own_replies import stated_values

    if not (text and (form := request.reply_format)):
        return ""
    values = ", ".join(map(quote, stated_values(text, request.case, form)[:_MOST_VALUES])) or "nothing"
    where = f"by the pattern {form.pattern}" if form.pattern else f"in the field {form.field}"
    return f"{values}, {where if form.pattern or form.field else 'which is the whole reply'}"


def _outline(fields: Any, depth: int = 1) -> Iterator[str]:
    """Texts keep their own lines, so that a prompt reads as the model gets it."""
    for key, value in fields.items() if isinstance(fields, dict) else enumerate(fields, 1):
        flat = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        if isinstance(value, dict | list | tuple) and ("\\n" in flat or len(flat) > 100):
            yield from (_indented(f"{key}:", depth), *_outline(value, depth + 1))
        elif "\n" in flat:
            yield from (_indented(f"{key}:", depth), _indented(flat, depth + 1))
        else:
            yield _indented(f"{key}: {flat}", depth)


def _indented(text: str, depth: int = 1) -> str:
    return "\n".join("  " * depth + line for line in text.split("\n"))


def _shortened(text: str) -> str:
    half = _MOST_CHARS // 2
    left_out = len(text) - _MOST_CHARS
    return text if left_out <= 0 else f"{text[:half]}\n[{left_out:,} characters are left out]\n{text[-half:]}"
