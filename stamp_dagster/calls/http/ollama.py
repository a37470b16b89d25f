"""What the two kinds whose server may be Ollama share: where its model runs, and how it counts a prompt."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

from stamp_dagster.calls.exchange import PromptSize
from stamp_dagster.calls.http.chat import (
    CHAT_KEYS,
)
from stamp_dagster.calls.http.judge import HttpJudge
from stamp_dagster.calls.loose_json import at, count_at
from stamp_dagster.calls.tokens import fills
from stamp_dagster.core.errors import InputError

WHOLE = {"stream": False, "truncate": False, "shift": False}
"""One reply, from a prompt that is cut neither before the model starts to write nor while it does."""
_NO_ANSWER = (0, 408, 429, 500, 502, 503, 504)


class MayBeOllama(HttpJudge):
    """A kind whose server may be Ollama, which passes a cloud model's calls on under whatever name it is given."""

    optional_keys = CHAT_KEYS
    _confirmed = False
    _is_ollama = False

    @property
    @abstractmethod
    def server(self) -> str:
        """Its address, without the path of any one API."""

    @property
    def serial(self) -> bool:
        return self._is_ollama

    async def confirm_local(self) -> bool:
        if self.file.own_hardware and not self._confirmed:
            reply = await self.send(f"{self.server}/api/show", {"model": self.file.model})
            if is_remote(reply.parsed):
                raise InputError(
                    f"{self.name}: Ollama runs {self.file.model} on a remote host, so it is not on your own hardware, "
                    "and nothing is sent to it. Name a local model, or remove own_hardware and give [price] and "
                    "[data_terms]."
                )
            self._confirmed = reply.status not in _NO_ANSWER
            self._is_ollama = any(at(reply.parsed, part) for part in ("details", "model_info", "modelfile"))
        return self._confirmed or not self.file.own_hardware

    def fits(self, tokens: int, window: int) -> bool:
        return not fills(tokens, window)

    async def count_by_calling(self, url: str, body: Mapping[str, Any]) -> PromptSize | None:
        """Ollama has no look-up, so ask for one token and read its count of the prompt."""
        if not self.terms.free:
            return None
        reply = await self.send(url, {**body, **WHOLE, "options": body.get("options", {}) | {"num_predict": 1}})
        if self.says_too_long(reply):
            return PromptSize(None, fits=False, exact=True)
        tokens = count_at(reply.parsed, "prompt_eval_count")
        window = self.file.window
        return PromptSize(tokens, window is None or self.fits(tokens, window), exact=True) if tokens else None


def is_remote(data: Any) -> bool:
    return bool(at(data, "remote_host") or at(data, "remote_model"))
