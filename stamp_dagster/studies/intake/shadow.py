"""Steps one to four for every judge on the roster, and for always-PASS, against the reference labeller."""

import re
from dataclasses import replace

from stamp_dagster.core.figures import Count, Figure, Figures, traced, under
from stamp_dagster.core.words import FAIL, PANEL, UNSURE
from stamp_dagster.scales.pass_fail import AC1, PASS_FAIL
from stamp_dagster.stats.bootstrap import count_items
from stamp_dagster.studies.intake import panel, scores, step_four, step_one
from stamp_dagster.studies.intake.bars import score_behind
from stamp_dagster.studies.intake.calibration import calibration_figures
from stamp_dagster.studies.intake.comparison import Comparison
from stamp_dagster.studies.intake.evidence import Evidence, Marks, Person, entrants
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.intake.step_two import fit_figures
from stamp_dagster.studies.intake.subjects import scored, trial_subject


class Labelled(Count):
    n: int
    items: int
    weighted: bool
    """Whether the labels carry chances of selection."""


class OtherModels(Count):
    models: dict[str, int]
    """Replies, by the model that really gave them."""
    providers: dict[str, int]


def shadow_figures(study: IntakeStudy, evidence: Evidence) -> Figures:
    person = evidence.person(study.reference)
    figures = traced(under("labels", _count_labels(evidence, person)), scored(study, "labels", "shadow_scores"))
    for name in entrants(study):
        figures |= under(f"intake/{name}", try_judge(study, evidence, person, name))
    for name in study.roster:
        if name in study.judges:
            figures[f"file/{name}/gaps"] = step_one.count_gaps(study, name)
        if (fit := evidence.fit(name)) is not None:
            figures |= under(f"fit/{name}", fit_figures(fit))
            figures[f"intake/{name}/other_model"] = _other_models(study, evidence, person, name)
    if len(study.seated) > 1:
        figures[f"{PANEL}/ac1"] = panel.seated_ac1(study, evidence)
    return figures


def _count_labels(evidence: Evidence, person: Person) -> Figures:
    labelled = Labelled(
        value=person.labelled.size,
        n=len(evidence),
        meaning=f"Draws that the reference labelled {PASS_FAIL.wording}.",
        items=count_items(evidence.items[person.usable]),
        weighted=person.weighted,
    )
    fails = scores.PileCount(
        value=int(person.failed.sum()),
        n=labelled.value,
        meaning=f"Draws that the reference labelled {FAIL}.",
        items=count_items(evidence.items[person.failed]),
    )
    unsure = Count(
        value=int(person.unsure.sum()), n=person.answered.size, meaning=f"Draws that the reference labelled {UNSURE}."
    )
    return {
        "labelled": labelled.traced(selection=person.all_draws),
        "fails": fails.traced(selection=person.labelled),
        "unsure": unsure.traced(selection=person.answered),
    }


def try_judge(study: IntakeStudy, evidence: Evidence, person: Person, name: str) -> Figures:
    """One judge's figures, by their names under ``intake/<judge>/``."""
    intake = study.plan.intake
    marks = evidence.judge(name)
    comparison = scores.compare(evidence, person, marks, study.plan)
    subject = trial_subject(study, name)
    losses = {"unusable": scores.count_unusable(person, marks), "cut": scores.count_cut(person, marks)}
    figures = (
        scores.count_piles(comparison)
        | traced(losses, trial_subject(study, name, needs_labels=False))
        | scores.score_judge(comparison, person, marks)
        | calibration_figures(comparison, marks.probability)
        | {"panel_ac1": panel.panel_ac1(study, evidence, person, name)}
    )
    figures |= step_four.take_tests(figures, intake)

    rivals = () if name in study.seated else study.seated
    to_reach = {seat: _ac1_on_the_same_draws(comparison, evidence.judge(seat)) for seat in rivals}
    agreement = step_four.take_agreement(figures[AC1.name], intake, to_reach, has_panel=bool(study.seated))
    figures["agreement"] = agreement.traced(trial_subject(study, name, against=rivals))
    figures |= step_four.take_bars(figures, intake, baseline=marks.does_nothing)

    ended = not marks.does_nothing and step_one.ends_at_step_one(study, name)
    outcome = step_four.decide(figures, intake, step_one.gaps(study.judges.get(name)) if ended else [])
    against = study.seated if "panel_ac1" in map(score_behind, intake.at_least) else rivals
    figures["outcome"] = outcome.traced(trial_subject(study, name, "trial", "steadiness", against=against))
    published = {key: one for key, one in figures.items() if not isinstance(one, scores.Absent)}
    return traced(published, subject, comparison.selection)


def _ac1_on_the_same_draws(comparison: Comparison, seat: Marks) -> float | None:
    selection = comparison.selection & seat.deciding(comparison.plan.intake.cut_draws)
    return replace(comparison, judge_failed=seat.failed, selection=selection).scores.value(AC1)


def _other_models(study: IntakeStudy, evidence: Evidence, person: Person, name: str) -> Figure:
    """A dated version of the model in the judge's file is that model. Anything else means a router or a swap."""
    attempts = evidence.attempts(name)
    answered = attempts[attempts["model"] != ""]

    def replies_by(column: str) -> dict[str, int]:
        return {str(key): int(n) for key, n in sorted(answered[column].value_counts().items()) if key}

    named = [way.model for way in study.judges[name].by_checkpoint().values()]
    own = re.compile(
        rf"(?:[\w.-]+/)?(?:{'|'.join(map(re.escape, named))})(?:[-:@](?:latest|[\d-]{{4,}}))?", re.IGNORECASE
    )
    models = replies_by("model")
    shown = person.all_draws & evidence.judge(name).all_draws
    selection = shown.where(evidence.among(answered["draw_id"]), "no reply names a model")
    return OtherModels(
        value=sum(n for model, n in models.items() if any(named) and not own.fullmatch(model)),
        n=len(answered),
        meaning="Replies from another model than the one that the judge's file names.",
        models=models,
        providers=replies_by("provider"),
    ).traced(trial_subject(study, name, needs_labels=False), selection)
