"""Tells each source's format, and joins what they hold into one set of rows."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from stamp_dagster.core.disk import Source, files_in
from stamp_dagster.core.errors import InputError, quote
from stamp_dagster.formats.grids import json_document
from stamp_dagster.formats.importers import inspect_logs, label_studio, langfuse, promptfoo, stamp_runs, tables
from stamp_dagster.formats.importers.imported import Imported, SourceKind, merge_draw
from stamp_dagster.formats.importers.request import ImportRequest
from stamp_dagster.formats.importers.turns import text_of
from stamp_dagster.formats.long_scores import holds_long_scores
from stamp_dagster.formats.score_sheet import KNOWN, LONG_HEADERS
from stamp_dagster.formats.sheets import Sheet
from stamp_dagster.formats.table_files import SUFFIXES, read_sheet, sheet_of_records
from stamp_dagster.formats.values import Fields

_NOT_READ = "files in the folder that are not logs or run files"
_READ = (*SUFFIXES, ".eval", ".json", ".ndjson", ".xlsm")


class _Text(NamedTuple):
    answer: str
    question: str
    model: str


class _SourceSheet(NamedTuple):
    source: Source
    sheet: Sheet


def gather(sources: Sequence[Path], request: ImportRequest) -> Imported:
    found = Imported()
    parts = sorted(_read_all(sources, request, found), key=lambda part: part.kind)
    for part in parts:
        # A second sheet or export is about the same draws. A second log has its own.
        if parts[0].kind is SourceKind.VERDICTS:
            for draw_id, row in part.draws.items():
                merge_draw(found.draws.setdefault(draw_id, {}), row)
            found.warnings += part.warnings
            found.absorb(part, {draw_id: draw_id for draw_id in part.draws})
        elif part.kind is SourceKind.LOG or not found.draws:
            found.warnings += part.warnings
            found.own_ids &= part.own_ids
            found.exact_item_ids = part.kind is SourceKind.LOG
            found.absorb(part, {draw_id: found.add_draw(draw_id, row) for draw_id, row in part.draws.items()})
        else:
            found.absorb(part, _match(part, found))
    if not found.draws:
        raise InputError(f"{', '.join(map(str, sources))}: there is no draw to import.")
    if (flag := request.options.columns.held_out) and not (found.has_own_flag or request.held_out):
        raise InputError(
            f"--column: no sheet or export has a column {quote(flag)}, so it would hold out nothing. "
            "Correct it. In a log, the key must be named held_out."
        )
    found.shorten_names()
    found.place_on_criteria(request.layout)
    return found


def _read_all(sources: Sequence[Path], request: ImportRequest, found: Imported) -> list[Imported]:
    """Files that are passed over are counted in ``found``."""
    paths = list({path.resolve(): path for source in sources for path in _files(source, found)}.values())
    request = replace(request, alone=len(paths) == 1)
    run = stamp_runs.run_files(paths)
    if request.run and not run:
        raise InputError("--run chooses among Protocol STAMP's runs, and there is no pilot_RUN_A.jsonl here.")
    parts = [stamp_runs.read_run(run, sources, request)] if run else []
    sheets = []
    for path in paths:
        if path in run:
            continue
        if path not in sources and (run or path.name in ("logs.json", "listing.json", "eval-set.json")):
            found.left_out[_NOT_READ] += 1
        elif isinstance(read := _read(Source.read(path), request), Imported):
            parts.append(read)
        else:
            sheets.append(read)
    return parts + _read_sheets(sheets, request)


def _files(source: Path, found: Imported) -> list[Path]:
    if not source.is_dir():
        return [source]
    files = files_in(source)
    if not (readable := [path for path in files if path.suffix.lower() in _READ]):
        raise InputError(f"{source}: the folder has no {', '.join(_READ)} file. Name the folder that holds them.")
    found.left_out[_NOT_READ] += len(files) - len(readable)
    return readable


def _read(source: Source, request: ImportRequest) -> Imported | _SourceSheet:
    """What a sheet is may depend on the others, so it is only opened."""
    if source.suffix == ".eval":
        return inspect_logs.read_eval(source, request)
    if source.suffix == ".json":
        document = json_document(source)
        if inspect_logs.is_log(document):
            return inspect_logs.read_json(source.name, document, request)
        if promptfoo.results_in(document) is not None:
            return promptfoo.read_results(source.name, document, request)
        if label_studio.is_export(document):
            return label_studio.read_tasks(source.name, document, request)
        if langfuse.is_page(document) and all(isinstance(row, dict) for row in document["data"]):
            return _SourceSheet(source, sheet_of_records(source.name, enumerate(document["data"], 1)))
        if not isinstance(document, list):
            raise InputError(
                f"{source.name}: this JSON is not an Inspect AI log, promptfoo's output, a Label Studio export or "
                "a list of rows. For Protocol STAMP's files, name the folder that holds the pilot files."
            )
        del document
    elif source.suffix not in (*_READ, ".txt"):
        raise InputError(f"{source.name}: this kind of file is not read. Give {', '.join(_READ)} files.")
    own = request.options.columns.given().values()
    wanted = [*request.layout.named, *own, *KNOWN, "verdict", "labeller", "judge", *LONG_HEADERS]
    sheet = read_sheet(source, wanted, sheet=request.options.sheet, enough=request.layout.labels or ["draw_id"])
    return _SourceSheet(source, sheet)


def _read_sheets(sheets: Sequence[_SourceSheet], request: ImportRequest) -> list[Imported]:
    """All long tables of scores are read as one, and only beside one is a sheet taken for their traces."""
    flags = [tables.own_held_out_header(one.sheet, request) for one in sheets]
    sheets = [one._replace(sheet=replace(one.sheet, about_held_out=request.about_held_out)) for one in sheets]
    long = [holds_long_scores(one.sheet, request.layout) for one in sheets]
    parts = []
    for (source, sheet), flag, is_long in zip(sheets, flags, long, strict=True):
        if is_long:
            continue
        if any(long) and langfuse.may_be_traces(sheet):
            parts.append(langfuse.read_traces(sheet, request))
        else:
            parts.append(_read_sheet(source, sheet, flag, request))
    if any(long):
        parts.append(langfuse.read_scores([one.sheet for one in compress(sheets, long)], request))
    return [replace(part, has_own_flag=any(flags)) for part in parts]


def _read_sheet(source: Source, sheet: Sheet, flag: str | None, request: ImportRequest) -> Imported:
    if label_studio.is_flat_export(sheet):
        return label_studio.read_flat(sheet, request)
    if sheet.find("item_id") and sheet.find("draw") and not sheet.find("draw_id") and not request.layout.named:
        raise InputError(
            f"{source.name}: this looks like one of Protocol STAMP's run files, which are read together. "
            "Name the folder that holds it and the pilot files. If it is a sheet, give --label or --judge."
        )
    if who := tables.rater_column(sheet, request):
        return tables.read_verdict_table(source, sheet, who, flag, request)
    return tables.read_wide(sheet, request)


def _match(part: Imported, found: Imported) -> dict[str, str]:
    """Which of the draws in ``found`` each of ``part``'s is: by its id or, lacking ids, by its text."""
    by_id = part.own_ids and found.own_ids and any(draw_id in found.draws for draw_id in part.draws)
    by_text = {} if by_id else _ids_by_text(found)
    ids = {}
    for number, (draw_id, row) in enumerate(part.draws.items(), 1):
        if by_id:
            fits = [draw_id] if draw_id in found.draws else []
        else:
            text = _text(row)
            fits = by_text.get(text) or by_text.get(text._replace(model=""), [])
        if len(fits) == 1:
            ids[draw_id] = fits[0]
        if row.get("held_out"):
            if not fits:
                raise InputError(
                    f"{part.read[0]}: its draw number {number} is held out, and matches no other source's. Correct it."
                )
            for one in fits:
                found.draws[one]["held_out"] = True
    if not ids:
        example = quote(next(iter(found.draws)))
        raise InputError(
            f"{part.read[0]}: none of its rows matches one draw of the other sources. Give it a draw_id column, with "
            f"ids such as {example}, or the same answer and question. --column names yours, as in answer=Output."
        )
    return ids


def _ids_by_text(found: Imported) -> dict[_Text, list[str]]:
    """Each draw is there with and without its question and its model, since another file may give neither."""
    ids = defaultdict(list)
    for draw_id, row in found.draws.items():
        if (text := _text(row)).answer:
            for key in {text, text._replace(model=""), text._replace(question=""), _Text(text.answer, "", "")}:
                ids[key].append(draw_id)
    return ids


def _text(row: Fields) -> _Text:
    """A draw's answer, its question or last turn, and its model, whatever their spacing."""
    turns = json.loads(row.get("messages") or "[]")
    said = [text_of(turn.get("content"), Imported()) for turn in turns if turn.get("role") == "user"]
    texts = (
        f"{row.get('answer') or ''} {row.get('answer_b') or ''}",
        said[-1] if said else row.get("question"),
        row.get("model"),
    )
    return _Text(*(" ".join((text or "").split()) for text in texts))
