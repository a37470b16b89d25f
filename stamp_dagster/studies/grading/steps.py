"""Each judge's verdicts, and what they cost."""

from stamp_dagster.calls.access import JudgeCalls
from stamp_dagster.calls.cells import second_attempts
from stamp_dagster.calls.tokens import tokenizer_hashes, tokenizer_path
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.step import step
from stamp_dagster.core.study import Study
from stamp_dagster.core.tables import Rows
from stamp_dagster.record.journal.reading import read_journal
from stamp_dagster.record.journal.spending import spending
from stamp_dagster.studies.grading.asking import ask
from stamp_dagster.studies.grading.fit import count_cuts
from stamp_dagster.studies.grading.stages import grading_cells, recorded_attempts
from stamp_dagster.studies.grading.tables import Attempts, Fit, Spend
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.intake.reuse import note_use
from stamp_dagster.studies.intake.step_two import fit_figures, may_be_graded
from stamp_dagster.studies.volume.tables import Draws, Gradings, Labels


def is_live(study: Study, judge: str) -> bool:
    return judge in study.live


def is_on_roster(study: Study, judge: str) -> bool:
    return judge in study.roster


def _tokenizers(workspace: Workspace, study: Study, judge: str) -> list[list[str]]:
    files = study.judges[judge].by_checkpoint().values()
    return [tokenizer_hashes(tokenizer_path(workspace.root, file.tokenizer)) for file in files if file.tokenizer]


def _show_fit(made: Rows[Fit]) -> dict[str, object]:
    return {name: one.value for name, one in fit_figures(made).items()}


@step("grade", when=is_live, reads=_tokenizers, show=_show_fit)
def fit(study: IntakeStudy, calls: JudgeCalls, draws: Rows[Draws], labels: Rows[Labels]) -> Rows[Fit]:
    """Step two, with no paid call: the draws that we or the model would cut, for each checkpoint and setting."""
    with calls.caller(study.judges[calls.judge]) as caller:
        return count_cuts(study, caller, draws, labels)


@step("grade", when=is_on_roster)
def gradings(
    study: IntakeStudy,
    calls: JudgeCalls,
    draws: Rows[Draws],
    labels: Rows[Labels],
    recorded_gradings: Rows[Gradings],
    fit: Rows[Fit],
) -> Rows[Attempts]:
    """One judge's first verdict on each draw. Empty if it is not on the roster, or its trial has ended."""
    if calls.judge in study.live:
        goes_on = may_be_graded(study, calls.judge, draws, labels, fit)
        made = ask(calls, fit, grading_cells(study, draws, labels) if goes_on else [])
    else:
        own = (recorded_gradings["judge"] == calls.judge) & (recorded_gradings["repeat"] == 0)
        made = recorded_attempts(recorded_gradings[own], draws)
    note_use(calls.workspace, study, calls.judge, draws, labels, made)
    return made


@step("grade", when=is_live)
def retries(
    study: IntakeStudy,
    calls: JudgeCalls,
    draws: Rows[Draws],
    labels: Rows[Labels],
    fit: Rows[Fit],
    gradings: Rows[Attempts],
) -> Rows[Attempts]:
    """One more attempt at each unusable result. A usable verdict is never asked for again."""
    if not (gradings["ask_again"].any() and may_be_graded(study, calls.judge, draws, labels, fit, gradings)):
        return Attempts.no_rows()
    return ask(calls, fit, second_attempts(grading_cells(study, draws, labels), gradings))


def _in_ledger(workspace: Workspace, study: Study) -> Rows[Spend]:
    spent = read_journal(workspace.record, lambda ledger: spending(ledger, study.volume))
    return Spend.no_rows() if spent is None else spent


@step(
    "report",
    gathers=lambda other: other.paid,
    reads=lambda workspace, study: _in_ledger(workspace, study).to_numpy().tolist(),
    show=lambda study, made: {"spent_usd": int(made["spent_nano"].sum()) / 1e9, "cap_usd": study.plan.cap_usd},
)
def spend(study: Study, workspace: Workspace, **paid: Rows[Attempts]) -> Rows[Spend]:
    """What the ledger holds for this volume, by judge and stage."""
    return _in_ledger(workspace, study)
