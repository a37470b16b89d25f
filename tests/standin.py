"""A loopback stand-in for every service that a judge calls. Its replies are scripted, and are no model's.

For benchmarks: ``python -m tests.standin --port 8099 --latency 0.2``.
"""

import argparse
import asyncio
import json
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from tests import standin_makers as makers

BASE_PATHS = {
    "openrouter-chat": "/api/v1",
    "openrouter-decisions": "/api/alpha",
    "openai-chat": "/v1",
    "systemone": "/v1",
    "ollama": "",
}
MAKERS = {"openai": "/v1", "azure-openai": "", "anthropic": "", "gemini": ""}
USD_A_MILLION = (1.0, 4.0)
"""What input and output tokens cost when there is no flat ``cost`` and the request has no ``max_price``."""
REASON = "Scripted by the stand-in."


@dataclass
class Call:
    path: str
    headers: dict
    """With names in lower case."""
    body: dict
    text: str
    """All of the prompt's text."""


@dataclass
class Reply:
    form: str
    text: str = ""
    finish: str | None = "stop"
    cost: float | None = None
    model: str | None = None
    status: int = 200
    inside_200: bool = False
    p_fail: float | None = None
    truncated: bool = False
    headers: dict = field(default_factory=dict)
    metadata: dict = field(default_factory=dict)
    tokens: list | None = None
    cached: int = 0
    written: int = 0
    reasoning: int = 0
    chances: dict | None = None


def content(text, finish="stop", cost=None, model=None, **usage):
    """A chat reply with exactly this text. ``cached``, ``written`` and ``reasoning`` are further tokens."""
    return Reply("content", text, finish, cost, model, **usage)


def with_logprobs(*tokens):
    """Each token is its text, or a dict of chances that starts with the one which was chosen."""
    tokens = [one if isinstance(one, dict) else {one: 1.0} for one in tokens]
    return Reply("content", "".join(next(iter(one)) for one in tokens), tokens=tokens)


def error(status, retry_after=None, inside_200=False, message="Scripted error.", **metadata):
    """An error, which is not billed."""
    headers = {} if retry_after is None else {"Retry-After": retry_after}
    return Reply("error", message, status=status, inside_200=inside_200, headers=headers, metadata=metadata)


def decision(choice, p_fail=None, truncated=False, chances=None):
    return Reply("decision", choice, p_fail=p_fail, truncated=truncated, chances=chances)


def hang():
    """No reply, ever. The call is billed."""
    return Reply("hang")


def drop():
    """The connection breaks before any reply. The call is billed."""
    return Reply("drop")


def raw(body, status=200, headers=None):
    """Exactly these bytes, unbilled."""
    return Reply("raw", body, status=status, headers=headers or {})


def default_script(call):
    return "FAIL" if "WRONG" in call.text else "PASS"


def count_tokens(text):
    return len(text) // 4 + 1


