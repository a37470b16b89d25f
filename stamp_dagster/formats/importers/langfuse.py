"""Langfuse's exports: its scores, which are a long table, and its traces, which give them their text."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from stamp_dagster.core.errors import Problems
from stamp_dagster.formats.columns import name_columns
from stamp_dagster.formats.held_out import held_out_flags
from stamp_dagster.formats.importers.imported import Imported, SourceKind
from stamp_dagster.formats.importers.request import ImportRequest
from stamp_dagster.formats.importers.tables import draws_of, with_own_columns, with_verdicts, without_columns
from stamp_dagster.formats.importers.turns import asked, text_of, turn_of
from stamp_dagster.formats.long_scores import join_long, split_long
from stamp_dagster.formats.score_sheet import KNOWN
from stamp_dagster.formats.sheets import Sheet
from stamp_dagster.formats.values import Fields, as_text

_TRACE_COLUMNS = ("id", "input", "output")


def is_page(document: Any) -> bool:
    """Of the public API's list of scores."""
    return isinstance(document, dict) and isinstance(document.get("data"), list) and "meta" in document


def may_be_traces(sheet: Sheet) -> bool:
    """It is, if it comes beside a long table of scores."""
    return all(map(sheet.find, _TRACE_COLUMNS)) and not sheet.find("draw_id")


def read_scores(sheets: Sequence[Sheet], request: ImportRequest) -> Imported:
    """Beside other sources, an option that names no column of these is taken to be for one of them."""
    problems = Problems()
    sheet = join_long(sheets)
    layout = request.layout
    options = request.options
    if not request.alone:
        sheet = with_own_columns(sheet, request)
        layout = replace(layout, item=layout.item and sheet.find(layout.item))
        options = without_columns(options)
    found = with_verdicts(split_long(sheet, layout, options, problems), "a long table of scores", request, problems)
    return replace(found, kind=SourceKind.VERDICTS)


def read_traces(sheet: Sheet, request: ImportRequest) -> Imported:
    """Its own columns of scores are left: they are averages, and don't say whether a person gave them."""
    problems = Problems()
    item = request.layout.item and sheet.find(request.layout.item)
    sheet = name_columns(with_own_columns(sheet, request), [], [*_TRACE_COLUMNS, "held_out"], problems)
    given = sheet.cells
    notes = Imported()
    made = pd.DataFrame(
        [_asked(_decoded(text), notes) for text in given["input"]], given.index, ["question", "messages"]
    )
    made = made.fillna("").assign(
        draw_id=given["id"], answer=[_answer(_decoded(one), notes) for one in given["output"]]
    )
    table = given[sheet.find_each(KNOWN)]
    table = table.assign(**{name: made[name] for name in made.columns if not sheet.find(name)})
    table["held_out"] = held_out_flags(sheet, problems)
    if item:
        table["item_id"] = given[item]
    found = draws_of(Sheet(sheet.name, table, about_held_out=sheet.private), request, problems, ())
    return replace(found, read=[f"{sheet.name}: traces, read for their text and tags alone"], left_out=notes.left_out)


def _decoded(text: str) -> Any:
    """A trace holds plain text, or JSON."""
    with suppress(ValueError, RecursionError):
        return json.loads(text) if text.startswith(("{", "[", '"')) else text
    return text


def _asked(given: Any, notes: Imported) -> Fields:
    turns = given.get("messages") if isinstance(given, dict) else given
    if isinstance(turns, list) and turns and all(isinstance(one, dict) and "role" in one for one in turns):
        return asked([turn_of(one, notes) for one in turns])
    return {"question": as_text(given)}


def _answer(output: Any, notes: Imported) -> str:
    match output:
        case {"role": "assistant", "content": content, **rest} if not any(rest.values()):
            return text_of(content, notes)
    return as_text(output)
