"""A server that speaks OpenAI's chat completions, such as llama.cpp or vLLM."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from stamp_dagster.calls.exchange import Case, Prompt, PromptSize, RawReply, ReplyReading, Request
from stamp_dagster.calls.http.chat import CHAT_PATH, chat_body, chat_request, read_completion
from stamp_dagster.calls.http.ollama import MayBeOllama
from stamp_dagster.calls.loose_json import at, count_at, list_at, text_at
from stamp_dagster.calls.tokens import estimate_tokens

_OLD_LIMIT = "max_tokens"
_NEW_LIMIT = "max_completion_tokens"
_WINDOW_STEP = 256
# Half of the few leading tokens that Ollama keeps: 4, or 5 with the mark that starts a text.
_PAST_HALF = (2, 3)
_MOST_CHARS_A_TOKEN = 12
_TEMPLATE_SETTINGS = ("chat_template_kwargs", "add_generation_prompt", "add_special_tokens")


class OpenAIChat(MayBeOllama):
    _software: str | None = None
    _server_window: int | None = None
    _limit_field: str | None = None
    """What the server calls the limit on a reply, once it has accepted a call."""

    @property
    def server(self) -> str:
        return self.base_url.removesuffix(CHAT_PATH).removesuffix("/v1")

    def request(self, case: Case, prompt: Prompt) -> Request:
        base = self.base_url.removesuffix(CHAT_PATH)
        url = base + ("" if urlsplit(base).path else "/v1") + CHAT_PATH + self.query
        return chat_request(self.file, case, prompt, url, chat_body(self.file, case, prompt))

    async def ask(self, request: Request) -> RawReply:
        """The limit has the same value under either name, so it is the same call, with the same reservation."""
        field = self._limit_field or _OLD_LIMIT
        reply = await self._ask_with(field, request)
        if field == _OLD_LIMIT and self._limit_field != _OLD_LIMIT and self._wants_new_limit(request, reply):
            field = _NEW_LIMIT
            await self.rate_limit.before_sending()
            reply = await self._ask_with(field, request)
        if reply.status == 200:
            self._limit_field = field
        return reply

    async def _ask_with(self, field: str, request: Request) -> RawReply:
        return await self.send(request.target, {field if k == _OLD_LIMIT else k: v for k, v in request.body.items()})

    def _wants_new_limit(self, request: Request, reply: RawReply) -> bool:
        """A server that ignores the new name would write without limit, so an error that quotes it is not enough."""
        if reply.status not in (400, 422) or (reading := self.read(request, reply)).cause != "rejected":
            return False
        error = at(reply.parsed, "error")
        unsupported = (at(error, "param"), at(error, "code")) == (_OLD_LIMIT, "unsupported_parameter")
        named = _NEW_LIMIT in reply.body and _NEW_LIMIT not in str(request.body)
        return reading.cost_usd == 0 and (unsupported or named)

    def read_result(self, request: Request, reply: RawReply, data: Any) -> ReplyReading:
        reading = read_completion(self.file, request, data)
        return replace(reading, truncated=self._was_cut(request, reading, data))

    def _was_cut(self, request: Request, reading: ReplyReading, data: Any) -> bool | None:
        tokens = reading.input_tokens
        window = self.file.window
        if not tokens:
            return None
        ollama = at(data, "system_fingerprint") == "fp_ollama"
        # Ollama, and llama.cpp with --context-shift, drop some of the prompt to write on past the window.
        if window and (ollama or at(data, "timings")) and tokens + (reading.output_tokens or 0) > window:
            return True
        if ollama:
            # It cuts to its own window, whatever the file says: older releases to all of it, newer ones to half.
            text = "".join(one["content"] for one in request.body["messages"])
            if tokens % _WINDOW_STEP == 0 or tokens < len(text) / _MOST_CHARS_A_TOKEN:
                return True
            if tokens % _WINDOW_STEP in _PAST_HALF or (window and tokens - window // 2 in _PAST_HALF):
                # A whole prompt can have this count too. If the text leaves it open, the count made beforehand decides.
                return True if estimate_tokens(text) > 1.5 * tokens else None
        return self.fills_window(tokens)

    async def count_on_server(self, request: Request) -> PromptSize | None:
        server = self.server
        chat = {"model": self.file.model, "messages": request.body["messages"]}
        if self._software is None:
            self._software = await self._identify(server)
        tokens = None
        window = self._server_window
        match self._software:
            case "ollama":
                return await self.count_by_calling(f"{server}/api/chat", chat)
            case "llama.cpp":
                if text := text_at(await self.look_up(f"{server}/apply-template", dict(request.body)), "prompt"):
                    counted = await self.look_up(f"{server}/tokenize", {"content": text, "add_special": True})
                    tokens = len(list_at(counted, "tokens"))
            case "vllm":
                more = {name: request.body[name] for name in _TEMPLATE_SETTINGS if name in request.body}
                reply = await self.send(f"{server}/tokenize", chat | more)
                if self.says_too_long(reply):
                    return PromptSize(None, fits=False, exact=True)
                tokens = count_at(reply.parsed, "count")
                window = count_at(reply.parsed, "max_model_len")
                # It refuses a prompt that leaves no room for the longest reply.
                if tokens and window and tokens + request.max_output_tokens > window:
                    return PromptSize(tokens, fits=False, exact=True)
        if not tokens:
            return None
        windows = [one for one in (window, self.file.window) if one]
        return PromptSize(tokens, self.fits(tokens, min(windows)) if windows else None, exact=True)

    async def _identify(self, server: str) -> str:
        if window := count_at(await self.look_up(f"{server}/props"), "default_generation_settings", "n_ctx"):
            self._server_window = window
            return "llama.cpp"
        if text_at(await self.look_up(f"{server}/api/version"), "version"):
            return "ollama"
        listed = list_at(await self.look_up(f"{server}/v1/models"), "data")
        return "vllm" if any(count_at(model, "max_model_len") for model in listed) else "other"


KIND = OpenAIChat
