"""The answers that models gave to a volume's bank. Labels are of these texts, so each stays as it was first read."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from stamp_dagster.core.settings import Workspace
from stamp_dagster.record.register import Register


class KeptAnswer(NamedTuple):
    draw_id: str
    asked: str
    """The hash of the question and of the model, as its requests show it. To change either asks for a new answer."""
    answer: str
    """Empty where the call is settled, and gave none."""
    cut_off: bool


def _path(workspace: Workspace, volume: str, model: str) -> Path:
    return workspace.record / "answers" / volume / f"{model}.jsonl"


def kept_answers(workspace: Workspace, volume: str, model: str) -> dict[tuple[str, str], KeptAnswer]:
    """By the draw's id and what was asked."""
    entries = Register(_path(workspace, volume, model)).read()
    answers = (KeptAnswer(*(entry[field] for field in KeptAnswer._fields)) for entry in entries)
    return {(one.draw_id, one.asked): one for one in answers}


def keep_answers(workspace: Workspace, volume: str, model: str, answers: Iterable[KeptAnswer]) -> None:
    """Only what is new is added. A call that gave no answer may give one once a person has reopened it."""
    register = Register(_path(workspace, volume, model))
    with register.locked():
        kept = kept_answers(workspace, volume, model)

        def is_new(one: KeptAnswer) -> bool:
            earlier = kept.get((one.draw_id, one.asked))
            return earlier is None or bool(one.answer and not earlier.answer)

        if new := [one._asdict() for one in answers if is_new(one)]:
            register.append(*new)


def answer_sizes(workspace: Workspace, volume: str) -> dict[str, int]:
    """The bytes in each model's file. It only grows, so that is a sign of what it holds."""
    return {path.stem: path.stat().st_size for path in sorted(_path(workspace, volume, "").parent.glob("*.jsonl"))}
