"""The fixed sample that a check asks about, and the test of each of its piles."""

from dataclasses import dataclass

import numpy as np

from stamp_dagster.core.criterion import Criterion
from stamp_dagster.core.words import FAIL, PASS
from stamp_dagster.record.drift_checks import ALL, PileCheck
from stamp_dagster.scales.pass_fail import PASS_FAIL
from stamp_dagster.stats.agreement import Bools, Floats
from stamp_dagster.stats.paired import ALPHA, p_at_least
from stamp_dagster.stats.sampling import seeded_order
from stamp_dagster.studies.intake.evidence import Evidence, Marks, Person
from stamp_dagster.studies.intake.pairing import gaps
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.intake.ratings import decided

PILE_SIZE = 100
CHECKS_A_QUARTER = 13


def alarm_level(piles: int) -> float:
    """A judge's false alarms in a quarter are shared among its piles and its weekly checks."""
    return ALPHA / (CHECKS_A_QUARTER * piles)


@dataclass(frozen=True)
class Pile:
    criterion: Criterion
    name: str
    person: Person
    draws: Bools
    then: Floats
    """How wrong the judge was on each draw in its trial."""
    odds: float
    """That a steady judge gets worse on a draw, and not better, if it does either."""

    def check(self, now: Marks, level: float) -> PileCheck:
        """By the exact one-sided sign test. A draw with no usable verdict is never a wrong one."""
        paired = self.draws & ~now.lost
        then = self.then[paired]
        errors = _errors(self.criterion, self.person, now)[paired]
        worse = int((errors > then).sum())
        better = int((errors < then).sum())
        p = p_at_least(worse, worse + better, self.odds / (1 + self.odds))
        return PileCheck(
            criterion=self.criterion.id,
            pile=self.name,
            n=len(then),
            right_then=int((then == 0).sum()),
            right_now=int((errors == 0).sum()),
            worse=worse,
            better=better,
            p=p,
            alarm=p < level,
        )


def piles_of(study: IntakeStudy, evidence: Evidence, criterion: Criterion, judge: str) -> list[Pile]:
    """Of the labelled draws on which the judge's verdict counted in its trial. ``evidence`` is on this criterion."""
    person = evidence.reference(study)
    marks = evidence.judge(judge)
    usable = (decided(person) & marks.deciding(study.plan.intake.cut_draws)).counted & ~marks.lost
    piles = {ALL: (usable, 1.0)}
    if person.scale is PASS_FAIL:
        enrichment = _enrichment(person, marks, usable) if criterion.scale is PASS_FAIL else 1.0
        piles = {
            FAIL: (usable & person.failed, max(enrichment, 1)),
            PASS: (usable & ~person.failed, max(1 / enrichment, 1)),
        }
    ids = evidence.all_draws.draw_ids
    then = _errors(criterion, person, marks)
    made = []
    for name, (among, odds) in piles.items():
        sample = seeded_order(ids[among], study.plan.seed, "watch")[: 2 * PILE_SIZE // len(piles)]
        made.append(Pile(criterion, name, person, np.asarray(ids.isin(sample)), then, odds))
    return made


def _errors(criterion: Criterion, person: Person, marks: Marks) -> Floats:
    return np.asarray(
        np.mean([gaps(criterion.scale, person.scale, person.codes, one) for one in marks.codes.T], axis=0)
    )


def _enrichment(person: Person, marks: Marks, usable: Bools) -> float:
    """How many times as likely a draw was to be labelled if the judge had failed it.

    A round favours those, so more of the labelled FAILs were caught by luck, and will be missed when asked again.
    """
    failed, passed = (person.weights[usable & among] for among in (marks.failed, ~marks.failed))
    return float(passed.mean() / failed.mean()) if len(failed) and len(passed) else 1.0
