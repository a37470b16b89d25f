"""What each model is asked: a draw for each item and number, as a cell for the one path of a call."""

import json
from functools import cache
from pathlib import Path

import pandas as pd

from stamp_dagster.calls.cells import GradingCell, call_key, turns_of
from stamp_dagster.calls.exchange import Case, Prompt
from stamp_dagster.calls.kinds import make_judge
from stamp_dagster.core.collect import Collect
from stamp_dagster.core.criterion_settings import CriterionSettings
from stamp_dagster.core.judge_file import JudgeFile
from stamp_dagster.core.own_columns import with_derived_columns
from stamp_dagster.core.reply_format import FREE_TEXT
from stamp_dagster.core.scale import Scale
from stamp_dagster.core.split import COLUMN
from stamp_dagster.core.study import Study
from stamp_dagster.core.volume import Volume
from stamp_dagster.formats.bank import LETTERS
from stamp_dagster.record.seal_rules import sha256_of
from stamp_dagster.scales import scale_of
from stamp_dagster.stats.sampling import seeded_order


def draw_id(item_id: str, model: str, number: int) -> str:
    return f"{item_id}/{model}/{number}"


def stored_bank(volume: Volume[Study]) -> pd.DataFrame:
    bank = volume.bank
    assert bank is not None
    return with_derived_columns(bank, split=volume.sides_of(bank)) if volume.study.split else bank


def bank_in_use(study: Study, bank: pd.DataFrame) -> pd.DataFrame:
    """Of a stored bank. Test items are not answered until the seal."""
    return bank[bank[COLUMN] == study.split.side] if study.split else bank


def question_cells(study: Study, model: str, bank: pd.DataFrame) -> list[GradingCell]:
    """A probe's options are in a seeded order, which moves on by one place with each draw."""
    collect = study.plan.collect
    assert collect
    prose, typed = (_prompt(study.models[model], typed=typed) for typed in (False, True))
    cells = []
    rows = _as_shown(bank, collect)[["item_id", "held_out", "question", "messages", "context", "options"]]
    for item_id, held_out, question, messages, context, options in rows.to_numpy():
        turns = turns_of(question, messages)
        order = seeded_order(json.loads(options), study.plan.seed, f"options {item_id}") if options else []
        for number in range(collect.draws):
            case = Case(turns=turns, context=context)
            if order:
                first = number % len(order)
                shown = (*order[first:], *order[:first])
                case = Case(turns=turns, context=context, scale=_letters(len(order)), options=shown)
            name = draw_id(item_id, model, number)
            cells.append(GradingCell(name, case, typed if order else prose, bool(held_out), item_id=item_id))
    return cells


def request_hashes(model: str, file: JudgeFile, root: Path, prose: pd.DataFrame, collect: Collect) -> dict[str, str]:
    """By item, a hash that changes just when the journal would no longer have the model's reply.

    One made-up request stands for the model, since to make them all would slow every reading of the volume.
    """
    cell = GradingCell("", Case(question="?"), _prompt(file, typed=False), held_out=False)
    own = call_key("", "", cell, make_judge(model, file, root).request(cell.case, cell.prompt))
    rows = _as_shown(prose, collect)[["item_id", "question", "messages", "context"]].to_numpy().tolist()
    return {item_id: sha256_of([own, *shown])[:32] for item_id, *shown in rows}


def _as_shown(bank: pd.DataFrame, collect: Collect) -> pd.DataFrame:
    return bank.assign(context="") if collect.show_context is False else bank


def _prompt(file: JudgeFile, *, typed: bool) -> Prompt:
    return Prompt("answer", system=file.system, reply_format=None if typed else FREE_TEXT, for_answer=True)


@cache
def _letters(count: int) -> Scale:
    return scale_of(CriterionSettings(scale="choice", options=LETTERS[:count]))
