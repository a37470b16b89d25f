"""The judges against each other, and what each costs to run."""

from itertools import combinations
from math import comb, fsum

import pandas as pd

from stamp_dagster.core.figures import Figure, Figures, figures_behind, not_measured, traced, under
from stamp_dagster.core.scale import exact
from stamp_dagster.core.subject import Needs
from stamp_dagster.core.tables import Rows
from stamp_dagster.stats.paired import ALPHA, holm
from stamp_dagster.studies.grading.tables import Attempts, Fit
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.intake.pairing import Difference, Pairing
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.intake.subjects import scored
from stamp_dagster.studies.ranking.order import MOST_PAIRED, ranked
from stamp_dagster.studies.volume.tables import Draws, Labels


class RankedDifference(Difference):
    pair: list[str]
    p_holm: float | None = None
    shown: bool | None = None
    """Whether the difference stands, allowing for every pair that the criterion has."""


def figures(
    study: IntakeStudy,
    draws: Rows[Draws],
    labels: Rows[Labels],
    fit: Rows[Fit],
    gradings: Rows[Attempts],
    retries: Rows[Attempts],
    shadow_scores: Figures,
) -> Figures:
    evidence = Evidence.of(study, draws, labels, fit, gradings, retries)
    made: Figures = {}
    for criterion in study.criteria:
        order = ranked(study.roster, criterion.scale, figures_behind(criterion.id, shadow_scores))
        if len(order) > 1:
            own = evidence.on(criterion)
            attempts = criterion.rows(pd.concat([gradings, retries]))
            costs = {f"cost/{judge}/usd_per_thousand": cost_of(study, own, judge, attempts) for judge in order}
            made |= criterion.own(_differences(study, own, order) | costs)
    return made


def pairing_of(study: IntakeStudy, evidence: Evidence, a: str, b: str) -> Pairing:
    person = evidence.reference(study)
    return Pairing(evidence, person, evidence.judge(a), evidence.judge(b), study.plan.intake.cut_draws)


def pair_figures(study: IntakeStudy, pairing: Pairing, a: str, b: str) -> Figures:
    made: Figures = {
        "difference": RankedDifference.of(pairing.difference(a, b), pair=[a, b]),
        "only_a_right": pairing.count_only_right(pairing.a, pairing.b, a),
        "only_b_right": pairing.count_only_right(pairing.b, pairing.a, b),
    }
    return traced(made, scored(study, "compare", "figures", judges=(a, b)))


def _differences(study: IntakeStudy, evidence: Evidence, order: list[str]) -> Figures:
    """An id names its two in the roster's order, so that it does not change with the result.

    The pairs were picked by rank, so those that are left out count in the correction too.
    """
    made: Figures = {}
    for a, b in combinations((judge for judge in study.roster if judge in order), 2):
        if order[0] in (a, b) or {a, b} <= set(order[:MOST_PAIRED]):
            made |= under(f"compare/{a}/{b}", pair_figures(study, pairing_of(study, evidence, a, b), a, b))
    tested = {name: one["p"] for name, one in made.items() if one.get("p") is not None}
    untested = [1.0] * (comb(len(order), 2) - len(tested))
    corrected = zip(tested, holm([*tested.values(), *untested]), strict=False)
    return made | {name: made[name].but(p_holm=p, shown=p < ALPHA) for name, p in corrected}


def cost_of(study: IntakeStudy, evidence: Evidence, judge: str, attempts: pd.DataFrame) -> Figure:
    replies = attempts[(attempts["judge"] == judge) & (attempts["reply_sha256"] != "")]
    selection = evidence.all_draws.where(evidence.among(replies["draw_id"]), "no reply")
    if judge not in study.live:
        found = not_measured("Its verdicts were recorded elsewhere, so their cost is not known.")
    elif not selection.size:
        found = not_measured("It has given no reply.")
    else:
        usd = fsum(replies["cost_usd"])
        found = Figure(
            value=1000 * usd / selection.size,
            n=selection.size,
            meaning="Dollars to grade a thousand such draws, with the second attempts that they needed.",
            formula=f"1000 * {exact(usd)} / {selection.size}",
        )
    return found.traced(scored(study, "cost", "figures", judges=(judge,), needs=Needs(verdicts=(judge,))), selection)
