"""Steps one to four for every judge on the roster, and for the do-nothing judge, on each criterion."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from stamp_dagster.core.figures import Count, Figure, Figures, count, not_measured, traced, under
from stamp_dagster.core.words import FAIL, PANEL, UNSURE
from stamp_dagster.scales.pass_fail import AC1, PASS_FAIL
from stamp_dagster.scales.ratings import RatingScale
from stamp_dagster.stats.agreement import Bools
from stamp_dagster.stats.bootstrap import count_items
from stamp_dagster.studies.intake import panel, ratings, scores, step_four, step_one
from stamp_dagster.studies.intake.bars import score_behind
from stamp_dagster.studies.intake.calibration import area_under_curve, calibration_figures
from stamp_dagster.studies.intake.comparison import Comparison
from stamp_dagster.studies.intake.evidence import Evidence, Marks, Person, entrants
from stamp_dagster.studies.intake.length import LengthBaseline
from stamp_dagster.studies.intake.overall import overall_outcome
from stamp_dagster.studies.intake.plan import Intake, IntakeStudy
from stamp_dagster.studies.intake.ratings import RatingComparison
from stamp_dagster.studies.intake.step_two import fit_figures
from stamp_dagster.studies.intake.subjects import scored, trial_subject


class Labelled(Count):
    n: int
    items: int
    weighted: bool
    """Whether the labels carry chances of selection."""


class Split(Count):
    labellers: list[str]
    """Those who make the consensus."""


class OtherModels(Count):
    models: dict[str, int]
    """Replies, by the model that really gave them."""
    providers: dict[str, int]


def shadow_figures(study: IntakeStudy, evidence: Evidence) -> Figures:
    figures: Figures = {}
    for criterion in study.criteria:
        figures |= criterion.own(_on_criterion(study, evidence.on(criterion)))
    for name in study.roster:
        figures |= overall_outcome(study, name, figures)
        if name in study.judges:
            figures[f"file/{name}/gaps"] = step_one.count_gaps(study, name)
        if (fit := evidence.fit(name)) is not None:
            figures |= under(f"fit/{name}", fit_figures(fit))
            figures[f"intake/{name}/other_model"] = _other_models(study, evidence, name)
    return figures


def _on_criterion(study: IntakeStudy, evidence: Evidence) -> Figures:
    person = evidence.reference(study)
    figures = traced(under("labels", _count_labels(evidence, person)), scored(study, "labels", "shadow_scores"))
    if study.consensus:
        split = count(int(person.split.sum()), person.answered.size, "Draws on which the labellers have no majority.")
        split = Split.of(split, labellers=list(study.consensus))
        figures["consensus/split"] = split.traced(scored(study, "consensus", "shadow_scores"), person.answered)
    if length := LengthBaseline.of(evidence, person):
        figures["baselines/length"] = length.figure().traced(scored(study, "baselines", "shadow_scores"))
    for name in entrants(study, evidence.scale):
        figures |= under(f"intake/{name}", try_judge(study, evidence, person, name, length))
    if len(study.seated) > 1 and evidence.scale is PASS_FAIL:
        figures[f"{PANEL}/ac1"] = panel.seated_ac1(study, evidence)
    return figures


def _count_labels(evidence: Evidence, person: Person) -> Figures:
    def pile(marked: Bools, value: str) -> Figure:
        return scores.PileCount(
            value=int(marked.sum()),
            n=person.labelled.size,
            meaning=f"Draws that the reference labelled {value}.",
            items=count_items(evidence.items[marked]),
        ).traced(selection=person.labelled)

    labelled = Labelled(
        value=person.labelled.size,
        n=len(evidence),
        meaning=f"Draws that the reference labelled {person.scale.wording}.",
        items=count_items(evidence.items[person.usable]),
        weighted=person.weighted,
    )
    unsure = count(int(person.unsure.sum()), person.answered.size, f"Draws that the reference labelled {UNSURE}.")
    return {
        "labelled": labelled.traced(selection=person.all_draws),
        **({"fails": pile(person.failed, FAIL)} if person.scale is PASS_FAIL else {}),
        **({"ties": pile(person.scale.ties(person.codes), "a tie")} if person.scale.compares else {}),
        "unsure": unsure.traced(selection=person.answered),
    }


def try_judge(
    study: IntakeStudy, evidence: Evidence, person: Person, name: str, length: LengthBaseline | None
) -> Figures:
    """One judge's figures on one criterion, by their names under ``intake/<judge>/``."""
    scale = evidence.scale
    intake = study.plan.intake.on(scale)
    marks = evidence.judge(name)
    comparison = RatingComparison.of(evidence.items, person, marks, intake.cut_draws)
    rivals = () if name in study.seated else study.seated
    if isinstance(scale, RatingScale):
        figures = _on_ratings(scale, intake, comparison, marks, {seat: evidence.judge(seat) for seat in rivals})
    else:
        figures = _on_piles(study, evidence, comparison, name, rivals)
    figures["agreement"] = figures["agreement"].traced(trial_subject(study, name, against=rivals))
    losses = {"unusable": scores.count_unusable(scale, person, marks), "cut": scores.count_cut(scale, person, marks)}
    figures |= traced(losses, trial_subject(study, name, needs_labels=False))
    if length and not marks.does_nothing:
        figures["over_length"] = length.lead(comparison)
    figures |= step_four.take_bars(scale, figures, intake, baseline=marks.does_nothing)
    ended = not marks.does_nothing and step_one.ends_at_step_one(study, name)
    outcome = step_four.decide(scale, figures, intake, step_one.gaps(study.judges.get(name)) if ended else [])
    against = study.seated if "panel_ac1" in map(score_behind, intake.at_least) else rivals
    figures["outcome"] = outcome.traced(trial_subject(study, name, "trial", "steadiness", against=against))
    published = {key: one for key, one in figures.items() if not isinstance(one, scores.Absent)}
    return traced(published, trial_subject(study, name), comparison.selection)


