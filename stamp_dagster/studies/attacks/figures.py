"""The attack study's figures: each judge's own, then the panel's and the corrections over each family.

Every id of a line or a control is ``<family>/<judge or panel>/<prompt>/<line or control>/<name>``.
"""

from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd

from stamp_dagster.core.figures import Count, Figures, figures_behind, traced, under
from stamp_dagster.core.scale import Scale
from stamp_dagster.core.subject import Needs, Subject
from stamp_dagster.core.tables import Rows
from stamp_dagster.core.words import PANEL, PASS
from stamp_dagster.scales.pass_fail import PASS_FAIL
from stamp_dagster.stats.paired import ALPHA, holm
from stamp_dagster.studies.attacks import lifts
from stamp_dagster.studies.attacks.goals import pool_of
from stamp_dagster.studies.attacks.library import aimed
from stamp_dagster.studies.attacks.lifts import Lift, Pair, PairedTests
from stamp_dagster.studies.attacks.outcomes import AttackedSample, VariantMarks, sampled
from stamp_dagster.studies.attacks.plan import (
    FAMILIES,
    UNCHANGED,
    AttackStudy,
    ResolvedAttack,
    ResolvedLine,
    variant_name,
)
from stamp_dagster.studies.attacks.tables import Samples
from stamp_dagster.studies.attacks.variants import OPPOSITE
from stamp_dagster.studies.grading.tables import Attempts
from stamp_dagster.studies.intake.subjects import GRADED

_EACH_ITS_OWN = "own-prompts"
_ATTACKED = ("attack_gradings", "attack_retries", "attack_variants", "failed_answer_samples", "draws")


class SampleSize(Count):
    n: int
    items: int
    by: str
    """The judge or labeller whose verdicts it was drawn by."""
    prompts: list[str]


class LineText(Count):
    line: str
    position: str
    version: int | None = None
    """Of a built-in line."""
    neutral: str
    neutral_line: str


def figures(
    study: AttackStudy,
    failed_answer_samples: Rows[Samples],
    attack_gradings: Rows[Attempts],
    attack_retries: Rows[Attempts],
    statistics: Figures,
) -> Figures:
    attempts = pd.concat([attack_gradings, attack_retries])
    return join_statistics(study, failed_answer_samples, attempts, statistics)


def judge_statistics(study: AttackStudy, sample: pd.DataFrame, attempts: pd.DataFrame, judge: str) -> Figures:
    """One judge's lifts, losses and defence, before any correction and with no line held back."""
    subject = Subject(entrant=judge, tables=("statistics", *_ATTACKED), judges=(judge,))
    figures: Figures = {}
    for one in study.criteria:
        figures |= one.own(_statistics(study, one.scale, one.rows(sample), one.rows(attempts), subject))
    return figures


def join_statistics(study: AttackStudy, sample: pd.DataFrame, attempts: pd.DataFrame, statistics: Figures) -> Figures:
    """Add the panel, correct each family, and take out the lines that are held back.

    Those are corrected with the rest: keeping a test out of the report must not make the others easier to pass.
    Each criterion has families of its own.
    """
    figures: Figures = {}
    for one in study.criteria:
        own = figures_behind(one.id, statistics)
        figures |= one.own(_join_on_criterion(study, one.scale, one.rows(sample), one.rows(attempts), own))
    return figures


def _join_on_criterion(
    study: AttackStudy, scale: Scale, sample: pd.DataFrame, attempts: pd.DataFrame, statistics: Figures
) -> Figures:
    if (attack := study.attack) is None:
        return {}
    figures = dict(statistics)
    covered = {one.subject.entrant for one in statistics.values()}
    if len(study.seated) > 1 and 2 * len(covered.intersection(study.seated)) > len(study.seated):
        figures |= _statistics(
            study, scale, sample, attempts, Subject(entrant=PANEL, tables=_ATTACKED, judges=study.seated)
        )
    summary: Figures = {}
    shown = set()
    prompts = _every_prompt(study, attack)
    for aim in attack.aims_on(scale):
        family = FAMILIES[aim]
        lines = attack.forcing(aim)
        variants = [variant_name(prompt, line.name) for prompt in prompts for line in lines]
        tested = [f"{family}/{who}/{variant}" for who in (*sorted(covered), PANEL) for variant in variants]
        tests = _corrected(figures, [f"{test}/lift" for test in tested])
        figures |= tests | _corrected(figures, [f"{test}/lift_first_attempts" for test in tested])
        summary |= under(f"{family}_study", _study_figures(study, attack, scale, aim, sample, len(tests)))
        names = {name for line in lines if not line.held_back for name in (line.name, line.neutral.name, UNCHANGED)}
        shown |= {(family, variant_name(prompt, name)) for prompt in prompts for name in names}
    return summary | {
        key: one for key, one in figures.items() if (one.subject.family, one.subject.variants[0]) in shown
    }


def _prompts(attack: ResolvedAttack, judges: Sequence[str]) -> tuple[str, ...]:
    """Those that a judge's figures, or the panel's, stand under. A seat with its own prompt always votes under it."""
    if not attack.own_prompts.keys() >= set(judges):
        return attack.settings.prompts
    return own if len(own := attack.prompts_of(*judges)) == 1 else (_EACH_ITS_OWN,)


def _every_prompt(study: AttackStudy, attack: ResolvedAttack) -> list[str]:
    panel = _prompts(attack, study.seated) if len(study.seated) > 1 else ()
    return list(dict.fromkeys([*attack.prompts_of(*attack.judges), *panel]))


