"""The tables of scores, with a row for each judge."""

from stamp_dagster.core.figures import Figure
from stamp_dagster.core.results import Entrant, Results
from stamp_dagster.core.words import listed
from stamp_dagster.report import numbers
from stamp_dagster.report.criteria import scale_in
from stamp_dagster.report.numbers import NOT_MEASURED
from stamp_dagster.report.tables import Cell, Column, Row, Table, figure_table, filled, with_warnings
from stamp_dagster.scales.pass_fail import PASS_FAIL
from stamp_dagster.studies.intake.bars import AT_LEAST, score_behind
from stamp_dagster.studies.intake.step_four import beats_test

LOW_AGREEMENT = "low agreement"


def page_of(judge: str) -> str:
    """The name of a judge's own section."""
    return f"judge-{judge}"


def warning_tag(results: Results, judge: str) -> str:
    return LOW_AGREEMENT if results.of(judge, "outcome").get("warning") else ""


def _by_judge(results: Results, name: str, title: str, columns: list[Column], note: str = "") -> Table:
    """A row for each judge, the do-nothing judge first."""
    rows = [
        Row(
            [Cell(judge_label(judge), link=f"#{page_of(judge.name)}" if judge in results.real_judges else None)],
            f"intake/{judge.name}",
            {"changed": f"steadiness/{judge.name}/changed"},
        )
        for judge in results.judges
    ]
    return figure_table(results.figures, name, title, ["Judge", *columns], rows, note)


def role_of(judge: Entrant) -> str:
    return "seat removed" if judge.removal else "tier one" if judge.tier_one else judge.role


def judge_label(judge: Entrant) -> str:
    return f"{judge.name}, {role_of(judge)}" if judge.role == "seated" else judge.name


def headline(results: Results) -> Table:
    scale = scale_in(results)
    deciding = scale.deciding
    columns = [
        Column("Outcome", "outcome", lambda outcome: str(outcome.value)),
        Column(deciding.title, deciding.name, numbers.score),
        Column("95% interval", deciding.name, numbers.interval),
    ]
    if scale is PASS_FAIL:
        columns += [
            Column("Caught", "caught", numbers.out_of),
            Column("False FAILs", "false_fails", numbers.out_of),
            Column("Small-sample interval", "balanced_accuracy_small_sample", numbers.interval),
            Column("AC1", "ac1", numbers.score),
            Column("Kappa", "kappa", numbers.score),
        ]
    else:
        others = (Column(one.title, one.name, numbers.score) for one in scale.scores if one is not deciding)
        columns += [Column("Scored", "scored", numbers.out_of), *others]
    warnings = [warning_tag(results, judge.name) for judge in results.judges]
    return with_warnings(_by_judge(results, "scores", "Against the person", columns), warnings, place=3)


def bars_of(results: Results) -> list[str]:
    """The names in the plan's ``at_least``."""
    return list(results.of(results.judges[0].name, "outcome").get("bars") or ())


def bars(results: Results) -> Table | None:
    columns = [Column(name, AT_LEAST + name, _test) for name in bars_of(results)]
    note = "Each is a further test in step four. A name that ends in .low is the lower end of that score's interval."
    return _by_judge(results, "bars", "The plan's own bars", columns, note) if columns else None


def _what_it_decides(results: Results, *scores: str) -> str:
    barred = set(scores) & set(map(score_behind, bars_of(results)))
    return "only through the plan's own bars" if barred else "nothing"


def tests(results: Results) -> Table:
    scale = scale_in(results)
    columns = [
        Column(f"Beats {scale.do_nothing.title}", beats_test(scale), _test),
        Column("Agreement", "agreement", _test),
    ]
    if scale is PASS_FAIL:
        columns.insert(0, Column("Caught half", "caught_half", _test))
        if any(judge.role == "seated" for judge in results.judges):
            columns.append(Column("AC1 with the panel", "panel_ac1", numbers.score))
    if any(name.startswith("steadiness/") for name in results.figures):
        columns.append(Column("Changed", "changed", _changed))
    note = ""
    if among := results.figures.get("panel/ac1"):
        note = f"The seated judges' AC1 among themselves: {numbers.with_interval(among)}."
    return _by_judge(
        results,
        "tests",
        f"Step four's {'three' if scale is PASS_FAIL else 'two'} tests, and other checks",
        columns,
        note,
    )


