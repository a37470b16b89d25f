"""The threshold on a judge's score or probability that best meets the plan's bars. It makes no paid call."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from stamp_dagster.calls.kinds import is_chat_kind
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.judge_file import JudgeFile
from stamp_dagster.core.reply_format import ReplyFormat
from stamp_dagster.core.table_options import Threshold
from stamp_dagster.core.words import FAIL, PASS, listed
from stamp_dagster.formats.verdicts import recorded_scores
from stamp_dagster.record.journal import reading as journal
from stamp_dagster.scales.pass_fail import AC1, PASS_FAIL
from stamp_dagster.stats.agreement import Bools, Floats
from stamp_dagster.stats.thresholds import Bar, Cut, best_cut
from stamp_dagster.studies.grading.asking import journalled
from stamp_dagster.studies.grading.tables import Fit
from stamp_dagster.studies.intake.bars import score_behind
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.tuning.dev_set import DevSet
from stamp_dagster.studies.tuning.versions import Tuned, Version

FOLDS = 5


def may_have_a_cut_off(dev: DevSet) -> bool:
    """As far as its file shows."""
    has_numbers = not is_chat_kind(dev.file) or dev.file.logprobs or _own_threshold(dev.file)
    return dev.criterion.scale is PASS_FAIL and bool(has_numbers)


def tune_cut_off(dev: DevSet) -> Tuned:
    if dev.criterion.scale is not PASS_FAIL:
        raise InputError(f"A cut-off turns a number into PASS or FAIL, and {dev.criterion.id} is on another scale.")
    _refuse_to_pay(dev)
    marks = dev.marks(dev.original_attempts)
    scores, directions = _scores(dev)
    by_score = dev.file.fail_threshold is None and not np.isnan(scores).all()
    if not by_score:
        scores = marks.probability
        directions = [True]
    usable = marks.deciding(dev.study.plan.intake.cut_draws).counted & ~np.isnan(scores)
    if not usable.any():
        others = "Give it logprobs = true, or use --method examples or --method rewrite."
        remedy = others if is_chat_kind(dev.file) else "It needs a probability, or a score that pass_if reads."
        raise InputError(f"{dev.judge} gave no score or probability on a labelled dev draw to cut. {remedy}")
    bars = dict(_bars(dev.study))

    def fit(on: Bools) -> Cut | None:
        return best_cut(scores[on], dev.person.failed[on], dev.person.weights[on], list(bars.values()), directions)

    if (cut := fit(usable)) is None:
        return Tuned(None, "A cut-off needs more than one score, and dev draws that were failed and that were passed.")
    if (cut.fails(scores) == marks.failed)[usable].all():
        return Tuned(None, "Its cut-off is already the best on the dev items.")
    codes = marks.codes.copy()
    folds = dev.folds(FOLDS)
    for held in (usable & (folds == fold) for fold in range(FOLDS)):
        if own := fit(usable & ~held):
            codes[held, 0] = np.where(own.fails(scores[held]), PASS_FAIL.code(FAIL), PASS_FAIL.code(PASS))
    check = dev.against_original(replace(marks, codes=codes))
    version, note = _version_at(cut, dev, by_score=by_score)
    cells = check.tally(check.a).sums
    if missed := [name for name, bar in bars.items() if not bar.statistic(cells) >= bar.least]:
        note += f" Cross-validated, it misses the bar on {listed(missed)}."
    return Tuned(version, note, check, f"By {FOLDS}-fold cross-validation over dev items")


def _version_at(cut: Cut, dev: DevSet, *, by_score: bool) -> tuple[Version, str]:
    file = dev.file
    changes: dict[str, object] = {} if file.live else {"verdicts_of": file.verdicts_of or dev.judge}
    at = np.format_float_positional(cut.at, trim="-")
    if by_score:
        rule = f"{'<' if cut.high_fails else '>='} {at}"
        changes["reply"] = (file.reply or ReplyFormat()).model_copy(update={"pass_if": rule})
        return Version(file.model_copy(update=changes)), f"The new version passes a score that is {rule}."
    version = Version(file.model_copy(update=changes | {"fail_threshold": cut.at}))
    return version, f"The new version fails a draw whose probability of FAIL is at least {at}."


def _bars(study: IntakeStudy) -> Iterator[tuple[str, Bar]]:
    """Those that a threshold can move. A bar on an interval, or on another form of a score, is put on the score."""
    intake = study.plan.intake
    least = {"caught_share": 0.5}
    if study.seated or intake.agreement_floor is not None:
        least[AC1.name] = intake.seated_floor
    for score in PASS_FAIL.scores:
        own = [value for bar, value in intake.at_least.items() if score_behind(bar).startswith(score.name)]
        if values := own + ([least[score.name]] if score.name in least else []):
            yield score.name, Bar(score.statistic, max(values))


def _own_threshold(file: JudgeFile) -> Threshold | None:
    return Threshold.parse(file.reply.pass_if) if file.reply and file.reply.pass_if else None


def _scores(dev: DevSet) -> tuple[Floats, list[bool]]:
    """Each draw's score, and whether a high one may be a FAIL. Recorded scores need not say which way they run."""
    threshold = _own_threshold(dev.file)
    directions = [threshold.sign.startswith("<")] if threshold else [False, True]
    if not dev.file.live:
        scores = recorded_scores(dev.recorded).set_axis(pd.Index(dev.recorded["draw_id"]))
    else:
        scores = pd.Series(_stated_scores(dev) if threshold else {}, dtype=float)
    return np.asarray(scores.reindex(dev.draws["draw_id"]), dtype=np.float64), directions


def _stated_scores(dev: DevSet) -> dict[str, float | None]:
    keys = dict(zip(dev.original_attempts["draw_id"], dev.original_attempts["call_key"], strict=True))
    with dev.calls().caller(dev.at_checkpoint(dev.file)) as caller:
        replies = journal.results(caller.ledger, caller.account)
        kept = ((cell, replies.get(keys[cell.draw_id])) for cell in dev.cells(dev.draws))
        return {cell.draw_id: caller.read(cell, reply).score for cell, reply in kept if reply}


def _refuse_to_pay(dev: DevSet) -> None:
    if not dev.file.live:
        return
    with dev.calls().caller(dev.at_checkpoint(dev.file)) as caller:
        if not caller.terms.free and journalled(caller, dev.cells(dev.draws), Fit.no_rows()) is None:
            raise InputError(
                f"A cut-off is chosen from verdicts in hand, and {dev.judge} has not graded every labelled dev draw. "
                f"Run `stamp run {dev.study.volume}` first."
            )
