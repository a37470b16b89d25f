"""A Python function of the user's, plain or async."""

import json
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from stamp_dagster.calls.exchange import Case, Prompt, RawReply, ReplyReading, Request
from stamp_dagster.calls.functions import results
from stamp_dagster.calls.functions.processes import NOT_LOADED, FunctionProcesses
from stamp_dagster.calls.functions.source import FunctionName, source_digest, source_files
from stamp_dagster.calls.judge import Judge
from stamp_dagster.calls.loose_json import text_at
from stamp_dagster.calls.secrets import secrets_in_environment, without_secrets
from stamp_dagster.calls.terms import Terms
from stamp_dagster.core.judge_file import JudgeFile, Price
from stamp_dagster.core.reply_format import FREE_TEXT

_TEXTS = ("criterion", "question", "turns", "context", "answer", "answer_b")


class Python(Judge):
    prompted = False
    optional_keys = ("function", "reply")
    usual_concurrency = 4  # Each call at once is a process.

    @classmethod
    def terms_of(cls, file: JudgeFile) -> Terms:
        """It shows no tokens, so only a price for each request can hold it to a cap."""
        price = file.price
        by_call = None
        if isinstance(price, Price) and "request" in price.model_fields_set and not (price.input or price.output):
            by_call = Price(input=0, output=0, request=price.request)
        return super().terms_of(file.model_copy(update={"price": by_call}))

    @classmethod
    def check(cls, file: JudgeFile) -> Iterator[str]:
        if not FunctionName.parse(file.function or ""):
            yield 'function must name a module and a function in it, as "graders:sourcing" does. Write it so.'
        if cls.terms_of(file).rates is None:
            yield (
                "its price is not known, so no cap could hold. Add [price] with only request, the most that one call "
                "costs in USD, or own_hardware = true if the function sends its text nowhere."
            )

    @classmethod
    def source_files(cls, file: JudgeFile, root: Path) -> dict[str, Path]:
        function = FunctionName.parse(file.function or "")
        return source_files(function, root) if function else {}

    @property
    def serial(self) -> bool:
        return self.file.own_hardware  # Each process would load its own copy of a model.

    def request(self, case: Case, prompt: Prompt) -> Request:
        shown = {name: getattr(case, name) for name in _TEXTS}
        shown["scale"] = case.scale.settings.model_dump(mode="json", exclude={"text"}, exclude_defaults=True)
        shown |= {"options": case.options} if case.options else {}
        body = {"source": self._digest, "case": shown, "settings": self.file.settings}
        return Request(case, f"python:{':'.join(self._function)}", body, reply_format=prompt.reply_format)

    async def ask(self, request: Request) -> RawReply:
        result = await self._processes.call(request.body, self.rate_limit.before_sending)
        secrets = secrets_in_environment()
        result |= {name: without_secrets(text, secrets) for name, text in result.items() if isinstance(text, str)}
        detail = result.pop(results.DETAIL, "")
        return RawReply(json.dumps(result), detail=detail)

    def read_fault(self, reply: RawReply) -> ReplyReading | None:
        result = reply.parsed
        if text_at(result, "fault") != NOT_LOADED:
            return results.read_fault(result)
        message = f"{self.name}: its function can't be imported. {text_at(result, 'reason')} Mend that, and run again."
        return ReplyReading("stop", cause="stopped", message=message, cost_usd=0.0, answered=False)

    def read_reply(self, request: Request, reply: RawReply) -> ReplyReading:
        result = reply.parsed or {}
        if request.reply_format is FREE_TEXT or request.case.options:
            return results.read_answer(result)
        return results.read_returned(result, request.case, self.file.reply)

    async def __aexit__(self, *_: object) -> None:
        await self._processes.close()

    @cached_property
    def _function(self) -> FunctionName:
        function = FunctionName.parse(self.file.function or "")
        assert function
        return function

    @cached_property
    def _digest(self) -> str:
        return source_digest(path.read_bytes() for path in source_files(self._function, self.root).values())

    @cached_property
    def _processes(self) -> FunctionProcesses:
        return FunctionProcesses(self._function, self.root, self.file.timeout_seconds)


KIND = Python
