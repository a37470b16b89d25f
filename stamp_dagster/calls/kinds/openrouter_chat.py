"""Any chat model on OpenRouter."""

from dataclasses import replace
from typing import Any

from stamp_dagster.calls.exchange import Case, Prompt, RawReply, ReplyReading, Request
from stamp_dagster.calls.http.chat import CHAT_KEYS, CHAT_PATH, chat_body, chat_request, read_completion
from stamp_dagster.calls.http.openrouter import API, OpenRouterJudge, with_metadata
from stamp_dagster.calls.loose_json import at


class OpenRouterChat(OpenRouterJudge):
    default_url = f"{API}/v1"
    optional_keys = CHAT_KEYS

    def request(self, case: Case, prompt: Prompt) -> Request:
        body = chat_body(self.file, case, prompt) | {
            "plugins": [{"id": "context-compression", "enabled": False}],
            # Otherwise a provider that lacks a field, max_tokens included, drops it silently.
            "provider": self.routing() | {"require_parameters": True},
        }
        url = self.base_url.removesuffix(CHAT_PATH) + CHAT_PATH + self.query
        return chat_request(self.file, case, prompt, url, body)

    def read_result(self, request: Request, reply: RawReply, data: Any) -> ReplyReading:
        reading = read_completion(self.file, request, data)
        if isinstance(at(data, "openrouter_metadata"), dict):
            reading = replace(reading, truncated=False)
        return with_metadata(reading, reply)


KIND = OpenRouterChat
