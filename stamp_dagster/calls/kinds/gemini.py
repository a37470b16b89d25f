"""A model on Google's Gemini API, through ``generateContent``."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import zip_longest
from typing import Any, ClassVar
from urllib.parse import quote

from pydantic.alias_generators import to_camel, to_snake

from stamp_dagster.calls.exchange import Case, Prompt, RawReply, ReplyReading, Request
from stamp_dagster.calls.http.chat import (
    BROKEN,
    CHAT_KEYS,
    chat_request,
    logprobs_fields,
    read_message,
    reply_schema,
    system_and_turns,
)
from stamp_dagster.calls.http.checks import CHANGES_THE_PROMPT, COSTS_MORE, KEPT_BY_SERVICE
from stamp_dagster.calls.http.faults import Fault
from stamp_dagster.calls.http.judge import HttpJudge
from stamp_dagster.calls.logprobs import Token
from stamp_dagster.calls.loose_json import at, count_at, list_at, text_at
from stamp_dagster.core.judge_file import JudgeFile

_BESIDE_THE_CONFIG = ("safetySettings", "labels")
_FINISHES = {
    "": "",
    "STOP": "stop",
    **dict.fromkeys(("MAX_TOKENS", "CONTINUATION"), "length"),
    **dict.fromkeys(("SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT"), "content_filter"),
    **dict.fromkeys(("SPII", "ESCALATION", "MODEL_ARMOR"), "content_filter"),
}
_LIMITED = "Google has limited this account for breaking its policy. Take that up with Google, and run again."


class Gemini(HttpJudge):
    hosted = True
    default_url = "https://generativelanguage.googleapis.com"
    default_key_variable = "GEMINI_API_KEY"
    optional_keys = CHAT_KEYS
    refused_settings: ClassVar[Mapping[str, str]] = {
        CHANGES_THE_PROMPT: "contents system_instruction cached_content continuation_token",
        COSTS_MORE: "candidate_count tool_config response_modalities generation_config",
        KEPT_BY_SERVICE: "store",
    }
    known_faults: ClassVar[Mapping[Fault, str]] = {
        Fault.BAD_KEY: "API_KEY_(?:INVALID|EXPIRED)|Your API key was reported as leaked",
        Fault.SPENT: "Your prepayment credits are depleted|Your .{0,30} exceeded its monthly spending cap",
        Fault.DAILY_QUOTA: r"\w+PerDay",
        Fault.FORBIDDEN: "FAILED_PRECONDITION",
        Fault.BAD_SETTING: "Logprobs is not",
        Fault.PASSING: "CANCELLED",
    }

    @classmethod
    def check(cls, file: JudgeFile) -> Iterator[str]:
        return super().check(file.model_copy(update={"settings": _flat_settings(file)}))

    def key_headers(self, key: str) -> Mapping[str, str]:
        return {"x-goog-api-key": key}

    def request(self, case: Case, prompt: Prompt) -> Request:
        file = self.file
        system, turns = system_and_turns(case, prompt)
        config = logprobs_fields(file, case, "responseLogprobs", "logprobs")
        if not prompt.reply_format:
            config |= {"responseMimeType": "application/json", "responseJsonSchema": reply_schema(case.scale)}
        config |= {to_camel(name): value for name, value in _flat_settings(file).items()}
        body = {name: config.pop(name) for name in _BESIDE_THE_CONFIG if name in config}
        body |= {
            "contents": list(map(_content, turns)),
            "generationConfig": config | {"maxOutputTokens": file.max_tokens},
            "store": False,  # A project may log its requests by default.
        }
        if system:
            body["systemInstruction"] = _content(system[0])
        base = self.base_url + ("" if re.search(r"/v1\w*$", self.base_url) else "/v1")
        model = quote(file.model.removeprefix("models/"), safe="")
        return chat_request(file, case, prompt, f"{base}/models/{model}:generateContent{self.query}", body)

    def prompt_text(self, request: Request) -> str:
        contents = [request.body.get("systemInstruction"), *request.body["contents"]]
        return "\n".join(content["parts"][0]["text"] for content in contents if content)

    def read_result(self, request: Request, reply: RawReply, data: Any) -> ReplyReading:
        usage = at(data, "usageMetadata")
        tokens = count_at(usage, "promptTokenCount")
        written = [count_at(usage, name) for name in ("candidatesTokenCount", "thoughtsTokenCount")]
        return replace(
            self._read_candidate(request, data),
            truncated=self.fills_window(tokens),
            model=text_at(data, "modelVersion"),
            input_tokens=tokens,
            cached_tokens=count_at(usage, "cachedContentTokenCount") or 0,
            output_tokens=sum(filter(None, written)) if usage else None,  # A count of 0 is left out.
            total_tokens=count_at(usage, "totalTokenCount"),
        )

    def _read_candidate(self, request: Request, data: Any) -> ReplyReading:
        candidate = at(data, "candidates", 0)
        reason = text_at(candidate, "finishReason")
        if at(data, "promptFeedback", "blockReason"):
            return ReplyReading("keep", cause="refused", ask_again=False)
        if reason == "PUP_LIMITED_DISABLED":
            return ReplyReading("stop", cause="stopped", message=f"{self.name}: {_LIMITED}")
        text = "".join(text_at(one, "text") for one in list_at(candidate, "content", "parts") if not at(one, "thought"))
        finish = BROKEN if at(data, "candidates", 1) else _FINISHES.get(reason, BROKEN)
        return read_message(request, text, finish, _tokens(candidate) if self.file.logprobs else None)


def _flat_settings(file: JudgeFile) -> dict[str, Any]:
    """In snake case, and out of ``generationConfig``, since the API takes either spelling."""
    settings = {to_snake(name): value for name, value in file.settings.items()}
    inner = settings.pop("generation_config") if isinstance(settings.get("generation_config"), dict) else {}
    return settings | {to_snake(name): value for name, value in inner.items()}


def _content(message: Mapping[str, str]) -> dict[str, Any]:
    return {"role": "model" if message["role"] == "assistant" else "user", "parts": [{"text": message["content"]}]}


def _tokens(candidate: Any) -> list[Token]:
    chosen, top = (list_at(candidate, "logprobsResult", name) for name in ("chosenCandidates", "topCandidates"))
    return [Token.of(one, list_at(others, "candidates"), "logProbability") for one, others in zip_longest(chosen, top)]


KIND = Gemini
