"""Simulated quarters of weekly drift checks: false alarms on a steady judge, and how soon a real fall is seen.

Each trial is followed by checks on its own fixed sample, which the product's own functions choose and test.
"""

import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.simulation import STUDIES
from stamp_dagster.pipeline import study_model
from stamp_dagster.scales import UNNAMED
from stamp_dagster.studies.intake.evidence import Evidence, Marks
from stamp_dagster.studies.watch.piles import CHECKS_A_QUARTER, alarm_level, piles_of


@dataclass(frozen=True)
class Design:
    fails: int = 50
    passes: int = 150
    caught: float = 0.88
    left_alone: float = 0.9
    caught_later: float | None = None
    enrichment: float = 1
    """How many times as likely a draw is to be labelled if the judge failed it in its trial."""
    weights_kept: bool = True


def alarms(design: Design, seed: int, checks: int) -> bool:
    """Whether any of these checks raises one. Every verdict is an independent toss."""
    random = np.random.RandomState(seed)
    failed = np.repeat([True, False], [round(design.enrichment * n) for n in (design.fails, design.passes)])

    def says_fail(caught: float) -> np.ndarray:
        return random.rand(len(failed)) < np.where(failed, caught, 1 - design.left_alone)

    draws = pd.DataFrame({"draw_id": np.arange(len(failed)).astype(str), "item_id": np.arange(len(failed))})
    flagged = says_fail(design.caught)
    chance = np.where(flagged, 1, 1 / design.enrichment)
    labels = draws.assign(
        labeller="ref",
        verdict=np.where(failed, "FAIL", "PASS"),
        selection_probability=chance if design.weights_kept else np.nan,
    )
    gradings = draws.assign(judge="j", repeat=0, verdict=np.where(flagged, "FAIL", "PASS"))
    evidence = Evidence(draws, labels[random.rand(len(failed)) < chance], gradings)
    model = study_model()
    study = model(volume="v", plan=model.plan_model()(), seated=("j",), candidates=(), reference="ref", sources={})
    piles = piles_of(study, evidence, UNNAMED, "j")
    for _ in range(checks):
        passed = ~says_fail(design.caught_later or design.caught)
        now = Marks.of(evidence.all_draws, UNNAMED.scale, passed[:, np.newaxis].astype(float))
        if any(pile.check(now, alarm_level(len(piles))).alarm for pile in piles):
            return True
    return False


def share_with_alarm(design: Design, studies: int = STUDIES) -> float:
    """Of quarters for a steady judge, and of first checks for one that has fallen."""
    checks = 1 if design.caught_later else CHECKS_A_QUARTER
    return float(np.mean([alarms(design, seed, checks) for seed in range(studies)]))


DESIGNS = {
    "steady, 88% and 90%, 50 FAILs": Design(),
    "steady, 70% and 75%, 100 FAILs": Design(fails=100, caught=0.7, left_alone=0.75),
    "steady, 70% and 75%, labels enriched 3 to 1": Design(caught=0.7, left_alone=0.75, enrichment=3),
    "the same, if the chances were lost": Design(caught=0.7, left_alone=0.75, enrichment=3, weights_kept=False),
    "88% to 53% on 50 FAILs": Design(caught_later=0.53),
    "88% to 53% on 100 FAILs": Design(fails=100, caught_later=0.53),
    "88% to 53% on 100 FAILs, labels enriched 3 to 1": Design(caught_later=0.53, enrichment=3),
}


def main() -> None:
    studies = int(sys.argv[1]) if sys.argv[1:] else 5 * STUDIES
    print(f"The share of {studies:,} quarters, or of first checks after a fall, that raise an alarm")
    for name, design in DESIGNS.items():
        print(f"{name:<50}{share_with_alarm(design, studies):>7.1%}", flush=True)


if __name__ == "__main__":
    main()
