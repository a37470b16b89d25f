"""Agreement with the panel, and within it. These figures decide nothing, unless the plan puts a bar on one."""

from dataclasses import replace

from stamp_dagster.core.figures import Estimate, Figure
from stamp_dagster.core.scale import Measure, exact
from stamp_dagster.core.subject import Needs, Subject
from stamp_dagster.core.words import PANEL
from stamp_dagster.scales.pass_fail import AC1, PASS_FAIL, ac1_formula
from stamp_dagster.stats import agreement
from stamp_dagster.stats.agreement import Floats
from stamp_dagster.studies.intake.comparison import Comparison, Resampler
from stamp_dagster.studies.intake.evidence import Evidence, Person
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.intake.subjects import GRADED, trial_subject


class PanelAgreement(Estimate):
    reference: list[str] | None = None
    """The seats whose majority the judge is set against."""
    splits: int | None = None
    """Draws that are left out because the seats have no majority."""
    always_pass: float | None = None
    """The do-nothing judge's AC1 on the same draws."""


def _seated_formula(sums: Floats) -> str:
    n, agreeing, failing = map(exact, sums)
    return ac1_formula(f"{agreeing} / {n}", f"{failing} / {n}")


_WITH_PANEL = replace(AC1, why_not="No draw has both a usable verdict and a panel majority.")
_WITHIN_PANEL = Measure(
    statistic=agreement.many_rater_ac1,
    meaning="Gwet's AC1: the mean share of agreeing pairs of judges, less what chance would give.",
    formula=_seated_formula,
    why_not="No draw has usable verdicts from two seated judges.",
)


def _reference_seats(study: IntakeStudy, judge: str) -> list[str]:
    """The seated judges that check this one. It is never among them, and neither is a candidate."""
    named = study.plan.intake.panel_reference
    return [seat for seat in study.seated if seat != judge and (named is None or seat in named)]


def panel_ac1(study: IntakeStudy, evidence: Evidence, person: Person, name: str) -> Figure:
    """A judge's AC1 with the panel reference, beside always-PASS's on the same draws.

    It needs no label, so it uses every draw. Where the labels carry chances of selection, the judges may
    have graded only that enriched sample, so it uses the labelled draws with their weights.
    """
    judge = evidence.judge(name)
    seats = _reference_seats(study, name)
    subject = trial_subject(study, name, against=seats, needs_labels=False)
    if judge.does_nothing:
        subject = subject.but(needs=Needs(verdicts=study.seated))
    reference = evidence.majority(seats, study.plan.intake.cut_draws)
    scope = (person.labelled if person.weighted else person.all_draws) & judge.deciding(study.plan.intake.cut_draws)
    selection = scope & reference.all_draws.where(reference.usable, "the panel has no majority")
    if not seats:
        why = "No other seated judge is there to serve as the reference."
        return PanelAgreement(value=None, note=why).traced(subject, selection)
    comparison = Comparison(evidence.items, reference.failed, judge.failed, person.weights, selection, study.plan)
    baseline = replace(comparison, judge_failed=evidence.judge(PASS_FAIL.do_nothing.name).failed)
    return PanelAgreement.of(
        comparison.scores.estimate(_WITH_PANEL),
        reference=seats,
        splits=scope.size - selection.size,
        always_pass=baseline.scores.value(AC1),
    ).traced(subject)


def seated_ac1(study: IntakeStudy, evidence: Evidence) -> Figure:
    """The seated judges' AC1 among themselves, on the draws that at least two of them graded."""
    votes = evidence.votes(study.seated, study.plan.intake.cut_draws)
    shared = votes.cast >= 2
    selection = evidence.all_draws.where(shared, "fewer than two seated judges have a verdict that counts")
    terms = agreement.rater_terms(votes.fails[shared], votes.cast[shared])
    scores = Resampler(selection.showing(fails=votes.fails, votes=votes.cast), evidence.items, terms, study.plan)
    tables = ("shadow_scores", *GRADED, "draws")
    subject = Subject(family=PANEL, tables=tables, judges=study.seated, needs=Needs(verdicts=study.seated))
    return scores.estimate(_WITHIN_PANEL).traced(subject)