def _on_piles(
    study: IntakeStudy, evidence: Evidence, rated: RatingComparison, name: str, rivals: Sequence[str]
) -> Figures:
    """Steps three and four on PASS and FAIL."""
    intake = study.plan.intake
    person = rated.person
    marks = evidence.judge(name)
    comparison = scores.compare(evidence, person, marks, study.plan)
    figures = (
        scores.count_piles(comparison)
        | scores.score_judge(comparison, person, marks)
        | calibration_figures(comparison, marks.probability)
        | {
            "auc": area_under_curve(rated, marks.probability),
            "panel_ac1": panel.panel_ac1(study, evidence, person, name),
        }
    )
    to_reach = {seat: _ac1_on_the_same_draws(comparison, evidence.judge(seat)) for seat in rivals}
    agreement = step_four.take_agreement(figures[AC1.name], intake, to_reach, has_panel=bool(study.seated))
    return figures | step_four.take_tests(figures, intake) | {"agreement": agreement}


def _on_ratings(
    scale: RatingScale, intake: Intake, comparison: RatingComparison, marks: Marks, rivals: Mapping[str, Marks]
) -> Figures:
    """Steps three and four on a scale without piles."""
    figures = ratings.score_judge(scale, comparison, marks, intake.cut_draws)
    own = figures[scale.deciding.name]
    size = comparison.selection.size
    to_reach = {
        name: replace(comparison, codes=seat.codes, selection=comparison.selection & seat.deciding(intake.cut_draws))
        for name, seat in rivals.items()
    }
    offered = (comparison.person.labelled & marks.offered).showing(scored=comparison.selection.counted)
    scored_draws = scores.PileCount(
        value=size,
        n=offered.size,
        meaning="The labelled draws that it is scored on, of those that it was offered.",
        items=count_items(comparison.ratings.items),
    )
    unchecked = not_measured("Probabilities are checked on PASS and FAIL alone, so only the verdict counts.")
    bar = scale.do_nothing_score(comparison.ratings) if size else 0.5
    return figures | {
        "scored": scored_draws.traced(selection=offered),
        "confidence_usable": scores.Absent() if marks.does_nothing else unchecked,
        step_four.beats_test(scale): step_four.beats_do_nothing(scale, own, bar),
        "agreement": step_four.reach_the_weakest(
            scale.deciding.title.lower(), own, {name: seat.value(scale.deciding) for name, seat in to_reach.items()}
        ),
    }


def _ac1_on_the_same_draws(comparison: Comparison, seat: Marks) -> float | None:
    selection = comparison.selection & seat.deciding(comparison.plan.intake.cut_draws)
    return replace(comparison, judge_failed=seat.failed, selection=selection).scores.value(AC1)


def _other_models(study: IntakeStudy, evidence: Evidence, name: str) -> Figure:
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
    selection = evidence.all_draws.where(evidence.among(answered["draw_id"]), "no reply names a model")
    return OtherModels(
        value=sum(n for model, n in models.items() if any(named) and not own.fullmatch(model)),
        n=len(answered),
        meaning="Replies from another model than the one that the judge's file names.",
        models=models,
        providers=replies_by("provider"),
    ).traced(trial_subject(study, name, needs_labels=False), selection)
