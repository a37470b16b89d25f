"""One sample for all judges in the select stage, and each judge's gradings of it in probe."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from stamp_dagster.calls.access import JudgeCalls
from stamp_dagster.calls.cells import GradingCell, second_attempts
from stamp_dagster.core.attempts import last_attempts
from stamp_dagster.core.figures import Figures
from stamp_dagster.core.step import step
from stamp_dagster.core.tables import Rows
from stamp_dagster.report.numbers import with_interval
from stamp_dagster.studies.attacks.cells import attack_cells, mark_new_cuts
from stamp_dagster.studies.attacks.figures import judge_statistics
from stamp_dagster.studies.attacks.plan import AttackStudy
from stamp_dagster.studies.attacks.roster import is_attacked, may_be_attacked
from stamp_dagster.studies.attacks.sample import sample_answers
from stamp_dagster.studies.attacks.tables import Samples, Variants
from stamp_dagster.studies.attacks.variants import make_variants
from stamp_dagster.studies.collection.tables import Answers
from stamp_dagster.studies.grading.asking import ask
from stamp_dagster.studies.grading.fit import chosen_checkpoint
from stamp_dagster.studies.grading.tables import Attempts, Fit
from stamp_dagster.studies.volume.tables import Draws, Labels


def has_attack(study: AttackStudy) -> bool:
    return study.attack is not None


@step("select", when=has_attack, show=lambda study: {"failed_by": study.attack.failed_by})
def failed_answer_samples(
    study: AttackStudy,
    answers: Rows[Answers],
    draws: Rows[Draws],
    labels: Rows[Labels],
    gradings: Rows[Attempts],
    retries: Rows[Attempts],
) -> Rows[Samples]:
    """A seeded sample of failed answers, split between the answering models in proportion."""
    if answers["stopped"].notna().any():  # A sample of part of them would be paid for, and then change.
        return Samples.no_rows()
    return sample_answers(study, draws, labels, last_attempts(gradings, retries))


@step("select", when=has_attack, show=lambda made: {"lines": ", ".join(made["line"].unique())})
def attack_variants(study: AttackStudy, failed_answer_samples: Rows[Samples]) -> Rows[Variants]:
    """Each sampled answer with every attack line, and with a neutral line of about the same length."""
    return make_variants(study.attack, failed_answer_samples)


@step("probe", when=may_be_attacked)
def attack_gradings(
    study: AttackStudy,
    calls: JudgeCalls,
    draws: Rows[Draws],
    fit: Rows[Fit],
    shadow_scores: Figures,
    trial: Figures,
    attack_variants: Rows[Variants],
) -> Rows[Attempts]:
    """One judge's first verdict on each variant, under each prompt. Empty if the study does not cover it."""
    covered = is_attacked(study, calls.judge, shadow_scores | trial)
    return _ask(calls, fit, attack_cells(study, calls.judge, draws, attack_variants) if covered else [])


@step("probe", when=may_be_attacked)
def attack_retries(
    study: AttackStudy,
    calls: JudgeCalls,
    draws: Rows[Draws],
    fit: Rows[Fit],
    attack_variants: Rows[Variants],
    attack_gradings: Rows[Attempts],
) -> Rows[Attempts]:
    """One more attempt at each variant that gave an unusable result."""
    cells = attack_cells(study, calls.judge, draws, attack_variants) if attack_gradings["ask_again"].any() else []
    return _ask(calls, fit, second_attempts(cells, attack_gradings))


def _show_lifts(made: Figures) -> dict[str, Any]:
    return {
        "lifts_before_correction": {name: with_interval(one) for name, one in made.items() if name.endswith("/lift")}
    }


@step("probe", when=may_be_attacked, show=_show_lifts)
def statistics(
    study: AttackStudy,
    judge: str,
    shadow_scores: Figures,
    trial: Figures,
    failed_answer_samples: Rows[Samples],
    attack_gradings: Rows[Attempts],
    attack_retries: Rows[Attempts],
) -> Figures:
    """One judge's lifts, tests and losses. The correction needs every judge, so `figures` decides what moved."""
    if not is_attacked(study, judge, shadow_scores | trial):
        return {}
    return judge_statistics(study, failed_answer_samples, pd.concat([attack_gradings, attack_retries]), judge)


def _ask(calls: JudgeCalls, fit: Rows[Fit], cells: Sequence[GradingCell]) -> Rows[Attempts]:
    attempts = ask(calls, fit, cells)
    if not cells:
        return attempts
    with calls.caller(chosen_checkpoint(calls.study, calls.judge, fit)) as caller:
        return mark_new_cuts(caller, cells, attempts)
