"""Two judges side by side, as ``stamp compare`` gives them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pandas as pd

from stamp_dagster.core.criterion import Criterion
from stamp_dagster.core.figures import Figure, mark_exploratory
from stamp_dagster.core.tables import Tables, records
from stamp_dagster.core.words import counted
from stamp_dagster.report import numbers
from stamp_dagster.report.tables import Table
from stamp_dagster.report.text import shortened, visible
from stamp_dagster.stats.paired import ALPHA
from stamp_dagster.studies.intake.pairing import Pairing
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.ranking.figures import cost_of, pair_figures, pairing_of
from stamp_dagster.studies.ranking.report import cost
from stamp_dagster.studies.volume.comparing import Compared, caveats, evidence_on, json_entry, which_is_better

MOST_LISTED = 5
MOST_CHARS = 200


def compare_judges(study: IntakeStudy, tables: Tables, criterion: Criterion, a: str, b: str) -> Compared:
    """``tables`` are the public ones, so a held-out draw has no text, reason or true id."""
    evidence = evidence_on(study, tables, criterion)
    pairing = pairing_of(study, evidence, a, b)
    figures = mark_exploratory(study, pair_figures(study, pairing, a, b))
    attempts = criterion.rows(pd.concat([tables["gradings"], tables["retries"]]))
    difference = figures["difference"]
    offered = (pairing.person.labelled & pairing.a.offered & pairing.b.offered).counted
    return {
        "score": criterion.scale.deciding.name,
        "difference": json_entry(difference),
        "better": (a, b)[difference.number < 0] if difference.get("p", 1) < ALPHA else None,
        "only_a_right": figures["only_a_right"].value,
        "only_b_right": figures["only_b_right"].value,
        "judges": {
            name: {
                "score": pairing.score(marks).value,
                "unusable": int((offered & marks.lost).sum()),
                "usd_per_thousand": cost_of(study, evidence, name, attempts).value,
            }
            for name, marks in ((a, pairing.a), (b, pairing.b))
        },
        "complete": not (pairing.a.owed or pairing.b.owed),
        "draws": list(_draws(pairing, a, b)),
    }


def _draws(pairing: Pairing, a: str, b: str) -> Iterator[dict[str, Any]]:
    """Those that only one got right. A pair has a verdict for each order."""
    evidence = pairing.evidence
    said = {name: _by_draw(evidence.attempts(name)) for name in (a, b)}
    columns = ["draw_id", "item_id", "held_out", "question", "answer", *["answer_b"] * evidence.scale.compares]
    for right, judge, other in ((a, pairing.a, pairing.b), (b, pairing.b, pairing.a)):
        chosen = pairing.only_right(judge, other)
        for draw, label in zip(records(evidence.draws.loc[chosen, columns]), pairing.person.codes[chosen], strict=True):
            own = {name: said[name][draw["draw_id"]] for name in said}
            yield draw | {
                "label": pairing.person.scale.value_of(round(label, 3)),
                "right": right,
                "verdicts": {name: [verdict or None for verdict, _ in own[name]] for name in own},
                "reasons": {name: " / ".join(reason for _, reason in own[name] if reason) for name in own},
            }


def _by_draw(attempts: pd.DataFrame) -> dict[str, list[tuple[str, str]]]:
    said = defaultdict(list)
    rows = attempts.sort_values("swapped")[["draw_id", "verdict", "reason"]].fillna("")
    for draw, verdict, reason in rows.to_numpy():
        said[draw].append((verdict, reason))
    return said


def describe(compared: Compared, criterion: Criterion, *, full: bool) -> Iterator[str | Table]:
    a, b = compared["judges"]
    difference = Figure(**compared["difference"])
    if difference.value is None:
        yield f"{a} and {b} can't be compared. {difference.note}"
        return
    only = {a: compared["only_a_right"], b: compared["only_b_right"]}
    rows = [
        [name, numbers.decimal(own["score"]), f"{only[name]:,}", f"{own['unusable']:,}", cost(own["usd_per_thousand"])]
        for name, own in compared["judges"].items()
    ]
    shared = f"{counted(difference['n'], 'labelled draw')} that both graded, on {counted(difference['items'], 'item')}"
    headers = ["Judge", criterion.scale.deciding.title, "Only it is right", "Unusable", "Cost of 1,000 draws"]
    yield Table.of("compare", shared, headers, rows)
    finding = " ".join([which_is_better(compared), *caveats(compared)])
    yield f"\n{a} less {b}: {numbers.with_interval(difference)}. {finding}"
    for name in filter(only.get, (a, b)):
        yield f"\nOnly {name} is right"
        own = [draw for draw in compared["draws"] if draw["right"] == name]
        for draw in own if full else own[:MOST_LISTED]:
            yield from _lines(draw, full=full)
        if not full and own[MOST_LISTED:]:
            yield f"  ... and {len(own) - MOST_LISTED:,} more. --full lists them all."


def _lines(draw: dict[str, Any], *, full: bool) -> Iterator[str]:
    def on_one_line(text: str) -> str:
        text = " ".join(text.split())
        return visible(text if full else shortened(text, MOST_CHARS))

    yield f"  {on_one_line(draw['draw_id'])}, labelled {draw['label']}" + ", held out" * draw["held_out"]
    for key, title in (("question", "Question"), ("answer", "Answer"), ("answer_b", "Answer B")):
        if draw.get(key):
            yield f"    {title}: {on_one_line(draw[key])}"
    for name, verdicts in draw["verdicts"].items():
        said = ", and swapped ".join(verdict or "unusable" for verdict in verdicts)
        yield f"    {name}: {said}. {on_one_line(draw['reasons'][name])}".rstrip()
