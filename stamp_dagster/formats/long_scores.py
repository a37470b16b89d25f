"""Reads a long table: a row for each trace, score name and source, as Langfuse exports its scores."""

from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial
from json import loads

import pandas as pd

from stamp_dagster.core.errors import InputError, Problems, quote, suggest
from stamp_dagster.core.table_options import TableOptions
from stamp_dagster.core.words import fold, squash
from stamp_dagster.formats import cells
from stamp_dagster.formats.columns import name_columns, rename_columns, rename_synonyms
from stamp_dagster.formats.criteria import criteria_in, refuse_mixed_labels, split_name, warn_of_off_scale
from stamp_dagster.formats.draws import OPTIONAL, PAIR_COLUMNS
from stamp_dagster.formats.held_out import held_out_flags
from stamp_dagster.formats.layout import Layout
from stamp_dagster.formats.score_sheet import KNOWN, SheetVerdicts
from stamp_dagster.formats.sheet_rows import joined_rows
from stamp_dagster.formats.sheets import Sheet
from stamp_dagster.formats.verdict_words import VerdictWords, column_words, gradings

_SYNONYMS = {
    "name": ("name", "score_name"),
    "author": ("author_user_name", "author_user_id", "author", "labeller"),
    "tags": ("tags", "trace_tags"),
    "question": ("question", "input"),
    "answer": ("answer", "output"),
}
_OF_A_SCORE = (
    "name",
    "source",
    "value",
    "string_value",
    "data_type",
    "author",
    "timestamp",
    "comment",
    "trace_id",
    "observation_id",
    "subject",
)
_HUMAN_SOURCES = ("annotation", "human")
_TEXT_TYPES = ("text", "correction")
_DIGITS = {"true": "1", "false": "0"}
_RATER = ["draw", "is_label", "who", "criterion_id"]


def holds_long_scores(sheet: Sheet, layout: Layout) -> bool:
    """Not if the user has named a column of labels."""
    needed = (_SYNONYMS["name"], ["source"], ["value", "string_value"], ["trace_id", "subject"])
    return all(any(map(sheet.find, names)) for names in needed) and not any(map(sheet.find, layout.labels))


def join_long(sheets: Sequence[Sheet]) -> Sheet:
    """Several exports as one table, since people's scores may be in one and the judges' in another."""
    if len(sheets) == 1:
        return sheets[0]
    tables: list[pd.DataFrame] = []
    for sheet in map(_named, sheets):
        tables.append(sheet.cells.set_axis(sheet.cells.index + (tables[-1].index.max() if tables else 0)))
    name = f"{' + '.join(sheet.name for sheet in sheets)} (its rows numbered on through them)"
    return Sheet(name, pd.concat(tables).fillna(""), about_held_out=any(sheet.private for sheet in sheets))


def split_long(sheet: Sheet, layout: Layout, options: TableOptions, problems: Problems) -> SheetVerdicts:
    """People's rows are the labels, and the others the gradings. ``layout`` names scores, and not columns."""
    own = options.columns.given() | ({"item_id": layout.item} if layout.item else {})
    sheet = _named(rename_columns(sheet, own, KNOWN))
    table = _tidied(sheet.cells).assign(held_out=held_out_flags(sheet, problems))
    sheet = Sheet(sheet.name, table, about_held_out=sheet.private)  # Any part of it is then as private as the whole.
    left_out = Counter[str]()
    rows = _score_rows(sheet, left_out, problems)
    rows, criteria = _with_raters(sheet, rows, layout, left_out)
    rows = rows.assign(draw_id=_draw_ids(rows), verdict=_verdicts(sheet, rows, layout, options, problems))
    rows["draw"] = rows.index.to_series().groupby(rows["draw_id"]).transform("first")
    draws = _draws(sheet, rows, problems)
    rows = _latest(sheet, rows, left_out, problems)
    keys = ["draw", "criterion_id", "verdict"]
    people = rows[rows["is_label"] & rows["verdict"].notna()]
    chances = cells.convert(sheet.with_cells(table.loc[people.index]), "selection_probability", cells.chance, problems)
    labels = people[keys].assign(
        labeller=people["who"], selection_probability=chances.astype(float), note=people["comment"]
    )
    others = rows[~rows["is_label"]]
    judged = others[keys].assign(judge=others["who"], swapped=False, reason=others["comment"])
    judged = judged.assign(**gradings(judged["verdict"]))
    refuse_mixed_labels(sheet.name, labels, layout.on_its_scale(criteria), problems)
    warn_of_off_scale(sheet.name, judged, problems)
    seated = tuple(one for one in judged["judge"].unique() if squash(one) in map(squash, layout.seated))
    names = [*rows["name"].unique(), *rows["source"].unique()]
    return SheetVerdicts(labels, judged, seated, dict.fromkeys(criteria, ""), draws, names, left_out)


