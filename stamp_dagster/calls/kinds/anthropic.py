"""A model on Anthropic's Messages API."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

from stamp_dagster.calls.exchange import Case, Prompt, RawReply, ReplyReading, Request
from stamp_dagster.calls.http.chat import BROKEN, chat_request, read_message, reply_schema, system_and_turns
from stamp_dagster.calls.http.checks import CHANGES_THE_PROMPT, COSTS_MORE
from stamp_dagster.calls.http.faults import Fault
from stamp_dagster.calls.http.judge import HttpJudge
from stamp_dagster.calls.loose_json import at, count_at, list_at, text_at

_VERSION = "2026-10-21"
_VERSION_WITH_SAMPLING = "2023-06-01"
_SAMPLING = ("temperature", "top_p", "top_k")
_FINISHES = {
    "": "",
    **dict.fromkeys(("end_turn", "stop_sequence"), "stop"),
    **dict.fromkeys(("max_tokens", "model_context_window_exceeded", "pause_turn"), "length"),
    "refusal": "content_filter",
}


class Anthropic(HttpJudge):
    hosted = True
    default_url = "https://api.anthropic.com"
    default_key_variable = "ANTHROPIC_API_KEY"
    optional_keys = ("headers_env", "system", "reply")
    cache_write_premium = 1.25
    refused_settings: ClassVar[Mapping[str, str]] = {
        CHANGES_THE_PROMPT: "system context_management",
        COSTS_MORE: "container mcp_servers",
    }
    known_faults: ClassVar[Mapping[Fault, str]] = {
        Fault.SPENT: r"billing_error|\w+_spend_limit_reached|Your credit balance is|You have reached your .*limits",
        Fault.FORBIDDEN: "organization_on_hold",
        Fault.BAD_SETTING: "inference_geo_required",
    }

    def fixed_headers(self) -> Mapping[str, str]:
        samples = any(name in self.file.settings for name in _SAMPLING)
        return {"anthropic-version": _VERSION_WITH_SAMPLING if samples else _VERSION}

    def request(self, case: Case, prompt: Prompt) -> Request:
        file = self.file
        system, turns = system_and_turns(case, prompt)
        body = file.settings | {"model": file.model, "max_tokens": file.max_tokens, "messages": turns}
        if system:
            body["system"] = system[0]["content"]
        if not prompt.reply_format:
            forced = {"format": {"type": "json_schema", "schema": reply_schema(case.scale)}}
            body["output_config"] = forced | file.settings.get("output_config", {})
        url = f"{self.base_url.removesuffix('/messages').removesuffix('/v1')}/v1/messages{self.query}"
        return chat_request(file, case, prompt, url, body)

    def prompt_text(self, request: Request) -> str:
        return "\n".join(filter(None, [request.body.get("system"), super().prompt_text(request)]))

    def read_result(self, request: Request, reply: RawReply, data: Any) -> ReplyReading:
        texts = [text_at(block, "text") for block in list_at(data, "content") if at(block, "type") == "text"]
        finish = _FINISHES.get(text_at(data, "stop_reason"), BROKEN)
        fresh = count_at(data, "usage", "input_tokens")
        cached = count_at(data, "usage", "cache_read_input_tokens") or 0
        written = count_at(data, "usage", "cache_creation_input_tokens") or 0
        tokens = None if fresh is None else fresh + cached + written
        return replace(
            read_message(request, "".join(texts), finish),
            truncated=self.fills_window(tokens),
            model=text_at(data, "model"),
            input_tokens=tokens,
            cached_tokens=cached,
            cache_write_tokens=written,
            output_tokens=count_at(data, "usage", "output_tokens"),
        )


KIND = Anthropic
