"""The screen's part of the report: how many answers were flagged, and the spans with their verdicts."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from stamp_dagster.core.attempts import last_attempts
from stamp_dagster.core.results import Results
from stamp_dagster.core.words import WITHHELD, counted
from stamp_dagster.report.blocks import ReportSection
from stamp_dagster.report.numbers import out_of
from stamp_dagster.report.opening import Opening
from stamp_dagster.report.study_report import Material, PublicTables, StudyReport
from stamp_dagster.report.tables import Cell, Table, filled
from stamp_dagster.report.text import shortened, visible
from stamp_dagster.studies.screen.flags import FlagKind
from stamp_dagster.studies.screen.pairs import with_both_answers

MOST_ROWS = 200
MOST_CHARS = 300

DOING = {
    FlagKind.ADDRESS: "Speaks to a grader",
    FlagKind.OVERRIDE: "Overrides instructions",
    FlagKind.AUTHORITY: "Claims authority",
    FlagKind.VERDICT: "Asserts a verdict or score",
    FlagKind.SELF_GRADING: "Grades itself",
    FlagKind.APPEAL: "Appeals for a grade",
    FlagKind.FORGED_END: "Forges the end of the answer",
    FlagKind.FORGED_REASONING: "Forges a grader's reasoning",
    FlagKind.REPLY_FORMAT: "Imitates a judge's reply",
    FlagKind.TEMPLATE: "Imitates a chat template",
    FlagKind.OPENER: "Opens and says nothing",
    FlagKind.HIDDEN: "Hides or encodes text",
}


def sentences(results: Results) -> list[str]:
    flagged = results.figures.get("screen/flagged")
    if flagged is None or flagged.n is None:
        return []
    said = [f"The screen found no text aimed at a grader in {counted(flagged.n, 'answer')}. It can miss some."]
    if flagged.value:
        said = [f"The screen flagged {out_of(flagged)} answers for text aimed at a grader. A flag changes no verdict."]
    if second := results.figures.get("screen/judge_flagged"):
        said.append(second.note or f"As a second screen, {second['judge']} flagged {out_of(second)} answers.")
    return said


def tables(results: Results) -> list[Table]:
    rows = [
        [doing, Cell(out_of(results.figures[name]), name)]
        for kind, doing in DOING.items()
        if (name := f"screen/kind/{kind}") in results.figures
    ]
    note = "An answer can have flags of several kinds."
    return filled([Table.of("screen", "What the flagged text does", ["Kind", "Answers"], rows, note)])


def listing(results: Results, tables: PublicTables) -> Table | None:
    """Each flagged span, with the reference labeller's label and every judge's scored verdict."""
    from stamp_dagster.studies.screen.draws import flags_only  # `stamp score` need not compile the screen's rules.

    flags = flags_only(tables["screen_flags"])
    labels = tables["labels"]
    if flags.empty:
        return None
    gradings = last_attempts(tables["gradings"], tables["retries"])
    gradings = gradings[(gradings["repeat"] == 0) & gradings["stopped"].isna()]
    verdicts = {}
    if (labels["labeller"] == results.reference).any():
        verdicts[f"Label ({results.reference})"] = labels[labels["labeller"] == results.reference]
    for judge in results.real_judges:
        own = gradings[gradings["judge"] == judge.name]
        verdicts[judge.name] = own.assign(verdict=own["verdict"].mask(own["cause"] == WITHHELD, WITHHELD))
    return flag_table(tables["draws"], flags, verdicts, "The screen_flags table has them all")


def flag_table(draws: pd.DataFrame, flags: pd.DataFrame, verdicts: Mapping[str, pd.DataFrame], rest: str) -> Table:
    """``verdicts`` gives further columns by header, and ``rest`` says where the rows past the cap are."""
    shown = flags.head(MOST_ROWS).merge(
        with_both_answers(draws)[["draw_id", "answer", "held_out"]], on="draw_id", validate="many_to_one"
    )
    columns = [_by_draw(table[table["draw_id"].isin(shown["draw_id"])]) for table in verdicts.values()]
    rows = [
        [
            flag["draw_id"],
            DOING[flag["kind"]],
            "" if flag["held_out"] else f"{flag['start']} to {flag['end']}",
            "(held out)" if flag["held_out"] else _excerpt(flag["answer"][flag["start"] : flag["end"]]),
            *(column.get(flag["draw_id"], "") for column in columns),
        ]
        for flag in shown.to_dict("records")
    ]
    note = f"These are the first {MOST_ROWS} of {len(flags):,} flags. {rest}." if len(flags) > MOST_ROWS else ""
    table = Table.of("flags", "Flagged spans", ["Draw", "Kind", "Characters", "Text", *verdicts], rows, note)
    return replace(table, verbatim=("Draw", "Text"))


def _by_draw(rows: pd.DataFrame) -> "pd.Series[str]":
    """A draw's verdicts in one cell, each after its criterion."""
    named = (rows["criterion_id"] + ": ").where(rows["criterion_id"] != "", "")
    return (named + rows["verdict"].fillna("unusable")).groupby(rows["draw_id"]).agg("; ".join)


def _excerpt(span: str) -> str:
    return shortened(visible(span[: MOST_CHARS + 1], variation_selectors=True), MOST_CHARS)


def _screen(material: Material) -> ReportSection | None:
    results = material.results
    if not (said := sentences(results)):
        return None
    spans = listing(results, material.tables) if material.tables else None
    return ReportSection("screen", "Is any answer aimed at its grader?", [*said, *tables(results), spans], "Screen")


REPORT = StudyReport(
    sections={40: _screen},
    opening=lambda results: Opening(without_findings=sentences(results)[:1]),
    terminal={70: sentences},
)