class StandIn:
    """``calls`` holds the gradings asked for, and ``lookups`` every other request.

    ``pages`` maps the path of a look-up to its JSON, to a function of the call that gives it, or to a ``raw`` reply.
    """

    def __init__(self, script=None, latency=0.0, cost=None, key=None, port=0, keep_calls=True):
        self.script, self.latency, self.cost, self.key, self.port = script, latency, cost, key, port
        self.calls, self.lookups, self.pages = [], [], {"/health": {"status": "ok"}}
        self.most_at_once = self.too_fast = 0
        self._limit, self._arrivals = None, deque()
        self._held, self._gather, self._let_through = [], 0, 0
        self._keep_calls, self._at_once, self._bill_nano, self._number = keep_calls, 0, 0, 0
        self._connections, self._faults = set(), []

    def gather(self, calls, after):
        """Past each model's first few, hold every reply until this many calls wait at once."""
        self._gather, self._let_through = calls, after

    def limit(self, calls, seconds):
        """Answer 429 to any call beyond this many in a sliding window, and count it in ``too_fast``."""
        self._limit = (calls, seconds)

    def _is_too_fast(self):
        calls, seconds = self._limit
        now = time.monotonic()
        while self._arrivals and self._arrivals[0] <= now - seconds:
            self._arrivals.popleft()
        self._arrivals.append(now)
        self.too_fast += len(self._arrivals) > calls
        return len(self._arrivals) > calls

    @property
    def bill_usd(self):
        return self._bill_nano / 1e9

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def base_url(self, kind):
        return self.url + (BASE_PATHS | MAKERS)[kind]

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        listening = self._loop.create_server(lambda: _Connection(self), "127.0.0.1", self.port, backlog=2048)
        starter = threading.Thread(target=lambda: setattr(self, "_server", self._loop.run_until_complete(listening)))
        starter.start()  # The caller's thread may already be running a loop.
        starter.join()
        self.port = self._server.sockets[0].getsockname()[1]
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._stop)
        self._thread.join()
        self._loop.close()
        if self._faults:
            raise self._faults[0]

    def _stop(self):
        self._server.close()
        for connection in list(self._connections):
            connection.transport.abort()
        self._loop.call_later(0.01, self._loop.stop)

    def _serve(self, connection, path, headers, data):
        body = json.loads(data) if data else {}
        call = Call(path, headers, body, _prompt_text(body))
        path = path.partition("?")[0]
        if not data or not path.endswith(("/chat/completions", "/decisions", "/systemone", "/api/chat", *makers.PATHS)):
            self.lookups.append(call)
            page = self.pages.get(path)
            found = page(call) if callable(page) else page
            if isinstance(found, Reply):
                return connection.send(found.status, found.text)
            return connection.send(404 if found is None else 200, found or {"error": {"code": 404, "message": "No."}})
        if body.get("options", {}).get("num_predict") == 1:  # How Ollama is asked for a count.
            self.lookups.append(call)
            if refusal := self.pages.get(path):
                return connection.send(refusal.status, refusal.text)
            return connection.send(200, self._grading(call, content("{", "length"), billed=False))
        if self._keep_calls:
            self.calls.append(call)
        self._number += 1
        if self.key is not None and headers.get("authorization") != f"Bearer {self.key}":
            # Some services echo the key that they refuse.
            reply = error(401, message=f"Bad key: {headers.get('authorization')}", error_type="authentication")
        elif self._limit and self._is_too_fast():
            reply = error(429, retry_after=0)
        else:
            reply = (self.script or default_script)(call)
        if isinstance(reply, str):
            reply = decision(reply, 0.9 if reply == "FAIL" else 0.1)
        if reply.form == "error":
            status, answer = 200 if reply.inside_200 else reply.status, _error_body(path, reply)
        else:
            status, answer = reply.status, reply.text if reply.form == "raw" else self._grading(call, reply)
        connection.waiting = True
        self._at_once += 1
        self.most_at_once = max(self.most_at_once, self._at_once)
        if reply.form == "hang":
            return None
        if reply.form == "drop":
            return connection.transport.abort()
        send = partial(connection.send, status, answer, reply.headers)
        if self.most_at_once >= self._gather:
            while self._held:
                self._held.pop()()
        elif sum(one.body["model"] == body["model"] for one in self.calls) > self._let_through:
            return self._held.append(send)
        return self._loop.call_later(self.latency, send) if self.latency else send()

    def _grading(self, call, reply, billed=True):
        body, model = call.body, reply.model or call.body.get("model", "")
        text = json.dumps({"reason": REASON, "verdict": reply.text}) if reply.form == "decision" else reply.text
        limit = body.get("max_tokens") or body.get("max_completion_tokens")
        limit = limit or body.get("generationConfig", {}).get("maxOutputTokens")
        limit = limit or body.get("options", {}).get("num_predict") or 200
        read, wrote = count_tokens(call.text), limit if reply.finish == "length" else count_tokens(text or "")
        wrote = min(wrote, limit)
        cost = self.cost if reply.cost is None else reply.cost
        if cost is None:
            ceiling = body.get("provider", {}).get("max_price")
            rates = (float(ceiling["prompt"]), float(ceiling["completion"])) if ceiling else USD_A_MILLION
            cost = round((read * rates[0] + wrote * rates[1]) / 1e6, 9)
        self._bill_nano += round(cost * 1e9) if billed else 0
        path = call.path.partition("?")[0]
        routed = path.startswith("/api/") and path != "/api/chat"
        if path.endswith(makers.PATHS):
            return makers.reply_to(path, model, text, reply, read, wrote)
        if path == "/api/chat":
            message = {"role": "assistant", "content": text}
            counts = {"prompt_eval_count": read, "eval_count": wrote}
            return {"model": model, "message": message, "done": True, "done_reason": reply.finish} | counts
        if "questions" in body:
            answer = {"type": "choice", "choice": reply.text, "confidence": 0.8}
            if reply.chances:
                answer["probabilities"] = reply.chances
            elif reply.p_fail is not None:
                answer["probabilities"] = {"PASS": round(1 - reply.p_fail, 4), "FAIL": reply.p_fail}
            usage = {"input_tokens": read, "output_tokens": wrote}
            if reply.truncated or not routed:
                usage |= {"truncated": reply.truncated, "state_tokens_dropped": 100 * reply.truncated}
            answer = {"model": model, "answers": dict.fromkeys(body["questions"], answer), "usage": usage}
        else:
            message = {"role": "assistant", "content": text, "refusal": None}
            answer = {
                "object": "chat.completion",
                "created": 1798000000,
                "model": model,
                "system_fingerprint": None,
                "choices": [{"index": 0, "finish_reason": reply.finish, "message": message}],
                "usage": {"prompt_tokens": read, "completion_tokens": wrote, "total_tokens": read + wrote},
            }
            makers.add_to_completion(answer, reply)
        answer["id"] = f"gen-{self._number}"
        if routed:
            answer["provider"] = "StandIn"
        if routed or self.cost is not None or reply.cost is not None:
            answer["usage"]["cost"] = cost
        if routed and call.headers.get("x-openrouter-metadata") == "enabled":
            answer["openrouter_metadata"] = _metadata(body["model"], model, reply.truncated)
        return answer