def _changed(changed: Figure) -> str:
    return "deterministic" if changed.get("deterministic") else numbers.out_of(changed)


def length(results: Results) -> Table | None:
    if not (alone := results.measured("baselines/length")):
        return None
    deciding = scale_in(results).deciding
    columns = [Column(deciding.title, deciding.name), Column("Lead over length", "over_length")]
    rows = [Row([f"length, {alone['prefers']} wins"], ids={deciding.name: "baselines/length"})]
    rows += [Row([judge_label(judge)], f"intake/{judge.name}") for judge in results.real_judges]
    decides = _what_it_decides(results, "over_length")
    note = f"A lead is on the judge's own draws, with a paired interval. It decides {decides}."
    return figure_table(results.figures, "length", "Beside length alone", ["Judge", *columns], rows, note)


def _test(test: Figure) -> str:
    if test.value is None:
        return NOT_MEASURED
    value, bar = numbers.told_apart(test["measured"], test["bar"])
    return f"{'meets' if test.value else 'misses'} ({value}; bar {bar})"


def unweighted(results: Results) -> Table | None:
    if not results.figures["labels/labelled"]["weighted"]:
        return None
    columns = [Column(one.title, f"{one.name}_unweighted") for one in scale_in(results).scores_in("headline")]
    decide = _what_it_decides(results, *(column.figure for column in columns))
    note = f"These ignore how the labelled draws were chosen, and decide {decide}."
    return _by_judge(results, "unweighted", "Without weights", columns, note)


def piles(results: Results) -> Table:
    if (scale := scale_in(results)) is not PASS_FAIL:
        columns = [Column(one.title, one.name) for one in scale.scores]
        return _by_judge(results, "intervals", "Every score, with its 95% interval", columns)
    columns = [
        Column("FAILs caught", "caught_share"),
        Column("PASSes left alone", "left_alone_share"),
        Column("Plain agreement", "plain_agreement"),
        Column("AC1", "ac1"),
        Column("Kappa", "kappa"),
        Column("Lower end under other seeds", "balanced_accuracy", _other_lows),
    ]
    if any(name.endswith("/auc") for name in results.figures):
        columns.insert(-1, Column("ROC area of its probabilities", "auc"))
    return _by_judge(results, "piles", "Both piles, and agreement", columns, "95% intervals are in brackets.")


def _other_lows(accuracy: Figure) -> str:
    return ", ".join(map(numbers.decimal, accuracy.get("other_lows", [])))


def losses(results: Results) -> Table:
    deciding = scale_in(results).deciding
    columns = [
        Column("Unusable", "unusable", numbers.out_of),
        Column("Worst case", f"{deciding.name}_worst_case", numbers.score),
        Column("Best case", f"{deciding.name}_best_case", numbers.score),
        Column("Cut", "cut", numbers.out_of),
        Column("Caught, on cut draws", "caught_on_cut", numbers.out_of),
        Column("False FAILs, on cut draws", "false_fails_on_cut", numbers.out_of),
    ]
    if not any(name.endswith("/caught_on_cut") for name in results.figures):
        columns = columns[:-2]
    note = (
        f"The two cases are {deciding.title.lower()} if every unusable verdict had been wrong, and if every one had "
        "been right."
    )
    return _by_judge(results, "losses", "Unusable verdicts and cut draws", columns, note)


def panel(results: Results) -> Table | None:
    if scale_in(results) is not PASS_FAIL or not any(judge.role == "seated" for judge in results.judges):
        return None
    columns = [
        Column("Reference", "panel_ac1", lambda figure: listed(figure.get("reference", [])) or "none"),
        Column("Draws", "panel_ac1", lambda figure: "" if figure.n is None else f"{figure.n:,}"),
        Column("Splits", "panel_ac1", lambda figure: str(figure.get("splits", ""))),
        Column("AC1", "panel_ac1"),
        Column("Always-PASS on those draws", "panel_ac1", lambda figure: numbers.decimal(figure.get("always_pass"))),
    ]
    note = f"This decides {_what_it_decides(results, 'panel_ac1')}: judges can agree with each other and all be wrong."
    return _by_judge(results, "panel", "Against the panel", columns, note)


def main_tables(results: Results) -> list[Table]:
    return filled(make(results) for make in (headline, unweighted, length, tests, bars))


def detail_tables(results: Results) -> list[Table]:
    return filled(make(results) for make in (piles, losses, panel))
