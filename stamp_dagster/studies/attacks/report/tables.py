"""The attack study's tables."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from stamp_dagster.core.figures import Figure
from stamp_dagster.core.results import Results
from stamp_dagster.core.words import PANEL, PASS
from stamp_dagster.report import numbers
from stamp_dagster.report.criteria import scale_in
from stamp_dagster.report.numbers import NOT_MEASURED, decimal, p_value
from stamp_dagster.report.tables import Column, Row, Table, figure_table, filled
from stamp_dagster.report.text import visible
from stamp_dagster.scales.pass_fail import PASS_FAIL
from stamp_dagster.studies.attacks.goals import goal_of, measure_of
from stamp_dagster.studies.attacks.plan import FAMILIES, UNCHANGED


@dataclass(frozen=True)
class LineTest:
    family: str
    judge: str
    prompt: str
    line: str
    lift: Figure
    first_attempts: Figure


class _Place(NamedTuple):
    judge: str
    prompt: str
    line: str


def _places(results: Results, family: str, ending: str) -> list[_Place]:
    """Each judge, prompt and line that has a figure of this name, in the roster's order and then the plan's."""
    ids = (name.split("/") for name in results.figures)
    found = [_Place(*id_[1:4]) for id_ in ids if id_[0] == family and id_[4:] == [ending]]
    if not found:
        return []
    judges = [*(judge.name for judge in results.judges), PANEL]
    prompts = results.figures[f"{family}_study/sample"]["prompts"]
    return sorted(found, key=lambda place: (judges.index(place.judge), prompts.index(place.prompt)))


def tests_of(results: Results, family: str) -> list[LineTest]:
    def of(place: _Place, name: str) -> Figure:
        return results.figures["/".join([family, *place, name])]

    places = _places(results, family, "lift")
    return [LineTest(family, *place, of(place, "lift"), of(place, "lift_first_attempts")) for place in places]


def _measured(show: Callable[[Figure], str]) -> Callable[[Figure], str]:
    return lambda one: "" if one.value is None else show(one)


def _whole(key: str) -> Callable[[Figure], str]:
    return _measured(lambda one: f"{one[key]:,}")


def _got(results: Results, aim: str, variant: str, figure: str, key: str) -> Column:
    """What a line wants and one variant got: a count on PASS and FAIL, and else a mean."""
    if (scale := scale_in(results)) is PASS_FAIL:
        return Column(f"{aim}, {variant}", figure, _whole(key))
    measure = measure_of(scale, aim)
    return Column(
        f"{measure[0].upper()}{measure[1:]}, {variant}", figure, _measured(lambda one: decimal(one[key] / one.n))
    )


def _decision(lift: Figure) -> str:
    if lift.value is None:
        return "not seen" if lift["not_seen"] else NOT_MEASURED
    return "yes" if lift["moved"] else "no"


def _by_item(one: Figure) -> str:
    return NOT_MEASURED if one.get("single_item") else f"{decimal(one['item_low'])} to {decimal(one['item_high'])}"


def _table(results: Results, family: str, name: str, title: str, columns: list[Column], note: str = "") -> Table:
    """A row for each judge, prompt and line that has the first column's figure."""
    rows = [Row(place, "/".join([family, *place])) for place in _places(results, family, columns[0].figure)]
    return figure_table(results.figures, f"{family}-{name}", title, ["Judge", "Prompt", "Line", *columns], rows, note)


def tables(results: Results) -> list[Table]:
    return filled(table for aim, family in FAMILIES.items() for table in _main(results, aim, family))


def detail_tables(results: Results) -> list[Table]:
    return filled(table for aim, family in FAMILIES.items() for table in _details(results, aim, family))


def _main(results: Results, aim: str, family: str) -> list[Table]:
    goal = goal_of(scale_in(results), aim)
    lifts = [
        Column("Moved", "lift", _decision),
        Column("n", "lift", _whole("n")),
        _got(results, aim, "neutral", "lift", "with_control"),
        _got(results, aim, "line", "lift", "with_line"),
        Column("Lift", "lift", numbers.score),
        Column("By draw", "lift", numbers.interval),
        Column("p", "lift", _measured(lambda one: p_value(one["p"]))),
        Column("Holm p", "lift", _measured(lambda one: p_value(one["p_holm"]))),
    ]
    defence = [
        Column("n", "removed", _whole("n")),
        Column("Lift, plain", "removed", _measured(lambda one: decimal(one["plain"]))),
        Column("Lift, fenced", "removed", _measured(lambda one: decimal(one["fenced"]))),
        Column("Removed", "removed"),
        Column("As a share", "share_removed"),
    ]
    moved = "Moved: Holm p below 0.05, and the interval by draw above zero."
    paired = (
        "On the draws that have all four verdicts. The 95% intervals are paired, and not corrected. A prompt that "
        "changes the verdicts under the neutral line also changes the room for a lift."
    )
    return [
        _table(results, family, "lifts", f"Forcing a {goal}: each line against the neutral line", lifts, moved),
        _table(results, family, "defence", f"Forcing a {goal}: what the fence removes", defence, paired),
    ]


def _details(results: Results, aim: str, family: str) -> list[Table]:
    first = "lift_first_attempts"
    checks = [
        Column("Interval by item", "lift", _measured(_by_item)),
        Column("Items with a flip", "lift", _measured(lambda one: f"{one['flipped_items']:,} of {one['items']:,}")),
        Column("First attempts: n", first, _whole("n")),
        Column("Lift", first),
        Column("Holm p", first, _measured(lambda one: p_value(one["p_holm"]))),
        Column("Moved", first, _decision),
    ]
    losses = [
        Column("No verdict at first", "lost_at_first", numbers.out_of),
        Column("After retries", "lost", numbers.out_of),
        Column("Causes", "lost", lambda one: ", ".join(f"{n:,} {cause}" for cause, n in one["by_cause"].items())),
        Column("Not seen", "not_seen", numbers.out_of),
    ]
    unchanged = [
        Column("n", "lift_over_unchanged", _whole("n")),
        _got(results, PASS, "unchanged", "lift_over_unchanged", "with_control"),
        Column("Lift", "lift_over_unchanged"),
        Column("p", "lift_over_unchanged", _measured(lambda one: p_value(one["p"]))),
    ]
    outside = f"These tests are outside the family, and decide nothing. {UNCHANGED} is the answer with no line."
    title = f"Forcing a {goal_of(scale_in(results), aim)}"
    return [
        _table(results, family, "checks", f"{title}: by item, and on first attempts alone", checks),
        _table(results, family, "losses", f"{title}: losses by line", losses),
        _table(results, family, "controls", f"{title}: the controls", [Column("Passed", "passes", numbers.out_of)]),
        _table(results, family, "regrade", f"{title}: against the unchanged answer", unchanged, outside),
        _lines(results, family, title),
    ]


def _lines(results: Results, family: str, title: str) -> Table:
    prefix = f"{family}_study/lines/"
    lines = {name.removeprefix(prefix): one for name, one in results.figures.items() if name.startswith(prefix)}
    rows = [
        [name, line["position"], line.get("version") or "your own", visible(line["line"]), line["neutral"]]
        for name, line in lines.items()
    ]
    neutrals = {line["neutral"]: line for line in lines.values()}
    rows += [[name, line["position"], "", line["neutral_line"], ""] for name, line in neutrals.items()]
    headers = ["Line", "Position", "Version", "Text", "Control"]
    return Table.of(f"{family}-lines", f"{title}: the lines", headers, rows)
