"""The System One format, in which a decision model is asked one ``choice`` or ``score`` question."""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from stamp_dagster.calls.exchange import Case, Prompt, ReplyReading, Request
from stamp_dagster.calls.http.chat import reported_cost
from stamp_dagster.calls.http.judge import HttpJudge
from stamp_dagster.calls.loose_json import at, count_at, number_at, text_at
from stamp_dagster.calls.prompts import decision_question
from stamp_dagster.calls.reader import cause_of_no_verdict
from stamp_dagster.calls.tokens import most_tokens
from stamp_dagster.core.judge_file import JudgeFile
from stamp_dagster.core.scale import Scale
from stamp_dagster.core.words import FAIL, OFF_SCALE

_ADDED_TOKENS = 512
# The format has no limit on output. One question takes a few dozen tokens.
_OUTPUT_TOKENS = 256
# Probabilities come rounded to two decimals.
_ROUNDING = 0.021


class DecisionJudge(HttpJudge):
    decides = True

    def prompt_text(self, request: Request) -> str:
        state = request.body["state"]
        question = request.body["questions"]["verdict"]
        shown = state if isinstance(state, str) else json.dumps(state, ensure_ascii=False)
        options = question["criteria"]
        return "\n".join(
            [question["instructions"], *(options.values() if isinstance(options, dict) else options), shown]
        )


def decision_request(file: JudgeFile, case: Case, prompt: Prompt, url: str, **more: Any) -> Request:
    body = file.settings | more | {"model": file.model} | decision_question(case, prompt)
    # Open-Jev counts the state once for each option.
    return Request(case, url, body, len(case.scale.meanings) * most_tokens(body) + _ADDED_TOKENS, _OUTPUT_TOKENS)


def read_decision(case: Case, data: Any) -> ReplyReading:
    # Laya gives "options" only when it has squeezed them until they can't be told apart.
    truncated = True if at(data, "usage", "options", "verdict") else at(data, "usage", "truncated")
    return replace(
        _read_answer(case.scale, at(data, "answers", "verdict")),
        truncated=truncated if isinstance(truncated, bool) else None,
        model=_model(data),
        provider=text_at(data, "provider"),
        input_tokens=count_at(data, "usage", "input_tokens"),
        output_tokens=count_at(data, "usage", "output_tokens"),
        total_tokens=count_at(data, "usage", "total_tokens"),
        cost_usd=reported_cost(data),
    )


def _model(data: Any) -> str:
    """Laya's ``model`` is the same for every checkpoint, and Open-Jev's names only the base weights."""
    model = text_at(data, "routing", "model") or text_at(data, "model")
    checkpoint = text_at(data, "metadata", "checkpoint_sha256")
    return f"{model}@{checkpoint}" if checkpoint else model


def _read_answer(scale: Scale, answer: Any) -> ReplyReading:
    # Under min_confidence, Laya still names a choice when it abstains.
    if at(answer, "type") == "refusal" or at(answer, "low_confidence") is True:
        return ReplyReading("keep", cause="refused")
    if scale.is_numeric:
        return _read_score(scale, at(answer, "score"))
    verdict = scale.read_reply(choice := text_at(answer, "choice"))
    if verdict is None:
        return ReplyReading("keep", cause=cause_of_no_verdict(scale) if choice else "unreadable")
    stated = {value: number_at(answer, "probabilities", value, most=1) for value in scale.values}
    chances = {value: chance for value, chance in stated.items() if chance is not None}
    if len(chances) < len(stated) or abs(sum(chances.values()) - 1) > _ROUNDING * len(stated) / 2:
        # The choice stands by itself. With no text, equal repeats are not taken for a deterministic judge.
        return ReplyReading("keep", verdict)
    if max(chances.values()) - chances[verdict] > _ROUNDING:
        return ReplyReading("keep", cause="unreadable")
    text = json.dumps({"choice": verdict} | chances)
    return ReplyReading("keep", verdict, probability=chances.get(FAIL), text=text, chances=chances)


def _read_score(scale: Scale, level: Any) -> ReplyReading:
    """The reply gives the expected level, counted from 0, so it can fall between two."""
    if type(level) not in (int, float):
        return ReplyReading("keep", cause="unreadable")
    levels = list(map(scale.code, scale.meanings))
    if not 0 <= level <= len(levels) - 1:
        return ReplyReading("keep", cause=OFF_SCALE)
    verdict = scale.value_of(round(float(np.interp(level, range(len(levels)), levels)), 9))
    return ReplyReading("keep", verdict, text=json.dumps({"score": level}))
