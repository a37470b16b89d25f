"""Reads a volume that begins with a bank: its questions, its models, and the answers that the record has so far."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import comb

import pandas as pd

from stamp_dagster.calls.kinds import can_write, is_decision_kind, terms_of
from stamp_dagster.calls.prompts import placeholders_in
from stamp_dagster.core.collect import Collect
from stamp_dagster.core.errors import InputError, Problems, quote
from stamp_dagster.core.judge_file import JudgeFile
from stamp_dagster.core.plan import Plan
from stamp_dagster.core.words import counted
from stamp_dagster.formats.bank import TYPED, read_bank
from stamp_dagster.formats.criteria import have_pairs
from stamp_dagster.formats.folder import Folder
from stamp_dagster.formats.limits import refuse_over
from stamp_dagster.record.answers import kept_answers
from stamp_dagster.record.settlements import some_ids
from stamp_dagster.scales import criteria_of
from stamp_dagster.studies.collection.questions import draw_id, request_hashes
from stamp_dagster.studies.intake.step_one import is_decision_model
from stamp_dagster.studies.volume.judge_files import Resources

MOST_DRAWS = 500_000
_OF_A_JUDGE = ("prompt", "reply", "example", "checkpoint", "logprobs", "shorten_to_chars", "fail_threshold")
_MADE = ["draw_id", "item_id", "model", "number", "answer", "cut_off"]


@dataclass(frozen=True)
class Collection:
    bank: pd.DataFrame
    models: dict[str, JudgeFile]
    draws: pd.DataFrame
    """Of prose probes, by their rows in the bank. One that is still to come has a blank answer."""

    @property
    def answered(self) -> "pd.Series[bool]":
        return (self.draws[["answer", *["answer_b"] * ("answer_b" in self.draws)]] != "").all(axis="columns")

    def refuse_verdicts_without_answers(self, folder: Folder, *tables: pd.DataFrame) -> None:
        """Or a label of one answer would come to stand for another."""
        waiting = self.draws.loc[~self.answered, "draw_id"]
        if ids := sorted({one for table in tables for one in table.loc[table["draw_id"].isin(waiting), "draw_id"]}):
            folder.problems.add(
                folder.where,
                f"these draws ({some_ids(ids)}) have a label or a recorded verdict, but the record has no answer to "
                "their question from their model, as the two now stand. If either was edited, undo that, and give the "
                "changed one a new id or name. If none was collected yet, do that first, and label what comes.",
            )


def read_collection(folder: Folder, resources: Resources, plan: Plan) -> Collection | None:
    """None if the folder has problems by the end, since no draw can then be made."""
    problems = folder.problems
    collect = _require_parts(folder, plan)
    models = resources.models(collect.models)
    source = folder.read("bank")
    assert source
    bank = read_bank(source, plan.tables.bank, problems)
    _check_bank(bank, plan, collect, source.name, problems)
    prose = bank[bank["options"] == ""]
    for name, file in models.items():
        for fault in _model_problems(file):
            problems.add(f"resources/models/{name}.toml", fault)
        if len(prose) and _is_decision_model(file):
            what = (
                f"{name} is a decision model. It picks among options and writes no prose, so it is never scored on a "
                "prose probe. Give these rows options and best, or move them to a volume without it."
            )
            problems.add(source.name, what, prose.index)
    if problems.found:
        return None
    made = pd.concat([_answers_of(folder, name, file, prose, collect) for name, file in models.items()])
    made = _paired(made) if have_pairs(criteria_of(plan.criteria)) else made
    rows = prose.drop(columns=list(TYPED)).rename_axis("row of the bank").reset_index()
    draws = rows.merge(made.drop(columns="number"), on="item_id", validate="one_to_many").set_index("row of the bank")
    return Collection(bank, models, draws[["draw_id", *draws.columns.drop("draw_id")]].rename_axis(None))


def _require_parts(folder: Folder, plan: Plan) -> Collect:
    if "draws" in folder.paths:
        raise InputError(f"{folder.plan_file}: [collect] makes draws, and there is a draws table too. Remove one.")
    if "bank" not in folder.paths:
        raise InputError(f"{folder.plan_file}: [collect] needs questions. Add bank.csv, with item_id and question.")
    if plan.collect is None:
        raise InputError(
            f'{folder.plan_file}: nothing says who answers the bank. Add [collect], with models = ["NAME"] for each '
            "file in resources/models."
        )
    return plan.collect


def _check_bank(bank: pd.DataFrame, plan: Plan, collect: Collect, where: str, problems: Problems) -> None:
    models = len(collect.models)
    of_pairs = [one.scale.compares for one in criteria_of(plan.criteria)]
    each = max(models, comb(models, 2)) if any(of_pairs) else models
    refuse_over(MOST_DRAWS, len(bank) * each * collect.draws, where, "draws to make", "Split it, or ask for fewer.")
    if any(of_pairs) and (not all(of_pairs) or models < 2):
        what = "a pair is two models' answers, so it needs two models or more, and every criterion on the pair scale."
        problems.add(where, f"{what} Change the plan.")
    if collect.show_context is None and (shown := int((bank["context"].str.strip() != "").sum())):
        problems.warn(
            where,
            f"models are shown the context of {counted(shown, 'question')}. If it is a reference answer, set "
            "show_context = false under [collect]. Setting it to true ends this note.",
        )


def _is_decision_model(file: JudgeFile) -> bool:
    return is_decision_kind(file) or is_decision_model(file.model)


def _model_problems(file: JudgeFile) -> Iterator[str]:
    if not (file.live and (can_write(file) or is_decision_kind(file))):
        yield f"a model of kind {quote(file.kind)} can't answer a question. Use a chat model, or a Python function."
    for key in (key for key in _OF_A_JUDGE if getattr(file, key) != JudgeFile.model_fields[key].default):
        remedy = " Put a model's instructions in system." * (key == "prompt")
        yield f"{key} is for a judge, and a model that answers does not take it. Remove it.{remedy}"
    if placeholders_in(file.system):
        yield "a model's system message is sent as it stands, so it can't have a placeholder. Remove it."


def _answers_of(folder: Folder, model: str, file: JudgeFile, prose: pd.DataFrame, collect: Collect) -> pd.DataFrame:
    """Less those that its terms withhold, and those whose call is settled and gave no answer."""
    prose = prose[~prose["held_out"] | terms_of(file).may_see_held_out]
    rows = []
    if len(prose):
        kept = kept_answers(folder.workspace, folder.name, model)
        for item_id, asked in request_hashes(model, file, folder.workspace.root, prose, collect).items():
            for number in range(collect.draws):
                own = kept.get((name := draw_id(item_id, model, number), asked))
                if own is None or own.answer:
                    rows.append((name, item_id, model, number, own.answer if own else "", bool(own and own.cut_off)))
    table = pd.DataFrame(rows, columns=_MADE).astype({"number": int, "cut_off": bool})
    return table.astype(dict.fromkeys(["draw_id", "item_id", "model", "answer"], "str"))


def _paired(answers: pd.DataFrame) -> pd.DataFrame:
    """Each two models' answers of the same number. They are in the order of the models' names."""
    pairs = answers.merge(answers, on=["item_id", "number"], suffixes=("", "_b"), validate="many_to_many")
    pairs = pairs[pairs["model"] < pairs["model_b"]]
    ids = map(draw_id, pairs["item_id"], pairs["model"] + "+" + pairs["model_b"], pairs["number"])
    pairs = pairs.assign(draw_id=pd.Series(ids, pairs.index, "str"), cut_off=pairs["cut_off"] | pairs["cut_off_b"])
    return pairs[[*_MADE, "answer_b", "model_b"]]
