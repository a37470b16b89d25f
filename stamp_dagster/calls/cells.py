"""Cells: the single questions that a judge is asked."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from stamp_dagster.calls.exchange import Case, Prompt, Request
from stamp_dagster.calls.prompts import SCREEN
from stamp_dagster.core.attempts import PLACE
from stamp_dagster.core.criterion import Criterion
from stamp_dagster.core.judge_file import Example, JudgeFile
from stamp_dagster.core.study import Study
from stamp_dagster.core.table_options import FIRST_READING
from stamp_dagster.core.turns import Turn, shown_turns
from stamp_dagster.scales import UNNAMED

_CASE_COLUMNS = ["draw_id", "item_id", "held_out", "criterion", "question", "messages", "context", "answer", "answer_b"]
_KEY_JSON = json.JSONEncoder(sort_keys=True, default=str)


@dataclass(frozen=True, slots=True)
class GradingCell:
    draw_id: str
    case: Case
    prompt: Prompt
    held_out: bool
    variant: str = ""
    repeat: int = 0
    attempt: int = 0
    criterion_id: str = ""
    swapped: bool = False
    item_id: str = ""
    """Blank for a case that is made up, and so is about no draw of the volume."""

    @property
    def place(self) -> tuple[str, str, bool, str, int]:
        """Its values in ``PLACE``."""
        return self.draw_id, self.criterion_id, self.swapped, self.variant, self.repeat

    @property
    def journal_variant(self) -> str:
        """What tells it from the draw's other cells, in the one column that the journal has for that."""
        return " ".join(filter(None, [self.criterion_id, self.variant, "(swapped)" * self.swapped]))

    def in_draw_order(self, verdict: str | None) -> str | None:
        """A verdict on its case, as one on the draw, whose answers it may have shown the other way round."""
        return self.case.scale.swap(verdict) if verdict and self.swapped else verdict


def prompt_of(study: Study, name: str) -> Prompt:
    if name in study.templates:
        return Prompt(name, template=study.templates[name])
    return Prompt(name, study.versions[f"prompt/{name}"])


def own_prompt(study: Study, file: JudgeFile, cell: GradingCell) -> Prompt:
    """What this judge gets in place of a plan's prompt. The screen asks another question, in words of its own."""
    planned = cell.prompt
    if not file.has_own_prompt or planned.for_answer or (planned.name, planned.template) == (SCREEN.name, None):
        return planned
    prompt = prompt_of(study, file.prompt) if file.prompt else planned
    examples = tuple(one for one in file.example if _may_show(one, cell))
    return replace(prompt, system=file.system, reply_format=file.reply, examples=examples)


def _may_show(example: Example, cell: GradingCell) -> bool:
    """An example from a draw's own item would give its label away."""
    own = example.item_id == cell.item_id != "" or is_example_of(example, cell.case)
    return not own and (example.criterion_id == cell.criterion_id or "" in (example.criterion_id, cell.criterion_id))


def is_example_of(example: Example, case: Case) -> bool:
    same_answers = {example.answer, example.answer_b} == {case.answer, case.answer_b}
    return same_answers and (example.conversation, example.context) == (case.conversation, case.context)


def cells_of(study: Study, draws: pd.DataFrame, prompt: Prompt, criterion: Criterion = UNNAMED) -> list[GradingCell]:
    """A first grading of each of these draws, as it stands. A pair has one in each order."""
    scale = criterion.scale
    draws = criterion.as_asked(draws)
    cells = []
    for draw_id, item_id, held_out, wording, question, messages, context, *answers in draws[_CASE_COLUMNS].to_numpy():
        # The first reading showed a question beside messages to labellers alone.
        question = "" if not question.strip() or (messages and study.reading == FIRST_READING) else question
        turns = turns_of(question, messages)
        for swapped in scale.orders:
            first, second = reversed(answers) if swapped else answers
            case = Case(
                wording,
                turns,
                context,
                first,
                reading=study.reading,
                scale=scale,
                answer_b=second,
                question=question,
            )
            cells.append(
                GradingCell(
                    draw_id, case, prompt, bool(held_out), criterion_id=criterion.id, swapped=swapped, item_id=item_id
                )
            )
    return cells


def turns_of(question: str, messages: str) -> tuple[Turn, ...]:
    turns = shown_turns(question, messages)
    return tuple(turns if messages else (Turn("user", turn.text) for turn in turns))


def second_attempts(cells: Iterable[GradingCell], first: pd.DataFrame) -> list[GradingCell]:
    """The cells whose first attempt gave an unusable result. A usable verdict is never asked for again."""
    again = set(map(tuple, first.loc[first["ask_again"], PLACE].to_numpy()))
    return [replace(cell, attempt=1) for cell in cells if cell.place in again]


def is_shortened(case: Case, chars: int) -> bool:
    """``chars`` is a judge's ``shorten_to_chars``."""
    return 0 < chars < case.longest_answer


def shortened(case: Case, chars: int) -> Case:
    """Our own cut, which happens only where a judge's file asks for it."""
    if not is_shortened(case, chars):
        return case
    return replace(case, answer=case.answer[:chars], answer_b=case.answer_b[:chars])


def call_key(volume: str, judge: str, cell: GradingCell, request: Request) -> str:
    """What makes two calls the same call. A repeat or a second attempt is always a fresh one."""
    which = [cell.draw_id, cell.journal_variant, cell.repeat, cell.attempt]
    parts = [volume, judge, *which, request.target, _asked(request.body)]
    return hashlib.sha256(_KEY_JSON.encode(parts).encode()).hexdigest()


def _asked(body: Mapping[str, Any]) -> dict[str, Any]:
    """The request without its price and privacy filters: correcting either must not buy every call again."""
    routing = body.get("provider")
    if not isinstance(routing, dict):
        return dict(body)
    return {**body, "provider": {k: v for k, v in routing.items() if k not in ("max_price", "data_collection")}}
