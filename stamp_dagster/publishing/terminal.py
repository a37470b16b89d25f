"""An explanation as lines for a terminal."""

import json
from collections.abc import Iterator
from typing import Any

from stamp_dagster.core.figures import Estimate, Figure
from stamp_dagster.core.words import counted
from stamp_dagster.publishing.explain import Explained
from stamp_dagster.report.numbers import NOT_MEASURED, decimal, interval
from stamp_dagster.warehouse.changes import in_words

_TOLD_ELSEWHERE = {"value", "low", "high", "exploratory", "note", "meaning", "formula", "seed", "resamples", "dropped"}


def value_of(figure: Figure) -> str:
    if figure.value is None:
        return NOT_MEASURED
    if isinstance(figure.value, bool | str):
        return str(figure.value).lower()
    if isinstance(figure.value, int):
        is_count = figure.formula == str(figure.value) and figure.n is not None and figure.n >= figure.value
        text = f"{figure.value:,} of {figure.n:,}" if is_count else f"{figure.value:,}"
    else:
        text = f"{figure.value:.3g}" if 0 < abs(figure.value) < 0.001 else decimal(figure.value)
    return f"{text} ({interval(figure)})" if figure.low is not None else text


def lines_of(said: Explained) -> Iterator[str]:
    figure = Estimate(**said["entry"])
    yield f"{said['figure']} = {value_of(figure)}{', exploratory' if figure.exploratory else ''}"
    if said["stale"]:
        yield f"STALE: {in_words(said['changed'])} since this was computed. Run `stamp run {said['volume']}`."
    if not said["complete"]:
        yield "The run stopped early, so this may still change."
    if said["published"] and said["published"] != said["entry"]:
        yield f"This is not the figure that was published, which is {value_of(Figure(**said['published']))}."
    yield from filter(None, [figure.meaning, figure.note, said["caveat"]])
    yield ""
    for title, lines in _sections(said, figure):
        for number, line in enumerate(lines):
            yield f"{'' if number else title:<10}{line}"


def rows_of(said: Explained) -> Iterator[str]:
    """These lines are for searching, and are not to be wrapped."""
    for title in ("draws", "left_out", "labels", "attempts"):
        if rows := said.get(title):
            yield f"\n{title.replace('_', ' ').capitalize()} ({len(rows):,})"
            for row in rows:
                yield f"  {_cells({key: cell for key, cell in row.items() if key != 'replies'})}"
                yield from (f"    reply: {_cells(reply)}" for reply in row.get("replies", ()))
    if "counts" in said and "draws" not in said:
        yield "\nAdd --full for every draw, label, attempt and raw reply."


def _sections(said: Explained, figure: Estimate) -> Iterator[tuple[str, list[str]]]:
    if formula := said["formula"]:
        yield "Formula", [f"{formula} = {said['formula_gives']}"]
    if figure.resamples:
        dropped = f", of which {figure.dropped:,} were dropped" if figure.dropped else ""
        yield "Interval", [f"seed {figure.seed}, {figure.resamples:,} resamples{dropped}"]
    elif figure.seed is not None:
        yield "Seed", [str(figure.seed)]
    if counts := said.get("counts"):
        yield "Counts", [f"{counted(counts['draws'], 'draw')} on {counted(counts['items'], 'item')}"]
        yield "Left out", [f"{n:,}: {why}" for why, n in counts["left_out"].items()] or ["none"]
    if more := {key: one for key, one in said["entry"].items() if key not in _TOLD_ELSEWHERE}:
        yield "Also", [_cells(more)]
    if tables := said.get("tables"):
        names = (one["table"] + (f" ({', '.join(one['judges'])})" if one["judges"] else "") for one in tables)
        yield "Tables", [", ".join(names)]
    if said.get("cost_usd"):
        yield "Cost", [f"${said['cost_usd']:.6f} for the replies behind it"]
    seals = [
        f"{'amended' if one['number'] else 'sealed'} by {one['by']} on {one['at'][:10]}, digest {one['digest']}"
        for one in said["seals"]
    ]
    yield "Seal", seals or ["none"]
    yield "Sources", [f"{digest}  {file}" for file, digest in said["sources"].items()]


def _cells(row: dict[str, Any]) -> str:
    """JSON quoting keeps a row on one line, so that a user's text can't pass for another row."""
    shown = {key: cell for key, cell in row.items() if cell is not None and cell != ""}
    return " ".join(f"{key}={json.dumps(cell, ensure_ascii=False)}" for key, cell in shown.items())