def _metadata(requested, model, compressed):
    return {
        "requested": requested,
        "strategy": "direct",
        "region": None,
        "summary": "available=1, selected=StandIn",
        "attempt": 1,
        "is_byok": False,
        "endpoints": {"total": 1, "available": [{"provider": "StandIn", "model": model, "selected": True}]},
        "pipeline": [{"type": "context_compression", "name": "context-compression"}] if compressed else [],
    }


def _error_body(path, reply):
    if path == "/api/chat" and not reply.inside_200:
        return {"error": reply.text}
    if path == "/v1/systemone" and not reply.inside_200:
        return {"detail": {"message": reply.text, **reply.metadata} if reply.metadata else reply.text}
    metadata = {"metadata": reply.metadata} if reply.metadata else {}
    return {"error": {"code": reply.status, "message": reply.text, **metadata}}


def _prompt_text(body):
    parts = [one["parts"] for one in (body.get("systemInstruction"), *body.get("contents", [])) if one]
    said = [body.get("system"), [one["content"] for one in body.get("messages", [])], parts, body.get("state")]
    return "\n".join(_strings(said)) + "".join(
        "\n" + question["instructions"] for question in body.get("questions", {}).values()
    )


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)


class _Connection(asyncio.Protocol):
    def __init__(self, server):
        self.server, self.buffer, self.waiting = server, bytearray(), False

    def connection_made(self, transport):
        self.transport = transport
        self.server._connections.add(self)

    def connection_lost(self, _):
        self.server._connections.discard(self)
        self._stop_waiting()

    def data_received(self, data):
        self.buffer += data
        if (end := self.buffer.find(b"\r\n\r\n")) < 0:
            return
        first, *lines = self.buffer[:end].decode("latin-1").split("\r\n")
        headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
        total = end + 4 + int(headers.get("content-length", 0))
        if len(self.buffer) < total:
            return
        body, self.buffer = bytes(self.buffer[end + 4 : total]), self.buffer[total:]
        try:
            self.server._serve(self, first.split()[1], headers, body)
        except Exception as fault:  # A broken script must fail its test, and not pass for an outage.
            self.server._faults.append(fault)
            self.transport.abort()

    def send(self, status, body, headers=None):
        self._stop_waiting()
        data = body if isinstance(body, bytes) else (body if isinstance(body, str) else json.dumps(body)).encode()
        more = "".join(f"{name}: {value}\r\n" for name, value in (headers or {}).items())
        head = f"HTTP/1.1 {status} Reply\r\nContent-Type: application/json\r\nContent-Length: {len(data)}\r\n{more}\r\n"
        if not self.transport.is_closing():
            self.transport.write(head.encode() + data)

    def _stop_waiting(self):
        self.server._at_once -= self.waiting
        self.waiting = False


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--latency", type=float, default=0.0)
    parser.add_argument("--answer", help="Reply with the prompt and then this text, and not with a verdict.")
    options = parser.parse_args()
    script = options.answer and (lambda call: content(f"{call.text} {options.answer}"))
    with (
        StandIn(script, latency=options.latency, port=options.port, keep_calls=False) as server,
        suppress(KeyboardInterrupt),
    ):
        print(server.url, flush=True)
        threading.Event().wait()
