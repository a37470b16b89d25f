"""A bank, and each model's answers to it."""

from stamp_dagster.calls.access import JudgeCalls
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.step import step
from stamp_dagster.core.study import Study
from stamp_dagster.core.tables import Rows
from stamp_dagster.core.volume import Volume
from stamp_dagster.core.words import WITHHELD
from stamp_dagster.record.answers import KeptAnswer, answer_sizes, keep_answers
from stamp_dagster.studies.collection.questions import bank_in_use, question_cells, request_hashes, stored_bank
from stamp_dagster.studies.collection.replies import answers_table
from stamp_dagster.studies.collection.tables import Answers, Bank


@step("prepare", when=lambda study: study.models, public=False)
def bank(volume: Volume[Study]) -> Rows[Bank]:
    """The questions that models are to answer. Empty in a volume that brings its own answers."""
    return Bank.no_rows() if volume.bank is None else stored_bank(volume)


def _kept(workspace: Workspace, study: Study, model: str) -> int | None:
    return answer_sizes(workspace, study.volume).get(model)


@step("collect", reads=_kept, show=lambda made: {"cut_off": int(made["cut_off"].sum())})
def answers(study: Study, model: str, calls: JudgeCalls, bank: Rows[Bank]) -> Rows[Answers]:
    """One model's answers to the bank. Those in prose go into the record, and become the volume's draws."""
    bank = bank_in_use(study, bank)
    cells = question_cells(study, model, bank)
    with calls.caller(study.models[model]) as caller:
        made = answers_table(model, bank, cells, caller.replies(calls.stage, cells))
    _keep(calls.workspace, study, model, bank, made)
    return made


def _keep(workspace: Workspace, study: Study, model: str, bank: Rows[Bank], made: Rows[Answers]) -> None:
    assert study.plan.collect
    settled = made[made["option_count"].isna() & made["stopped"].isna() & (made["cause"] != WITHHELD)]
    if len(settled):
        asked = request_hashes(model, study.models[model], workspace.root, bank, study.plan.collect)
        rows = settled[["draw_id", "item_id", "answer", "cut_off"]].to_numpy().tolist()
        kept = (KeptAnswer(draw_id, asked[item_id], *answer) for draw_id, item_id, *answer in rows)
        keep_answers(workspace, study.volume, model, kept)