def _named(sheet: Sheet) -> Sheet:
    renamed = rename_synonyms(sheet, _SYNONYMS)
    return name_columns(renamed, [], [*_OF_A_SCORE, *OPTIONAL, "tags", "selection_probability"], Problems())


def _tidied(table: pd.DataFrame) -> pd.DataFrame:
    # \N is ClickHouse's word for a gap.
    table = table.assign(**{name: table[name].str.strip().replace("\\N", "") for name in _OF_A_SCORE})
    subjects = table.loc[table["trace_id"] == "", "subject"].map(_subject)
    table.update(pd.DataFrame(subjects.tolist(), subjects.index, ["trace_id", "observation_id"], dtype="str"))
    return table


def _score_rows(sheet: Sheet, left_out: Counter[str], problems: Problems) -> pd.DataFrame:
    """Those that give a verdict on a trace. A category's number means nothing, so its word is taken."""
    rows = sheet.cells[list(_OF_A_SCORE)]
    rows["value"] = rows["string_value"].where(rows["string_value"] != "", rows["value"])
    rows["source"] = rows["source"].map(fold)
    is_text = rows["data_type"].map(fold).isin(_TEXT_TYPES)
    on_no_trace = ~is_text & (rows["trace_id"] == "")
    left_out["scores that are free text or corrections"] += int(is_text.sum())
    left_out["scores of no trace, such as a session's"] += int(on_no_trace.sum())
    rows = rows[~is_text & ~on_no_trace]
    if len(blank := rows.index[(rows["name"] == "") | (rows["source"] == "")]):
        problems.add(sheet.name, "a score has no name or no source. Fill in both.", blank)
    if rows.empty:
        problems.add(sheet.name, "it has no score of a trace. Export the scores again, with their trace's id.")
    problems.raise_if_any()
    return rows


def _subject(text: str) -> tuple[str, str]:
    """The trace and the observation, as the third version of Langfuse's API gives them."""
    with suppress(ValueError, RecursionError):
        match loads(text):
            case {"kind": "trace", "id": str(trace)}:
                return trace, ""
            case {"kind": "observation", "id": str(observation), "traceId": str(trace)}:
                return trace, observation
    return "", ""


def _with_raters(
    sheet: Sheet, rows: pd.DataFrame, layout: Layout, left_out: Counter[str]
) -> tuple[pd.DataFrame, Sequence[str]]:
    """The rows that are used, each with its rater and its criterion. Each name that people score is a criterion."""
    squashed = rows["name"].map({name: squash(name) for name in rows["name"].unique()})
    by_people = rows["source"].isin(_HUMAN_SOURCES)
    is_label = by_people
    if layout.labels:  # A person's scores may have come through the API.
        _refuse_unknown(sheet, layout.labels, rows["name"].unique(), "score")
        is_label = squashed.isin(map(squash, layout.labels)) & (by_people | ~squashed.isin(squashed[by_people]))
    # Names are published. One that several traces share can't be a held-out trace's text that has slid there.
    in_doubt = sheet.private and bool((rows[is_label].groupby("name")["trace_id"].nunique() < 2).any())
    labelled = criteria_in(Sheet(sheet.name, rows.loc[is_label, ["name"]], about_held_out=in_doubt), "name")
    criteria = layout.criteria or (labelled if len(labelled) > 1 else [])
    parts = {name: split_name(name, criteria or labelled) for name in rows["name"].unique()}
    about = rows["name"].map({name: one.criterion_id for name, one in parts.items()})
    who = rows["name"].map({name: one.who for name, one in parts.items()}) if criteria else rows["name"]
    who = who.where(who != "", rows["source"])
    by_judge = ~is_label & ~by_people
    in_several = rows["source"].where(by_judge).groupby(who).transform("nunique") > 1
    who = who.mask(in_several, who + "-" + rows["source"])
    wanted = [one for one in (*layout.judges, *layout.seated) if one not in layout.functions]
    _refuse_unknown(sheet, wanted, who[by_judge].unique(), "judge")
    named = who.map(squash).isin(map(squash, wanted))
    if layout.judges or layout.functions:
        by_judge &= named
    elif (by_judge & (about != "")).any():
        by_judge &= named | (about != "")
    if len(criteria) == 1:
        about = about.mask(by_judge, criteria[0])
    used = (is_label | by_judge) & ((about != "") | (not criteria))
    for name, count in Counter(rows.loc[~used, "name"]).items():
        left_out[f"scores named {sheet.quote(name, 'otherwise')}, which no label or chosen judge goes with"] += count
    who = who.mask(is_label, rows["author"].where(rows["author"] != "", rows["source"]))
    return rows.assign(is_label=is_label, who=who, criterion_id=about if criteria else "")[used], criteria


