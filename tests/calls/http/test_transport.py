import asyncio
import json
import socket

import pytest

from stamp_dagster.calls.http.transport import proxy_for
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import MAX_REPLY_BYTES
from tests.calls.calling import FENCED, KEY, ask, case, grade, judge, using
from tests.standin import StandIn, content, hang, raw


def test_a_bad_key_names_its_variable_and_is_taken_out_of_the_reply(server):
    server.key = "another"
    one = judge("openrouter-chat", server)
    assert "Bad key: Bearer [key]" in ask(one).body
    reading = grade(one)
    assert reading.action == "bad_key"
    assert "OPENROUTER_API_KEY" in reading.message


def test_a_key_is_taken_out_of_headers_and_escaped_json(server):
    server.script = lambda call: raw(KEY.replace("/", "\\/"), headers={"X-Request-Id": KEY, "Set-Cookie": "s=1"})
    reply = ask(judge("openrouter-chat", server))
    assert (reply.body, reply.headers) == ("[key]", {"x-request-id": "[key]"})


@pytest.mark.parametrize("value", ["", " ", "two words", "clé", "a\nb"])
def test_a_key_that_cannot_be_sent_is_refused_by_name(monkeypatch, value):
    monkeypatch.setenv("MY_KEY", value)
    with pytest.raises(InputError, match="MY_KEY"):
        judge("openai-chat", api_key_env="MY_KEY").require_key()


def test_openrouters_key_goes_to_no_other_kind(server):
    grade(judge("openai-chat", server))
    assert "authorization" not in server.calls[0].headers


def test_a_call_past_its_deadline_is_lost_and_its_cost_unknown(server):
    server.script = lambda call: hang()
    one = judge("openrouter-chat", server, timeout_seconds=1)
    reply = ask(one)
    reading = one.read(one.request(case(), FENCED), reply)
    assert (reply.failure, reading.action, reading.cost_usd) == ("lost", "retry", None)


def test_lost_calls_give_their_connections_back(server):
    one = judge("openai-chat", server, timeout_seconds=3)

    async def wave():
        return {reply.status for reply in await asyncio.gather(*(one.ask(one.request(case(), FENCED)) for _ in "1234"))}

    async def waves():
        server.script = lambda call: hang()
        lost = await wave()
        server.script = None
        return lost, await wave()

    assert using(one, waves()) == ({0}, {200})


def test_padding_does_not_stretch_the_deadline():
    async def pad(_, writer):
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n")
        try:
            while not writer.is_closing():
                writer.write(b"\n")
                await asyncio.sleep(0.02)
        finally:
            writer.close()

    async def run():
        async with await asyncio.start_server(pad, "127.0.0.1", 0) as padding:
            port = padding.sockets[0].getsockname()[1]
            one = judge("openai-chat", base_url=f"http://127.0.0.1:{port}/v1", timeout_seconds=1)
            async with one:
                return await asyncio.wait_for(one.ask(one.request(case(), FENCED)), 60)

    assert asyncio.run(run()).failure == "lost"


def test_a_call_that_never_connects_costs_nothing():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        reading = grade(judge("openai-chat", base_url=f"http://127.0.0.1:{closed.getsockname()[1]}/v1"))
    assert (reading.action, reading.cost_usd) == ("retry", 0)


def test_a_huge_reply_is_not_kept(server):
    server.script = lambda call: raw(b" " * (MAX_REPLY_BYTES + 1))
    reply = ask(judge("openai-chat", server))
    assert (reply.failure, reply.body) == ("too_large", "")


def test_text_goes_neither_to_a_redirect_nor_through_a_proxy(server, monkeypatch):
    with StandIn() as other:
        monkeypatch.setenv("http_proxy", other.url)
        monkeypatch.setenv("no_proxy", "")
        server.script = lambda call: raw("", 307, {"Location": f"{other.url}/v1/chat/completions"})
        assert grade(judge("openai-chat", server)).action == "stop"
        assert (len(server.calls), other.calls, other.lookups) == (1, [], [])


def test_a_public_address_takes_the_environments_proxy(monkeypatch):
    monkeypatch.setenv("https_proxy", "proxy.example:3128")
    monkeypatch.setenv("no_proxy", "direct.example")
    assert proxy_for("https://vendor.example/v1") == "http://proxy.example:3128"
    assert proxy_for("https://direct.example/v1") is None
    monkeypatch.setenv("https_proxy", "socks5://proxy.example")
    with pytest.raises(InputError, match="HTTPS_PROXY"):
        proxy_for("https://vendor.example/v1")


def test_any_text_is_sent_and_what_comes_back_can_be_stored(server):
    one = judge("openai-chat", server)
    server.script = lambda call: raw(b"a\0b\xff")
    assert ask(one, case("\0 \ud800")).body == "a\ufffdb\ufffd"
    server.script = lambda call: content(json.dumps({"reason": "\0\ud800", "verdict": "FAIL"}))
    assert grade(one).reason == "\ufffd\ufffd"


def test_256_calls_are_in_flight_at_once(server):
    server.script = lambda call: hang()
    one = judge("openai-chat", server)

    async def crowd():
        calls = [asyncio.create_task(one.ask(one.request(case(), FENCED))) for _ in range(256)]
        async with asyncio.timeout(60):
            while server.most_at_once < 256:
                await asyncio.sleep(0.02)
        for call in calls:
            call.cancel()
        await asyncio.wait(calls)

    using(one, crowd())
    assert len(server.calls) == 256
