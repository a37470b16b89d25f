"""Matches a sheet's headers to the columns that the product knows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import Problems, quote, suggest
from stamp_dagster.core.table_options import TableOptions
from stamp_dagster.core.words import squash
from stamp_dagster.formats.damage import refuse_damage
from stamp_dagster.formats.marks import nearly_spells
from stamp_dagster.formats.sheets import Sheet
from stamp_dagster.formats.table_files import read_sheet


def read_table(
    source: Source,
    required: Sequence[str],
    optional: Sequence[str],
    options: TableOptions,
    *,
    about_held_out: bool = False,
) -> Sheet:
    """Read a table, and rename the columns that ``options`` says are known ones by another name."""
    own = options.columns.given()
    known = [*required, *optional]
    enough = [own.get(name, name) for name in required if not (options.given_by and name in ("labeller", "judge"))]
    sheet = read_sheet(source, [*known, *own.values()], sheet=options.sheet, enough=enough)
    return rename_columns(replace(sheet, about_held_out=about_held_out), own, known)


def rename_columns(sheet: Sheet, own: Mapping[str, str], known: Sequence[str]) -> Sheet:
    """``own`` gives the user's header for a known column. A column that had that name keeps its values."""
    problems = Problems()
    found: dict[str, str] = {}
    if "held_out" in own:
        sheet = replace(sheet, about_held_out=True)
    for name, typed in own.items():
        if name not in known:
            problems.add(sheet.name, f"this table has no use for {name}. Its columns are {', '.join(known)}.")
        elif (header := sheet.find(typed)) is None:
            remedy = other_headers(sheet, typed, [*known, *own.values()])
            problems.add(sheet.header_place, f"there is no column {quote(typed)} for {name}.{remedy}")
        elif found.setdefault(header, name) != name:
            problems.add(sheet.name, f"column {quote(header)} can't be both {found[header]} and {name}. Choose one.")
    problems.raise_if_any()
    displaced = set(map(squash, own))
    names = [found.get(one) or (f"{one} as given" if squash(one) in displaced else one) for one in sheet.headers]
    renamed = sheet.with_cells(sheet.cells.set_axis(names, axis="columns"))
    return refuse_damage(renamed) if "held_out" in own else renamed


def rename_synonyms(sheet: Sheet, synonyms: Mapping[str, Sequence[str]]) -> Sheet:
    """Where the sheet lacks a column, the first of its synonyms that is there takes its name."""
    found = {name: sheet.find_each(others) for name, others in synonyms.items() if not sheet.find(name)}
    names = {headers[0]: name for name, headers in found.items() if headers}
    return sheet.with_cells(sheet.cells.rename(columns=names))


def name_columns(sheet: Sheet, required: Sequence[str], optional: Sequence[str], problems: Problems) -> Sheet:
    """Give known columns their proper names, and add the missing ones, blank. Other columns are kept.

    Raises if a required column is missing, since nothing more can then be said about the rows.
    """
    known = {squash(name): name for name in (*required, *optional)}
    faults = Problems()
    names = []
    taken = set()
    for header in sheet.headers:
        name = known.get(squash(header), header)
        if name in names and name in known.values():
            faults.add(sheet.header_place, f"there are two {quote(name)} columns. Keep one.")
        while name.casefold() in taken:  # The warehouse ignores letter case in column names.
            name += "_"
        taken.add(name.casefold())
        names.append(name)
    others = [name for name in names if name not in known.values()]
    for name in required:
        if name not in names:
            remedy = other_headers(sheet, name, known, others or names)
            remedy += " Add or rename it, or name yours: with --column, or with columns under [tables] in a plan."
            faults.add(sheet.header_place, f"there is no {quote(name)} column.{remedy}")
    faults.raise_if_any()
    absent = [name for name in optional if name not in names]
    for name in absent:
        for header in others:
            if nearly_spells(header, name):
                problems.warn(sheet.name, f"column {quote(header)} is not used. If it means {name}, rename it.")
    cells = sheet.cells.set_axis(names, axis="columns").astype("str")
    return sheet.with_cells(cells.assign(**dict.fromkeys(absent, pd.Series("", cells.index, "str"))))


def other_headers(sheet: Sheet, typed: str, known: Iterable[str], headers: Sequence[str] = ()) -> str:
    """A sentence that offers ``headers``, or else the sheet's, in place of the missing column ``typed``.

    A row that names no ``known`` column may be data that was taken for a lost header, so it is not listed.
    """
    headers = headers or sheet.headers
    if near := suggest(typed, headers):
        return near
    if not any(map(sheet.find, known)) or sheet.private:
        return " Check the header."
    return f" The header has {', '.join(map(quote, headers[:20]))}."
