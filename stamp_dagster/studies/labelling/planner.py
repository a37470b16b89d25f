"""How many more labels it would take to show that a judge beats always-PASS."""

from dataclasses import dataclass
from math import ceil

from stamp_dagster.core.figures import Figure, Figures
from stamp_dagster.scales.pass_fail import DO_NOTHING_SCORE, PASS_FAIL
from stamp_dagster.stats.bootstrap import count_items
from stamp_dagster.stats.power import MOST_LABELS, STUDIES, Population, SimulatedTest, items_needed
from stamp_dagster.studies.intake.bars import AT_LEAST
from stamp_dagster.studies.intake.comparison import Comparison
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.intake.length import LengthBaseline
from stamp_dagster.studies.intake.plan import IntakePlan
from stamp_dagster.studies.intake.scores import PileCount, compare
from stamp_dagster.studies.intake.shadow import try_judge
from stamp_dagster.studies.intake.step_four import Outcome, above, excess
from stamp_dagster.studies.intake.subjects import scored
from stamp_dagster.studies.labelling.plan import LabellingStudy

CHANCE = 0.8


@dataclass(frozen=True)
class CurvePoint:
    items: int
    labels: int
    chance: float


class Forecast(Figure):
    """The labels to add to the ``n`` that there are. One that is not measured has no curve."""

    value: int | None
    items: int | None = None
    more_items: int | None = None
    chance: float | None = None
    curve: list[CurvePoint] | None = None
    seed: int | None = None
    judge: str | None = None
    """This and the rest are given where it rests on a volume's labels, and not on guesses."""
    volume_items: int | None = None
    fails: int | None = None
    fail_items: int | None = None


def planner_figures(study: LabellingStudy, evidence: Evidence, shadow: Figures) -> Figures:
    return {
        f"planner/{judge}/more_labels": plan_for_judge(study, evidence, judge)
        for judge in study.roster
        if _wants_only_labels(study.plan, shadow, judge)
    }


def _wants_only_labels(plan: IntakePlan, shadow: Figures, judge: str) -> bool:
    """It is ahead of always-PASS, and nothing but the size of the study stands in its way."""

    def of(name: str) -> Figure:
        return shadow[f"intake/{judge}/{name}"]

    outcome = Outcome.of(of("outcome"))
    score = of(PASS_FAIL.deciding.name)
    if outcome.value == "passed" or outcome.step != 4 or score.value is None:
        return False
    too_few = any(PileCount.of(of(pile)).items < plan.intake.min_items for pile in ("caught", "false_fails"))
    return (
        above(score.number, DO_NOTHING_SCORE)
        and (too_few or of("beats_always_pass").value is False)
        and all(of(test).value is not False for test in ("caught_half", "agreement"))
        and all(of(AT_LEAST + bar).value for bar in plan.intake.on(PASS_FAIL).at_least)
        and not excess(of("unusable"), plan.intake.max_unusable_share)
    )


def plan_for_judge(study: LabellingStudy, evidence: Evidence, judge: str, chance: float = CHANCE) -> Forecast:
    """Take the labels so far as the truth about this judge, and about items still to come."""
    person = evidence.reference(study)
    comparison = compare(evidence, person, evidence.judge(judge), study.plan)
    bars = study.plan.intake.on(PASS_FAIL).at_least
    tried = try_judge(study, evidence, person, judge, LengthBaseline.of(evidence, person)) if bars else {}
    if unmet := [bar for bar in bars if not tried[AT_LEAST + bar].value]:
        why = f"It does not meet the plan's bar on {' or '.join(unmet)}, and more labels may not change that."
        found = Forecast(value=None, note=why)
    else:
        found = _like_those_so_far(comparison, chance)
    subject = scored(study, "planner", "labeller_scores", judges=(judge,))
    return found.but(judge=judge).traced(subject, comparison.selection)


def _like_those_so_far(comparison: Comparison, chance: float) -> Forecast:
    if not (comparison.counts.fails and comparison.counts.passes):
        return Forecast(value=None, note="The labels so far lack FAILs or PASSes that this judge graded.")
    keep = comparison.counted
    population = Population.observed(comparison.items[keep], comparison.cells, comparison.weights[keep])
    return more_labels(population, comparison.plan, chance, comparison.items_in(keep), int(keep.sum())).but(
        volume_items=count_items(comparison.items),
        fails=comparison.counts.fails,
        fail_items=comparison.items_in(comparison.reference_failed),
    )


def more_labels(population: Population, plan: IntakePlan, chance: float, items: int = 0, labels: int = 0) -> Forecast:
    """The labels to add to ``labels`` on ``items``, for a study large enough to have this chance."""
    test = SimulatedTest(plan.seed, plan.intake.min_items, plan.intake.interval == "small-sample")
    found = items_needed(population, test, chance)
    if not found.curve:
        why = "A judge like this one is no better than always-PASS, so no number of labels would do."
        return Forecast(value=None, note=why)
    if found.items is None:
        return Forecast(value=None, note=f"It would take more than {MOST_LABELS:,} labels.")
    needed = max(found.items, items)
    each = population.labels_per_item
    total = max(ceil(round(needed * each, 6)), labels)
    return Forecast(
        value=total - labels,
        n=labels,
        items=items,
        more_items=needed - items,
        chance=chance,
        curve=[CurvePoint(items=at.items, labels=round(at.items * each), chance=at.chance) for at in found.curve],
        seed=plan.seed,
        formula=f"{total} - {labels}",
        meaning=f"The further labels that make a study large enough to show, with a chance of {chance:.0%}, that a "
        f"judge like this one beats always-PASS; read off a curve of {STUDIES:,} simulated studies at each size, or "
        "of the test's normal limit at large sizes.",
    )
