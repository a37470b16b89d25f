"""Label Studio's exports. A task is a draw, an annotation a label, and a prediction a grading."""

import json
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import Field

from stamp_dagster.core.errors import InputError, Problems, quote, suggest
from stamp_dagster.core.words import squash
from stamp_dagster.formats.columns import rename_synonyms
from stamp_dagster.formats.criteria import as_criterion_id
from stamp_dagster.formats.held_out import is_held_out
from stamp_dagster.formats.importers.imported import Imported, SourceKind
from stamp_dagster.formats.importers.json_models import JsonModel, validated
from stamp_dagster.formats.importers.request import ImportRequest
from stamp_dagster.formats.importers.tables import draws_of, marks_of, own_held_out_header, with_own_columns
from stamp_dagster.formats.sheets import Sheet
from stamp_dagster.formats.table_files import sheet_of_records
from stamp_dagster.formats.values import as_text, without
from stamp_dagster.formats.verdict_words import grading

TOOL = "Label Studio"
_VALUE_KEYS = {"choices": "choices", "rating": "rating", "number": "number", "pairwise": "selected"}
"""The key that holds each kind of annotation's value."""
_SIDES = {"left": "A", "right": "B", "none": ""}
_STEMS = ("answer", "response", "text", "pairText", "output", "completion")
_PAIR_NAMES = {
    name: [stem + end for stem in _STEMS for end in ends] for name, ends in (("answer", "1a"), ("answer_b", "2b"))
}
_USUAL_NAMES: dict[str, Sequence[str]] = {
    "question": ("prompt", "input", "instruction"),
    "answer": ("response", "output", "completion", "text"),
}
_BOOKKEEPING = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")


class _FieldValue(JsonModel):
    type: str = ""
    from_name: str = ""
    value: dict[str, Any] = Field(default_factory=dict)


class _Annotation(JsonModel):
    id: Any = None
    completed_by: Any = None
    model_version: str | None = None
    result: list[_FieldValue] | None = None
    was_cancelled: bool = False
    created_at: str | None = None
    updated_at: str | None = None


class _Task(JsonModel):
    id: str | None = None
    data: dict[str, Any]
    meta: dict[str, Any] | None = None
    annotations: list[_Annotation] = Field(default_factory=list)
    predictions: list[_Annotation | int] = Field(default_factory=list)


def is_export(document: Any) -> bool:
    return isinstance(document, list) and any(
        isinstance(one, dict) and {"data", "annotations"} <= set(one) for one in document
    )


def is_flat_export(sheet: Sheet) -> bool:
    """Under reworded headers it must have ``lead_time`` too, since a user's own sheet may well have the others."""
    own = ("id", "annotator", "annotation_id")
    return set(own) <= set(sheet.headers) or all(map(sheet.find, (*own, "lead_time")))


def read_flat(sheet: Sheet, request: ImportRequest) -> Imported:
    """The CSV and JSON-MIN exports have a row for each annotation, and don't say which column it is in."""
    own = {name: header for name in _BOOKKEEPING if (header := sheet.find(name))}
    fields = sheet.find_each(request.layout.labels)
    if not fields:
        others = ", ".join(quote(one) for one in sheet.headers[:30] if one not in own.values())
        raise InputError(f"{sheet.name}: name the one column that holds the verdict with --label. It has {others}.")
    tasks = {}
    for number, row in zip(sheet.cells.index, sheet.cells.to_dict("records"), strict=True):
        about = {name: row[header].strip() for name, header in own.items()}
        filled = [field for field in fields if row[field].strip()]
        marks = [{"type": "choices", "from_name": one, "value": {"choices": _unpacked(row[one])}} for one in filled]
        annotation = about | {"id": about["annotation_id"], "completed_by": about["annotator"], "result": marks}
        annotations = [annotation] if filled else []
        data = {key: value for key, value in row.items() if key not in (*own.values(), *fields)}
        if annotations or not data or any(map(str.strip, data.values())):
            tasks[number] = {"id": about["id"] or f"row-{number}", "data": data, "annotations": annotations}
    found = read_tasks(sheet.name, list(tasks.values()), request, list(tasks))
    found.left_out["rows with neither a task's data nor a verdict"] += len(sheet.cells) - len(tasks)
    return found


def _unpacked(cell: str) -> Any:
    """A single choice is written bare. Anything else is JSON or, from older versions, as Python prints it."""
    if not cell.lstrip().startswith(("[", "{")):
        return cell
    for text in (cell, cell.replace("'", '"')):
        with suppress(ValueError, RecursionError):
            match json.loads(text):
                case [dict() as mark, *_] | (dict() as mark):
                    return next((mark[key] for key in _VALUE_KEYS.values() if key in mark), cell)
    return cell


