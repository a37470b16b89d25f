"""The model that writes new prompts. It is any chat judge, asked for text on the one path of a paid call."""

from stamp_dagster.calls.cells import GradingCell
from stamp_dagster.calls.exchange import Case, Prompt
from stamp_dagster.calls.kinds import is_chat_kind
from stamp_dagster.calls.prompts import break_markers
from stamp_dagster.calls.reader import without_thought
from stamp_dagster.core.errors import InputError, StoppedError
from stamp_dagster.core.reply_format import FREE_TEXT
from stamp_dagster.record.journal import reading as journal
from stamp_dagster.studies.grading.outside_a_run import with_judge_alone
from stamp_dagster.studies.tuning.dev_set import DevSet

LEAST_TOKENS = 1_024
"""A judge that only gives verdicts may allow itself far too few for a prompt."""
_OF_A_JUDGE = {"prompt": None, "system": "", "reply": None, "example": (), "logprobs": False, "shorten_to_chars": 0}
_FORCE_A_VERDICT = ("response_format", "format", "grammar", "json_schema", "logprobs", "top_logprobs", "stop")
_PROMPT = Prompt("rewrite", template="{answer}", reply_format=FREE_TEXT)


class Writer:
    def __init__(self, dev: DevSet, name: str) -> None:
        self.name = name
        study = dev.study if name == dev.judge else with_judge_alone(dev.workspace, dev.study, name, journal.TUNE_STAGE)
        if not is_chat_kind(file := study.judges[name]):
            raise InputError(f"{name} is of kind {file.kind}, which can't write. Give --writer a chat model's file.")
        settings = {key: value for key, value in file.settings.items() if key not in _FORCE_A_VERDICT}
        own = {"settings": settings, "max_tokens": max(file.max_tokens, LEAST_TOKENS)}
        self._file = file.model_copy(update=_OF_A_JUDGE | own)
        self._calls = dev.calls(study, name)

    def write(self, prompt: str, number: int) -> str:
        """Empty unless the reply is whole. ``prompt`` must hold no held-out text."""
        cell = GradingCell("(rewrite)", Case(answer=break_markers(prompt)), _PROMPT, held_out=False, repeat=number)
        with self._calls.caller(self._file) as caller:
            (row,) = caller.replies(journal.TUNE_STAGE, [cell])
            if caller.stop:
                raise StoppedError(caller.stop.reason)
        reading = row["reading"]
        if reading.cause:
            self._calls.watcher.warn(f"{self.name} gave no prompt: its reply is {reading.cause}.")
        return "" if reading.cause else without_thought(reading.text)
