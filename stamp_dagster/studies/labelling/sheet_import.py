"""Records the labels on a sheet that has come back."""

import re
from dataclasses import dataclass
from functools import partial

from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import InputError, Problems, quote
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.volume import Volume
from stamp_dagster.formats import cells
from stamp_dagster.formats.columns import name_columns
from stamp_dagster.formats.table_files import read_sheet
from stamp_dagster.record.rounds import label_record, successor_of
from stamp_dagster.studies.labelling.plan import LabellingStudy
from stamp_dagster.studies.labelling.session import Session, read_label

_OWN_COLUMN = re.compile(
    r"row_id|verdict|note|(criterion|context|conversation|answer|answer_[ab]|scale)(, part \d+)?", re.IGNORECASE
)


@dataclass(frozen=True)
class SheetImport:
    session: Session
    recorded: int
    unchanged: int
    blank: int
    stale: int
    notes: int
    """New notes that came with no new label."""
    unread_columns: list[str]
    """Those that the labeller added and wrote in."""


def import_sheet(
    workspace: Workspace, volume: Volume[LabellingStudy], source: Source, *, correct: bool, tab: str | None
) -> SheetImport:
    """Record the sheet's labels: all of them or, if anything is wrong with it, none."""
    problems = Problems()
    record = label_record(workspace, volume.study.volume)
    sheet = read_sheet(source, ["row_id", "verdict", "note"], sheet=tab)
    sheet = name_columns(sheet, ["row_id", "verdict"], ["note"], problems)
    sent = {opaque: one for one in record.sheets.read() for opaque in one.rows}

    def known(text: str) -> str:
        if text.casefold() not in sent:
            raise ValueError(f"this id is on no sheet of {volume.study.volume}. Restore it, or check the volume.")
        return text.casefold()

    table = sheet.cells.assign(row_id=cells.convert(sheet, "row_id", known, problems))
    tasks = {opaque: sent[opaque].rows[opaque].draw_id for opaque in table["row_id"].dropna()}
    scales = table["row_id"].map(tasks).map(volume.draws.set_index("draw_id")["scale"])
    # A row whose task has gone has no scale to be read on, and is left out below.
    table["verdict"] = table["verdict"].str.strip().replace("", None).astype(object)
    for scale in scales.dropna().unique():
        rows = sheet.with_cells(sheet.cells[scales == scale])
        table.loc[scales == scale, "verdict"] = cells.convert(rows, "verdict", partial(read_label, scale), problems)
    cells.refuse_repeats(sheet, table, ["row_id"], "Keep one row.", problems)
    problems.raise_if_any()
    work = record.work()
    names = sorted({successor_of(sent[opaque].labeller, work) for opaque in table["row_id"]})
    if len(names) != 1:
        what = f"its rows were sent to {' and '.join(map(quote, names))}" if names else "it has no rows"
        raise InputError(f"{source.name}: {what}. Import each labeller's own sheet.")

    session = Session(workspace, volume, names[0])
    filled = table[table["verdict"].notna()]
    with record.events.locked():
        standing = session.labels()
        new = []
        changed = []
        stale = 0
        for row, opaque, verdict, note in filled[["row_id", "verdict", "note"]].itertuples():
            draw, text, swapped = sent[opaque].rows[opaque]
            verdict = scales[row].swap(verdict) if swapped and draw in session.texts else verdict
            old = standing.get(draw)
            if session.texts.get(draw) != text:
                stale += 1
            elif old is None or old.verdict != verdict:
                standing[draw] = session.label_event(draw, verdict, note.strip(), "sheet")
                new.append(standing[draw])
                changed += [row] if old else []
        if changed and not correct:
            what = f"{quote(names[0])} has given these draws another label. Add --correct if the sheet is right."
            problems.add(source.name, what, changed)
        problems.raise_if_any()
        record.events.add(*new)
        written = table[["row_id", "note"]].to_numpy()
        notes = session.keep_notes((sent[opaque].rows[opaque].draw_id, note.strip()) for opaque, note in written)
    added = [name for name in sheet.headers if not _OWN_COLUMN.fullmatch(name)]
    return SheetImport(
        session,
        recorded=len(new),
        unchanged=len(filled) - len(new) - stale,
        blank=len(table) - len(filled),
        stale=stale,
        notes=notes,
        unread_columns=[name for name in added if sheet.cells[name].str.strip().any()],
    )