def read_tasks(name: str, document: Sequence[Any], request: ImportRequest, rows: Sequence[int] = ()) -> Imported:
    """``rows`` number the tasks, where they come from a sheet."""
    numbered = dict(zip(rows or range(1, len(document) + 1), document, strict=True))
    tasks = {number: validated(_Task, raw, f"{name}, task {number}", TOOL) for number, raw in numbered.items()}
    fields = _verdict_fields(name, list(tasks.values()), request)
    given = _data(name, tasks, request)
    data = _with_usual_names(given, request)
    records = zip(tasks, data.cells.to_dict("records"), strict=True)
    held_out = {n for n, row in records if _is_held_out(f"{name}, row {n}", numbered[n], tasks[n], row)}
    data = replace(data, about_held_out=data.about_held_out or bool(held_out))
    listings = _listings(data, tasks)
    spare_ids = [f"task-{tasks[number].id or number}" for number in listings]
    found = draws_of(data.with_cells(data.cells.loc[list(listings)]), request, Problems(), spare_ids)
    found.read.append(f"{name}: a {TOOL} export, with verdicts in {', '.join(map(quote, fields))}")
    found.kind = SourceKind.TASKS
    found.fields += fields
    found.criteria = dict.fromkeys(filter(None, fields.values()), "")
    found.has_own_flag = own_held_out_header(given, request) is not None
    for draw, numbers in zip(found.draws.values(), listings.values(), strict=True):
        draw["held_out"] |= not held_out.isdisjoint(numbers)
        # A sheet has a row for each annotation, so there a second row is no news.
        found.notes["tasks that are listed again, and counted once"] += 0 if rows else len(numbers) - 1
    for header in data.headers:
        if (words := set(data.cells[header].str.upper()) - {""}) and words <= set(request.layout.scale.values):
            found.notes[f"draws with a column {quote(header)} of verdicts, which is not scored"] = len(found.draws)
    _add_tasks_verdicts(name, tasks, listings.values(), fields, request, found)
    return found


def _add_tasks_verdicts(
    name: str,
    tasks: dict[int, _Task],
    listings: Iterable[list[int]],
    fields: dict[str, str],
    request: ImportRequest,
    found: Imported,
) -> None:
    """``listings`` has the numbers of each draw's tasks, in the order of the draws."""
    may_quote = request.may_quote(found)
    faults = []
    for draw_id, numbers in zip(found.draws, listings, strict=True):
        made = _annotations([tasks[number] for number in numbers], fields, found)
        for field, criterion in fields.items():
            try:
                _add_verdicts(draw_id, made, field, criterion, request, found, may_quote)
            except ValueError as error:
                faults += [(number, f"field {quote(field)}: {error}") for number in numbers]
    problems = Problems()
    problems.add_each(name, faults)
    problems.raise_if_any()


def _listings(data: Sheet, tasks: dict[int, _Task]) -> dict[int, list[int]]:
    """The numbers under which each task is listed, by the first. A copy has its id, or its text and an annotation."""
    said = data.cells[data.find_each(("question", "messages", "answer", "answer_b"))]
    ids = data.cells[own].str.strip().tolist() if (own := data.find("draw_id")) else [one.id for one in tasks.values()]
    texts = {number: tuple(text) for number, *text in said.itertuples(name=None)}
    firsts: dict[Any, int] = {}
    listings: dict[int, list[int]] = {}
    problems = Problems()
    for (number, task), draw_id in zip(tasks.items(), ids, strict=True):
        text = texts[number]
        keys = [draw_id or number, *((as_text(one.id), text) for one in task.annotations if one.id and any(text))]
        first = next((firsts[key] for key in keys if key in firsts), number)
        if texts[first] != text:
            what = "one id has two different questions or answers. Keep the right one, or give the other its own id."
            problems.add(data.name, what, [first, number])
        firsts.update(dict.fromkeys(keys, first))
        listings.setdefault(first, []).append(number)
    problems.raise_if_any()
    return listings


def _is_held_out(where: str, raw: dict[str, Any], task: _Task, data: dict[Any, str]) -> bool:
    """The mark may be in the task's data, beside it, or in a field that a labeller filled in."""
    answers = [{mark.from_name: _value(one, mark.from_name)} for one in task.annotations for mark in one.result or ()]
    return is_held_out(where, marks_of(data), without(raw, "data", "annotations", "predictions", "drafts"), answers)