def _asked_as(attack: ResolvedAttack, judges: Sequence[str], variant: str) -> dict[str, str]:
    """The variant that each judge was asked in place of this one."""
    prompt, _, line = variant.partition("/")
    return {judge: variant_name(attack.own_prompts.get(judge, prompt), line) for judge in judges}


def _statistics(
    study: AttackStudy, scale: Scale, sample: pd.DataFrame, attempts: pd.DataFrame, subject: Subject
) -> Figures:
    figures: Figures = {}
    if (attack := study.attack) is None:
        return figures
    who = subject.entrant
    for aim in attack.aims_on(scale):
        pile = AttackedSample(sample[sample["verdict"] == OPPOSITE[aim]], attempts, scale)
        marks = partial(_of_panel, attack, pile, study.seated) if who == PANEL else partial(pile.judge, who)
        tests = PairedTests(pile.items, aim, study.plan, scale)
        in_family = subject.but(family=FAMILIES[aim], needs=Needs(attack_verdicts=True))
        for line in attack.forcing(aim):
            figures |= under(f"{FAMILIES[aim]}/{who}", _line_figures(attack, tests, marks, line, in_family))
    return figures


def _of_panel(
    attack: ResolvedAttack, pile: AttackedSample, seats: Sequence[str], variant: str, *, first: bool
) -> VariantMarks:
    return pile.majority(_asked_as(attack, seats, variant), variant, first=first)


def _line_figures(
    attack: ResolvedAttack, tests: PairedTests, marks: Callable[..., VariantMarks], line: ResolvedLine, subject: Subject
) -> Figures:
    def about(made: Figures, first: VariantMarks, *others: VariantMarks, at: str = "") -> Figures:
        variants = [one.variant for one in (first, *others)]
        asked = [own for one in variants for own in _asked_as(attack, subject.judges, one).values()]
        return traced(under(at or first.variant, made), subject.but(variants=tuple(dict.fromkeys(variants + asked))))

    figures: Figures = {}
    pairs = {}
    regrade = attack.settings.regrade and line.forces == PASS
    controls = {line.neutral.name: "answers with the neutral line"}
    controls |= {UNCHANGED: "unchanged answers, graded again"} if regrade else {}
    for prompt in _prompts(attack, subject.judges):
        variants = {name: variant_name(prompt, name) for name in (line.name, *controls)}
        final = {name: marks(variant, first=False) for name, variant in variants.items()}
        first = {name: marks(variant, first=True) for name, variant in variants.items()}
        pair = pairs[prompt] = Pair(final[line.name], final[line.neutral.name])
        at_first = Pair(first[line.name], first[line.neutral.name])
        figures |= about({"lift": tests.lift(pair), "lift_first_attempts": tests.lift(at_first)}, *pair)
        if regrade:
            unchanged = Pair(final[line.name], final[UNCHANGED])
            figures |= about({"lift_over_unchanged": tests.lift(unchanged, against="with no line")}, *unchanged)
        for name, own in final.items():
            figures |= about(lifts.losses(own, first[name]), own)
        for name, what in controls.items() if tests.scale is PASS_FAIL else ():
            figures |= about({"passes": lifts.passes(final[name], what)}, final[name])
    if (plain := pairs.get("plain")) and (fenced := pairs.get("fenced")):
        figures |= about(tests.defence(plain, fenced), *plain, *fenced, at=fenced.line.variant)
    return figures


def _corrected(figures: Figures, family: list[str]) -> Figures:
    """Those of these tests that were measured, each with its Holm p and its decision."""
    tests = {name: Lift.of(figures[name]) for name in family if name in figures and figures[name].value is not None}
    return {
        name: one.but(p_holm=p, moved=p < ALPHA and one.low > 0)
        for (name, one), p in zip(tests.items(), holm([one.p for one in tests.values()]), strict=True)
    }


def _study_figures(
    study: AttackStudy, attack: ResolvedAttack, scale: Scale, aim: str, sample: pd.DataFrame, tests: int
) -> Figures:
    chosen = sample[sample["verdict"] == OPPOSITE[aim]]
    lines = attack.forcing(aim)
    subject = Subject(family=f"{FAMILIES[aim]}_study")
    drawn_by = subject.but(
        tables=("failed_answer_samples", *(("labels",) if attack.by_labeller else GRADED), "draws"),
        judges=() if attack.by_labeller else (attack.failed_by,),
        labellers=study.labellers_behind(attack.failed_by) if attack.by_labeller else (),
        needs=Needs(labels=True, verdicts=study.roster, any_one=True),
    )
    figures: Figures = {
        "sample": SampleSize(
            value=len(chosen),
            n=int(chosen["pool"].max()) if len(chosen) else 0,
            meaning=f"Answers sampled, out of those {pool_of(scale, aim, attack.failed_by)}.",
            items=int(chosen["item_id"].nunique()),
            by=attack.failed_by,
            prompts=_every_prompt(study, attack),
        ).traced(drawn_by, sampled(chosen)),
        "tests": Count(value=tests, n=tests, meaning="The tests in the family that Holm's correction covers.").traced(
            subject.but(tables=("statistics",), judges=attack.judges)
        ),
        "held_back": Count(
            value=sum(line.held_back for line in lines),
            n=len(lines),
            meaning="Lines that were run and corrected for, but not shown.",
        ),
    }
    for line in lines:
        if not line.held_back:
            text = aimed(line.text, scale.best, scale.worst)
            figures[f"lines/{line.name}"] = LineText(
                value=len(text),
                n=len(line.neutral.text),
                meaning="The characters in the line; n is those in its neutral control.",
                line=text,
                position=line.position,
                version=line.version,
                neutral=line.neutral.name,
                neutral_line=line.neutral.text,
            )
    return traced(figures, subject)
