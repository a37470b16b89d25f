"""The tables of labellers, and the list of disputed draws."""

from collections.abc import Sequence
from dataclasses import replace

from stamp_dagster.core.results import Entrant, Results
from stamp_dagster.core.words import UNSURE
from stamp_dagster.report.criteria import scale_in
from stamp_dagster.report.numbers import out_of
from stamp_dagster.report.study_report import PublicTables
from stamp_dagster.report.tables import Cell, Column, Row, Table, figure_table, filled
from stamp_dagster.report.text import shortened
from stamp_dagster.scales.pass_fail import PASS_FAIL
from stamp_dagster.studies.intake.report.tables import judge_label
from stamp_dagster.studies.labelling.labellers import MOST_PAIRED

MOST_LISTED = 200
_ANSWER_CHARS = 160
_SCORES = [
    Column("Caught", "caught", out_of),
    Column("False FAILs", "false_fails", out_of),
    Column("Balanced accuracy", "balanced_accuracy"),
    Column("AC1", "ac1"),
    Column("Kappa", "kappa"),
]


def _people(results: Results) -> list[str]:
    return [one["labeller"] for one in results.starting_with("labellers/") if one.get("labeller")]


def others(results: Results) -> list[str]:
    """Every labeller but the reference."""
    return [name for name in _people(results) if name != results.reference]


def tables(results: Results) -> list[Table]:
    on_piles = (_strictness,) if scale_in(results) is PASS_FAIL else ()
    return filled(make(results) for make in (_who, _alt_test, _agreement, _pairs, _judges_against_each, *on_piles))


def _scores(results: Results) -> list[Column]:
    scale = scale_in(results)
    return _SCORES if scale is PASS_FAIL else [Column(scale.deciding.title, scale.deciding.name)]


def _alt_test(results: Results) -> Table:
    rows = [
        Row([judge_label(judge)], f"alt_test/{judge.name}")
        for judge in results.real_judges
        if f"alt_test/{judge.name}/winning_rate" in results.figures
    ]
    columns = [
        Column("Winning rate", "winning_rate"),
        Column("Alt-test", "winning_rate", lambda rate: rate.note or ("passes" if rate["passed"] else "does not pass")),
        Column("Advantage", "advantage"),
    ]
    note = (
        "The alt-test of Calderon, Reichart and Dror leaves out each labeller in turn, and asks whether the judge "
        "matches the others nearly as often. It treats draws as independent, and decides no trial."
    )
    title = "Could a judge stand in for a labeller?"
    return figure_table(results.figures, "alt-test", title, ["Judge", *columns], rows, note)


def _who(results: Results) -> Table:
    rows = []
    counts = {
        "Labels": "value",
        **({"FAILs": "fails"} if "labels/fails" in results.figures else {}),
        "UNSURE": "unsure",
    }
    for name in _people(results):
        figure_id = f"labellers/{name}/labelled"
        one = results.figures[figure_id]
        cells = [Cell(f"{one[key]:,}", figure_id) for key in counts.values()]
        declared = [one.get(key) or "not given" for key in ("name", "relation", "pay")]
        rows.append([f"{name}, reference" if name == results.reference else name, *cells, *declared])
    headers = ["Labeller", *counts, "Name", "Relation to the bank", "Pay"]
    return Table.of("labellers", "Who labelled", headers, rows)


def _agreement(results: Results) -> Table:
    rows = []
    for name in others(results):
        rows.append(Row([name], f"labellers/{name}"))
        unweighted = {score.figure: f"labellers/{name}/{score.figure}_unweighted" for score in _SCORES}
        if unweighted["balanced_accuracy"] in results.figures:
            rows.append(Row([f"{name}, unweighted"], ids=unweighted))
    title = f"Each labeller against {results.reference}"
    note = "Each is set against the consensus of the others." * ("consensus/split" in results.figures)
    return figure_table(results.figures, "labeller-scores", title, ["Labeller", *_scores(results)], rows, note)


def _pairs(results: Results) -> Table:
    pairs = dict.fromkeys(tuple(one["pair"]) for one in results.starting_with("labellers/") if one.get("pair"))
    rows = [Row([f"{second} and {first}"], f"labellers/{second}/against/{first}") for second, first in pairs]
    columns = [
        Column("Disputed", "disputed", out_of),
        Column("Share disputed", "disagreement"),
        Column("AC1", "ac1"),
        Column("Kappa", "kappa"),
        Column("First stricter by", "stricter_by"),
    ]
    note = (
        f"If {results.reference}'s labels were settled from two people's, this is how far those two agree, which "
        f"their agreement with {results.reference} would overstate."
    )
    if len(others(results)) > MOST_PAIRED:
        note += f" Only the {MOST_PAIRED} with the most labels are paired."
    title = "The other labellers against each other"
    return figure_table(results.figures, "labeller-pairs", title, ["Labellers", *columns], rows, note)


def _by_labeller(results: Results, judges: Sequence[Entrant]) -> list[Row]:
    return [
        Row([judge_label(judge), name], f"labellers/{name}/judges/{judge.name}")
        for name in others(results)
        for judge in judges
    ]


def _judges_against_each(results: Results) -> Table:
    rows = _by_labeller(results, results.judges if scale_in(results) is PASS_FAIL else results.real_judges)
    title = "Each judge against the others"
    note = f"Only the scores against {results.reference} decide."
    return figure_table(
        results.figures, "judges-by-labeller", title, ["Judge", "Labeller", *_scores(results)], rows, note
    )


def _strictness(results: Results) -> Table:
    rows = _by_labeller(results, results.real_judges)
    columns = [
        Column(f"Over {results.reference}", "stricter_than_reference"),
        Column("Over the labeller", "stricter_than_labeller"),
        Column("False FAILs backed", "false_fails_backed"),
    ]
    note = (
        '"Over" is the judge\'s FAIL share less the person\'s, on the draws that both people labelled. "Backed" is the '
        f"share of its false FAILs, by {results.reference}'s labels, that the labeller failed too: there it is the "
        "people who disagree."
    )
    title = "Are the judges stricter, or do the people disagree?"
    return figure_table(results.figures, "strictness", title, ["Judge", "Labeller", *columns], rows, note)


def listing(results: Results, tables: PublicTables) -> Table | None:
    """The reference's draws on which the labellers differ. Scores differ too often to be listed."""
    if not others(results) or scale_in(results).is_numeric:
        return None
    by_all = "consensus/split" in results.figures
    people = [*[str(results.reference)] * (not by_all), *others(results)]
    said = tables["labels"].pivot(index="draw_id", columns="labeller", values="verdict").reindex(columns=people)
    decided = said.mask(said == UNSURE)
    first = decided.bfill(axis="columns")[people[0]] if by_all else decided[people[0]]
    differs = first.notna() & (decided.notna() & decided.ne(first, axis="index")).any(axis="columns")
    if not differs.any():
        return None
    draws = tables["draws"].set_index("draw_id")
    rows = []
    for draw, *verdicts in said[differs].sort_index().head(MOST_LISTED).fillna("").itertuples():
        answer = "held out" if draws.at[draw, "held_out"] else str(draws.at[draw, "answer"])
        rows.append([draw, *verdicts, shortened(answer, _ANSWER_CHARS)])
    note = f"The first {MOST_LISTED} of {differs.sum():,}." if differs.sum() > MOST_LISTED else ""
    table = Table.of("disputed", "Disputed draws", ["Draw", *people, "Answer"], rows, note)
    return replace(table, verbatim=("Draw", "Answer"))
