"""Sheets: one with a row per draw and a column per judge, or a table of labels or gradings."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import Problems
from stamp_dagster.core.table_options import Columns, TableOptions, Threshold
from stamp_dagster.core.tables import records
from stamp_dagster.core.words import squash
from stamp_dagster.formats.columns import rename_columns
from stamp_dagster.formats.criteria import criteria_in
from stamp_dagster.formats.draws import OPTIONAL, draws_in
from stamp_dagster.formats.held_out import is_held_out
from stamp_dagster.formats.importers.imported import Imported, SourceKind, merge_draw
from stamp_dagster.formats.importers.request import ImportRequest
from stamp_dagster.formats.marks import hints_at_held_out, marks_in
from stamp_dagster.formats.score_sheet import KNOWN, SheetVerdicts, split_verdicts
from stamp_dagster.formats.sheets import Sheet
from stamp_dagster.formats.values import Fields, without
from stamp_dagster.formats.verdicts import OPTIONAL_BY, further_columns, read_gradings, read_labels


def rater_column(sheet: Sheet, request: ImportRequest) -> str | None:
    """``labeller`` or ``judge``, for a table that has a row for each verdict."""
    own = request.options.columns.given()
    has = [name for name in ("draw_id", "verdict", "labeller", "judge") if sheet.find(own.get(name, name))]
    match has:
        case ["draw_id", "verdict", rater] if not sheet.find_each(request.layout.labels):
            return rater
    return None


def read_verdict_table(source: Source, sheet: Sheet, who: str, flag: str | None, request: ImportRequest) -> Imported:
    """``flag`` is the user's own header for ``held_out``."""
    problems = Problems()
    labels = who == "labeller"
    layout = request.layout
    header = sheet.find(request.options.columns.criterion_id or "criterion_id")
    ids = (layout.criteria or criteria_in(sheet, header)) if header else []
    criteria = layout.on_its_scale(ids)
    options = without_columns(
        request.options, but=("draw_id", who, "verdict", *OPTIONAL_BY[who], *further_columns(who, criteria))
    )
    if labels:
        table = read_labels(source, options.named_thresholds_only(), None, problems, criteria, from_command=True)
    else:
        table = read_gradings(source, options, None, problems, criteria, from_command=True)
    problems.raise_if_any()
    what = "labels" if labels else "gradings"
    found = Imported(
        [f"{source.name}: a table of {what}", *problems.warnings], SourceKind.VERDICTS, criteria=dict.fromkeys(ids, "")
    )
    # Such a table often repeats a draw's own columns beside each verdict.
    own = {squash(name): name for name in (*OPTIONAL, "answer_b") if name not in ("held_out", "model", "messages")}
    of_draws = {header: own[squash(header)] for header in table.columns if squash(header) in own}
    of_holding = [header for header in table.columns if hints_at_held_out(header) or header == flag]
    for number, row in zip(table.index, records(table), strict=True):
        draw_id = row.pop("draw_id")
        name = row.pop(who)
        held_out = is_held_out(f"{source.name}, row {number}", marks_of(row), {"held_out": row.get(flag or "")})
        row = without(row, *of_holding)
        draw = {column: row.pop(header) for header, column in of_draws.items()}
        merge_draw(found.draws.setdefault(draw_id, {}), draw | {"held_out": held_out})
        if labels:
            found.add_label(draw_id, name, row)
        elif request.admits(found, f"gradings by {name}", name):
            found.add_grading(draw_id, name, row, row.pop("repeat"))
    return found


def read_wide(sheet: Sheet, request: ImportRequest) -> Imported:
    """Beside other sources, an option that names no column of this sheet is taken to be for one of them."""
    layout = request.layout
    options = request.options
    problems = Problems()
    if not request.alone:
        sheet = with_own_columns(sheet, request)
        raters = {squash(name) for header in sheet.headers for name in (header, layout.parts(header).who)}
        labels, judges, seated = (
            [name for name in names if squash(name) in raters]
            for names in (layout.labels, layout.judges, layout.seated)
        )
        layout = replace(
            layout, labels=labels, item=layout.item and sheet.find(layout.item), judges=judges, seated=seated
        )
        names = {rule: Threshold.parse(rule).name for rule in options.pass_if}
        rules = [rule for rule, name in names.items() if (sheet.find(name) if name else judges)]
        options = without_columns(options).model_copy(update={"pass_if": tuple(rules)})
    return with_verdicts(split_verdicts(sheet, layout, options, problems), "a sheet", request, problems)


def with_verdicts(verdicts: SheetVerdicts, what: str, request: ImportRequest, problems: Problems) -> Imported:
    passed_over = list(problems.warnings)
    rows = verdicts.rest.cells.index
    found = draws_of(verdicts.rest, request, problems, [f"row-{number}" for number in rows])
    found.read = [f"{verdicts.rest.name}: {what}", *passed_over]
    found.fields = list(verdicts.score_names)
    found.left_out = verdicts.left_out
    found.criteria = verdicts.criteria
    ids = dict(zip(rows, found.draws, strict=True))
    for row in records(verdicts.labels):
        found.add_label(ids[row.pop("draw")], row.pop("labeller"), row)
    for row in records(verdicts.gradings):
        found.add_grading(ids[row.pop("draw")], row.pop("judge"), row)
    return found


def marks_of(row: Fields) -> list[Fields]:
    return [mark for header, cell in row.items() if isinstance(cell, str) for mark in marks_in(header, cell)]


def own_held_out_header(sheet: Sheet, request: ImportRequest) -> str | None:
    """The header that ``--column`` names for ``held_out``. A sheet that may have lost one of its cells is refused."""
    if header := request.options.columns.held_out and sheet.find(request.options.columns.held_out):
        rename_columns(sheet, {"held_out": header}, KNOWN)  # For its checks alone.
    return header or None


def with_own_columns(sheet: Sheet, request: ImportRequest) -> Sheet:
    own = {name: header for name, header in request.options.columns.given().items() if name in KNOWN}
    return rename_columns(sheet, {name: header for name, header in own.items() if sheet.find(header)}, KNOWN)


def draws_of(sheet: Sheet, request: ImportRequest, problems: Problems, spare_ids: Sequence[str]) -> Imported:
    """A draw for each row, in order, with ``spare_ids`` where the sheet has no ids of its own."""
    own_ids = sheet.find("draw_id") is not None
    if not own_ids:
        sheet = sheet.with_cells(sheet.cells.assign(draw_id=list(spare_ids)))
    earlier = len(problems.warnings)
    table = draws_in(sheet, request.options, problems)
    problems.raise_if_any()
    if not sheet.find("item_id"):
        table = table.drop(columns="item_id")  # Reading the volume finds them again, and warns if it can't.
    draws = {row.pop("draw_id"): row for row in records(table)}
    return Imported(kind=SourceKind.SHEET, own_ids=own_ids, draws=draws, warnings=problems.warnings[earlier:])


def without_columns(options: TableOptions, but: Collection[str] = ()) -> TableOptions:
    own = {name: header for name, header in options.columns.given().items() if name in but}
    return options.model_copy(update={"columns": Columns(**own)})