def _refuse_unknown(sheet: Sheet, typed: Sequence[str], names: Collection[str], noun: str) -> None:
    for one in typed:
        if squash(one) not in map(squash, names):
            there = "" if sheet.private else f" It has {', '.join(map(quote, [*names][:20])) or 'none'}."
            raise InputError(f"{sheet.name}: there is no {noun} named {quote(one)}.{suggest(one, names) or there}")


def _draw_ids(rows: pd.DataFrame) -> "pd.Series[str]":
    """A trace is one draw, unless several of its observations were scored."""
    observations = rows["observation_id"].where(rows["observation_id"] != "")
    apart = (observations.groupby(rows["trace_id"]).transform("nunique") > 1) & observations.notna()
    return rows["trace_id"].mask(apart, rows["trace_id"] + "/" + rows["observation_id"])


def _verdicts(
    sheet: Sheet, rows: pd.DataFrame, layout: Layout, options: TableOptions, problems: Problems
) -> "pd.Series[str]":
    """A threshold may name a rater, a source or a score. The first of those that has one decides."""
    named = {squash(one.name) for one in options.thresholds}
    read = pd.Series([None] * len(rows), rows.index, dtype=object)
    for (is_label, who, source, name), own in rows.groupby(["is_label", "who", "source", "name"], sort=False):
        names = map(str, [source, name] if who == name else [who, source, name])
        rule = next((one for one in names if squash(one) in named), str(name))
        words = column_words(options, rule, labels=bool(is_label), scale=layout.scale)
        read[own.index] = cells.convert(
            sheet.with_cells(own[["value"]]), "value", partial(_read_value, words), problems
        )
    return read


def _read_value(words: VerdictWords, text: str) -> str | None:
    """A boolean is exported both as a word and as a digit, and the user may have mapped either."""
    if fold(text) in _DIGITS and fold(text) not in words.meanings:
        with suppress(ValueError):
            return words.read(_DIGITS[fold(text)])
    return words.read(text)


def _latest(sheet: Sheet, rows: pd.DataFrame, left_out: Counter[str], problems: Problems) -> pd.DataFrame:
    """Of one rater's scores of a draw, the last. Without a later time, two that differ are refused."""
    at = pd.to_datetime(rows["timestamp"].str.strip('"'), format="ISO8601", utc=True, errors="coerce")
    raters = [rows[column] for column in _RATER]
    last = rows[(at == at.groupby(raters).transform("max")) | at.isna().groupby(raters).transform("any")]
    last = last.drop_duplicates([*_RATER, "verdict"])
    if len(tied := last.index[last.duplicated(_RATER, keep=False)]):
        problems.add(sheet.name, "one rater gave a trace two scores of one name, and neither is later. Keep one.", tied)
    left_out["scores that the same rater's later one replaces"] += len(rows) - len(last)
    return last


def _draws(sheet: Sheet, rows: pd.DataFrame, problems: Problems) -> Sheet:
    """A mark on any row of a trace holds it out, even on a score that is left out."""
    table = sheet.cells
    traces = table["trace_id"]
    marked = traces[(table["held_out"] != "") & (traces != "")]
    ids = pd.concat([rows["draw_id"], marked[~marked.isin(rows["trace_id"])]])
    columns = [one for one in sheet.headers if squash(one) in map(squash, (*OPTIONAL, *PAIR_COLUMNS))]
    own = table.loc[ids.index, columns].assign(draw_id=ids, held_out=traces.isin(marked).map({True: "true", False: ""}))
    if (rows["draw_id"] != rows["trace_id"]).any() and not own["item_id"].any():
        own["item_id"] = traces
    first = ids.index.to_series().groupby(ids).transform("first")
    return joined_rows(Sheet(sheet.name, own.loc[:, own.any()], about_held_out=sheet.private), first, problems)
