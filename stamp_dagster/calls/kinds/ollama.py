"""A model under Ollama, through its own API, which can refuse a long prompt instead of cutting it."""

from dataclasses import replace
from typing import Any

from stamp_dagster.calls.exchange import Case, Prompt, PromptSize, RawReply, ReplyReading, Request
from stamp_dagster.calls.http.chat import (
    chat_request,
    logprobs_fields,
    read_message,
    reply_schema,
    reported_cost,
)
from stamp_dagster.calls.http.checks import is_private_address
from stamp_dagster.calls.http.ollama import WHOLE, MayBeOllama, is_remote
from stamp_dagster.calls.logprobs import tokens_in
from stamp_dagster.calls.loose_json import count_at, list_at, text_at
from stamp_dagster.calls.prompts import chat_messages

_NOT_OPTIONS = ("format", "think", "keep_alive", "logprobs", "top_logprobs", "options")


class Ollama(MayBeOllama):
    default_url = "http://127.0.0.1:11434"
    sends_window = True

    @property
    def server(self) -> str:
        return self.base_url.removesuffix("/chat").removesuffix("/api").removesuffix("/v1")

    @property
    def serial(self) -> bool:
        return is_private_address(self.base_url)

    def request(self, case: Case, prompt: Prompt) -> Request:
        file = self.file
        # Ollama ignores a temperature or a seed that is not under "options".
        options = {name: value for name, value in file.settings.items() if name not in _NOT_OPTIONS}
        options |= file.settings.get("options", {}) | {"num_predict": file.max_tokens}
        if file.window:
            options["num_ctx"] = file.window
        body = logprobs_fields(file, case) | ({} if prompt.reply_format else {"format": reply_schema(case.scale)})
        body |= {name: value for name, value in file.settings.items() if name in _NOT_OPTIONS}
        body |= WHOLE | {"model": file.model, "messages": chat_messages(case, prompt), "options": options}
        return chat_request(file, case, prompt, f"{self.server}/api/chat{self.query}", body)

    def read_result(self, request: Request, reply: RawReply, data: Any) -> ReplyReading:
        tokens = count_at(data, "prompt_eval_count")
        written = tokens_in(list_at(data, "logprobs")) if self.file.logprobs else None
        return replace(
            read_message(request, text_at(data, "message", "content"), text_at(data, "done_reason"), written),
            # Releases from before "truncate" ignore it, and cut.
            truncated=self.fills_window(tokens),
            model=text_at(data, "model"),
            input_tokens=tokens,
            output_tokens=count_at(data, "eval_count"),
            cost_usd=reported_cost(data),
            remote=is_remote(data),
        )

    async def count_on_server(self, request: Request) -> PromptSize | None:
        return await self.count_by_calling(request.target, request.body)


KIND = Ollama
