"""The part of a volume's plan, and of its judges' files, that anyone may see."""

from typing import Any

import pandas as pd

from stamp_dagster.core.judge_file import JudgeFile
from stamp_dagster.core.study import Study
from stamp_dagster.core.words import NOT_PUBLISHED

_JUDGE_KEYS = {
    *("kind", "model", "max_tokens", "shorten_to_chars", "settings", "checkpoint", "rule", "otherwise"),
    *("function", "prompt", "system", "reply", "logprobs", "fail_threshold", "verdicts_of", "tuned_from"),
    *("filed", "maker", "weights_published", "licence", "context_tokens", "own_hardware", "decision_model"),
    *("published", "price", "data_terms"),
}
"""How it judges and what is known of it, but not how it is reached: an address may hold a secret.

Nor its worked examples, which hold labellers' notes and draws that another volume may since have held out.
"""
_HARMLESS_WORDS = ("effort", "reasoning_effort", "think", "type", "verbosity")


def public_study(study: Study, draws: pd.DataFrame) -> Study:
    study = study.without_held_back()
    plan = study.plan
    if plan.criterion and not (draws.loc[~draws["held_out"], "criterion"] == plan.criterion).any():
        plan = plan.model_copy(update={"criterion": NOT_PUBLISHED})  # It may be the held-out items' alone.
    if draws["held_out"].all():
        criteria = {
            name: one.model_copy(update={"text": one.text and NOT_PUBLISHED}) for name, one in plan.criteria.items()
        }
        plan = plan.model_copy(update={"criteria": criteria})
    judges = {name: _public_file(file) for name, file in study.judges.items()}
    models = {name: _public_file(file) for name, file in study.models.items()}
    return study.model_copy(update={"plan": plan, "judges": judges, "models": models})


def _public_file(file: JudgeFile) -> JudgeFile:
    keys = file.model_dump(include=_JUDGE_KEYS)
    for checkpoint in (keys, *keys["checkpoint"]):
        checkpoint |= {"settings": _without_words(checkpoint["settings"]), "tokenizer": None}
    return JudgeFile.model_validate(keys)


def _without_words(value: Any, key: str = "") -> Any:
    """A request's own fields can carry a key or an account's name. A number can't."""
    if isinstance(value, dict):
        return {name: _without_words(inner, name) for name, inner in value.items()}
    return value if isinstance(value, int | float) or key in _HARMLESS_WORDS else NOT_PUBLISHED