def _annotations(listed: Sequence[_Task], fields: Collection[str], found: Imported) -> list[tuple[_Annotation, bool]]:
    """People's annotations, oldest first, and then the predictions; each with whether it is a person's."""
    people = sorted(_distinct(one for task in listed for one in task.annotations), key=_time)
    predictions = [one for task in listed for one in task.predictions]
    models = _distinct(one for one in predictions if isinstance(one, _Annotation))
    found.left_out["predictions that the export only numbers"] += sum(isinstance(one, int) for one in predictions)
    for one in (*people, *models):
        for other in {mark.from_name for mark in one.result or ()} - set(fields):
            found.left_out[f"answers in the field {quote(other)}, which is not the verdict's"] += 1
    return [*((one, True) for one in people), *((one, False) for one in models)]


def _add_verdicts(
    draw_id: str,
    annotations: Sequence[tuple[_Annotation, bool]],
    field: str,
    criterion: str,
    request: ImportRequest,
    found: Imported,
    may_quote: bool,
) -> None:
    row = {"criterion_id": criterion}
    for one, label in annotations:
        value = _value(one, field)
        value = _SIDES.get(as_text(value), value) if request.layout.scale.compares else value
        judge = one.model_version or "prediction"
        if one.was_cancelled or value is None:
            found.left_out[f"annotations and predictions that were skipped or lack {quote(field)}"] += 1
        elif not label:
            if request.admits(found, f"predictions by {judge}", judge):
                verdict = request.verdict(value, judge, may_quote=may_quote)
                found.add_grading(draw_id, judge, {**row, **grading(verdict)})
        elif verdict := request.verdict(value, field, label=True, may_quote=may_quote):
            found.add_label(draw_id, _person(one), row | {"verdict": verdict, "at": _time(one)})
        else:
            found.left_out["annotations that give no verdict"] += 1


def _distinct(annotations: Iterable[_Annotation]) -> list[_Annotation]:
    return list({repr(one): one for one in annotations}.values())


def _time(annotation: _Annotation) -> str:
    return annotation.updated_at or annotation.created_at or ""


def _verdict_fields(name: str, tasks: Sequence[_Task], request: ImportRequest) -> dict[str, str]:
    """Each with its criterion. Only several fields name any."""
    marks = [mark for task in tasks for one in task.annotations for mark in one.result or ()]
    fields = list(dict.fromkeys(mark.from_name for mark in marks if mark.type in _VALUE_KEYS))
    if not marks:
        raise InputError(f"{name}: no task has been annotated. Label some, and export them again.")
    if not fields:
        kinds = ", ".join(map(quote, dict.fromkeys(mark.type for mark in marks)))
        raise InputError(
            f"{name}: it is the wrong kind of task: its annotations are {kinds}, and a verdict needs choices, "
            "a rating or a pairwise choice. Export the project in which answers were judged."
        )
    named = [one for one in fields if squash(one) in map(squash, request.layout.labels)]
    if not named and (request.layout.labels or len(fields) > 1):
        hint = suggest(request.layout.labels[0], fields) if request.layout.labels and not named else ""
        listed = ", ".join(map(quote, fields))
        raise InputError(f"{name}: its fields are {listed}. Name the one that holds the verdict with --label.{hint}")
    return {one: as_criterion_id(one) if len(named) > 1 else "" for one in named or fields}


def _data(name: str, tasks: dict[int, _Task], request: ImportRequest) -> Sheet:
    rows = ((n, {"task": task.id or n, **(task.meta or {}), **task.data}) for n, task in tasks.items())
    return replace(sheet_of_records(name, rows), about_held_out=request.about_held_out)


def _with_usual_names(sheet: Sheet, request: ImportRequest) -> Sheet:
    synonyms = _USUAL_NAMES | _PAIR_NAMES if request.layout.scale.compares else _USUAL_NAMES
    sheet = rename_synonyms(with_own_columns(sheet, request), synonyms)
    if request.layout.item and (item := sheet.find(request.layout.item)):
        sheet.cells[sheet.find("item_id") or "item_id"] = sheet.cells[item]
    return sheet


def _value(annotation: _Annotation, field: str) -> Any:
    for mark in annotation.result or ():
        if mark.from_name == field and mark.type in _VALUE_KEYS:
            value = mark.value.get(_VALUE_KEYS[mark.type])
            return (" and ".join(map(as_text, value)) or None) if isinstance(value, list) else value
    return None


def _person(annotation: _Annotation) -> str:
    """A labeller goes by their number. An address, which is all that a CSV may give, is replaced before writing."""
    who = annotation.completed_by
    who = as_text((who.get("id") or who.get("email")) if isinstance(who, dict) else who).strip()
    return who.lower() if "@" in who else f"annotator-{who or 'unknown'}"
