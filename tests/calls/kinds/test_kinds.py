import json
import tomllib
from pathlib import Path

import pytest
from openrouter import components
from tokenizers import Tokenizer, Truncation, models, pre_tokenizers
from typesafe_sdk._schemas import models as typesafe

from stamp_dagster.calls.exchange import PromptSize, RawReply
from stamp_dagster.calls.kinds import check_judge_file, is_decision_kind, make_judge, terms_of
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.judge_file import JudgeFile
from tests.calls.calling import FENCED, KEY, ask, case, grade, judge, judge_file, measure
from tests.standin import BASE_PATHS, content, decision, error, raw
from tests.support import ROOT

PRIVATE = {"status": "private-ok", "quote": "We keep nothing.", "source": "https://vendor.example/terms"}


@pytest.mark.parametrize("kind", BASE_PATHS)
def test_each_kind_grades_within_its_bounds(server, kind):
    one = judge(kind, server)
    assert grade(one).verdict == "PASS"
    shown = case("WRONG " + "\ufdfa" * 500)
    reading, request = grade(one, shown), one.request(shown, FENCED)
    assert (reading.verdict, reading.model) == ("FAIL", "vendor/judge")
    assert request.max_input_tokens > 500 * 33  # NFKC makes 33 bytes of that character.
    assert reading.output_tokens <= request.max_output_tokens
    assert server.calls[-1].body == request.body
    assert KEY not in repr(request)


def test_openrouters_silent_changes_are_switched_off_and_its_price_is_capped(server):
    keys = {"price": {"input": 0.00001, "output": 40}, "settings": {"provider": {"zdr": True}}}
    grade(judge("openrouter-chat", server, data_terms=PRIVATE, **keys))
    (call,) = server.calls
    assert call.headers["authorization"] == f"Bearer {KEY}"
    assert (call.headers["x-openrouter-cache"], call.headers["x-openrouter-metadata"]) == ("false", "enabled")
    assert call.body["plugins"] == [{"id": "context-compression", "enabled": False}]
    assert call.body["provider"] == {
        "zdr": True,
        "max_price": {"prompt": "0.00001", "completion": "40", "request": "0"},
        "data_collection": "deny",
        "require_parameters": True,
    }


def test_the_model_and_provider_that_answered_are_recorded(server):
    server.script = lambda call: content("PASS", model="other/model")
    reading = grade(judge("openrouter-chat", server))
    assert (reading.model, reading.provider, reading.cost_usd) == ("other/model", "StandIn", server.bill_usd)


def changed(server, kind="openrouter-chat", headers=None, **fields):
    """The reading of a good reply with some of its fields replaced."""
    one = judge(kind, server)
    body = json.loads(ask(one).body) | fields
    server.script = lambda call: raw(json.dumps(body), headers=headers)
    reading = grade(one)
    server.script = None
    return reading


@pytest.mark.parametrize("kind", ["openrouter-chat", "openrouter-decisions"])
def test_a_cache_hit_is_never_a_result(server, kind):
    reading = changed(server, kind, {"X-OpenRouter-Cache-Status": "HIT"})
    assert (reading.action, reading.verdict) == ("retry", None)


@pytest.mark.parametrize(
    ("usage", "cost"),
    [
        ({"cost": 0.25, "is_byok": True, "cost_details": {"upstream_inference_cost": 5}}, 5.25),
        ({"cost": 0.25, "is_byok": False, "cost_details": {"upstream_inference_cost": 5}}, 0.25),
        ({"cost": 0.25, "is_byok": True}, None),
        ({"cost": -1}, None),
        (None, None),
    ],
)
def test_cost(server, usage, cost):
    assert changed(server, usage=usage).cost_usd == cost


@pytest.mark.parametrize(
    ("stage", "truncated", "altered"),
    [
        ({"type": "context_compression"}, True, False),
        ({"type": "guardrail"}, False, True),
        ({"type": "guardrail", "data": {"action": "flag"}}, False, False),
    ],
)
def test_what_happened_on_the_way_is_flagged(server, stage, truncated, altered):
    reading = changed(server, openrouter_metadata={"pipeline": [stage]})
    assert (reading.truncated, reading.altered) == (truncated, altered)


def test_refusals_and_content_in_parts(server):
    refusal = {"finish_reason": "stop", "message": {"content": "PASS", "refusal": "No."}}
    assert changed(server, choices=[refusal]).cause == "refused"
    assert changed(server, "openrouter-decisions", answers={"verdict": {"type": "refusal"}}).cause == "refused"
    parts = {"finish_reason": "stop", "message": {"content": [{"type": "text", "text": '{"verdict": "FAIL"}'}]}}
    assert changed(server, choices=[parts]).verdict == "FAIL"


def test_layas_cut_and_checkpoint_are_recorded(server):
    assert changed(server, "systemone", model="laya-rl-agent", routing={"model": "english"}).model == "english"
    assert changed(server, "systemone", usage={"input_tokens": 9}).truncated is None
    server.script = lambda call: decision("FAIL", 0.7, truncated=True)
    reading = grade(judge("systemone", server))
    assert (reading.verdict, reading.probability, reading.truncated) == ("FAIL", 0.7, True)


def test_layas_abstention_is_no_verdict_and_its_squeezed_options_are_a_cut(server):
    answer = {"type": "choice", "choice": "PASS", "abstention": "abstained", "low_confidence": True}
    reading = changed(server, "systemone", answers={"verdict": answer})
    assert (reading.verdict, reading.cause) == (None, "refused")
    usage = {"truncated": False, "options": {"verdict": {"total": 2, "distinct": 1}}}
    assert changed(server, "systemone", usage=usage).truncated is True


OLLAMA = {"system_fingerprint": "fp_ollama"}


@pytest.mark.parametrize(
    ("software", "window", "answer", "counts", "truncated"),
    [
        (OLLAMA, 4096, "word " * 4200, (2050, 20), True),
        (OLLAMA, 131072, "word " * 4200, (2051, 20), True),
        (OLLAMA, 5000, "word " * 5100, (2502, 20), True),
        (OLLAMA, 4096, "word " * 1600, (2050, 20), None),
        (OLLAMA, 4096, "word " * 1600, (2060, 20), False),
        (OLLAMA, 4096, "\u0433\u043e\u0440\u043e\u0434 " * 2000, (2200, 20), False),
        (OLLAMA, 4096, "word " * 3000, (3500, 900), True),
        ({"timings": {"prompt_n": 3500}}, 4096, "word " * 3000, (3500, 900), True),
    ],
    ids=["half", "half of its own", "half of an odd one", "open", "whole", "Cyrillic", "shift", "llama.cpp's shift"],
)
def test_a_cut_that_leaves_the_count_below_the_window(software, window, answer, counts, truncated):
    one = judge("openai-chat", context_tokens=window)
    usage = dict(zip(("prompt_tokens", "completion_tokens"), counts, strict=True))
    body = software | {"choices": [{"finish_reason": "stop", "message": {"content": "PASS"}}], "usage": usage}
    assert one.read(one.request(case(answer), FENCED), RawReply(json.dumps(body), 200)).truncated is truncated


@pytest.mark.parametrize("kind", ["ollama", "openai-chat"])
@pytest.mark.parametrize(
    "said",
    ["the prompt is longer than the context length", '{"error":{"message":"it exceeds the available context size"}}'],
)
def test_a_newer_ollamas_refusal_is_counted_beforehand(server, kind, said):
    server.pages |= {"/api/version": {"version": "0.35.1"}, "/api/chat": raw(json.dumps({"error": said}), 400)}
    assert measure(judge(kind, server, own_hardware=True)) == PromptSize(None, False, True)


def test_vllm_needs_room_for_the_reply_and_may_refuse_to_count(server):
    server.pages["/v1/models"] = {"data": [{"max_model_len": 2048}]}
    server.pages["/tokenize"] = {"count": 300, "max_model_len": 2048}
    settings = {"chat_template_kwargs": {"enable_thinking": False}}
    for most, fits in ((1748, True), (1749, False)):
        one = judge("openai-chat", server, own_hardware=True, max_tokens=most, settings=settings)
        assert measure(one) == PromptSize(300, fits, True)
    assert settings.items() <= server.lookups[-1].body.items()
    server.pages["/tokenize"] = raw(json.dumps({"error": {"message": "The maximum context length is 2048"}}), 400)
    assert measure(judge("openai-chat", server, own_hardware=True)) == PromptSize(None, False, True)


@pytest.mark.parametrize("kind", ["ollama", "openai-chat"])
def test_a_count_at_the_window_is_a_cut(server, kind):
    tokens = grade(judge(kind, server)).input_tokens
    assert grade(judge(kind, server, context_tokens=tokens + 1)).truncated is True
    assert grade(judge(kind, server, context_tokens=tokens + 50)).truncated is False


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/"])
def test_ollama_is_told_its_window_and_not_to_cut(server, path):
    keys = {"context_tokens": 4096, "max_tokens": 99, "settings": {"temperature": 0, "think": False}}
    grade(judge("ollama", base_url=server.url + path, **keys))
    (call,) = server.calls
    assert (call.path, call.body["truncate"], call.body["think"]) == ("/api/chat", False, False)
    assert call.body["options"] == {"temperature": 0, "num_predict": 99, "num_ctx": 4096}


@pytest.mark.parametrize(
    ("kind", "request_type", "reply_type"),
    [
        ("openrouter-chat", components.ChatRequest, components.ChatResult),
        ("openrouter-decisions", components.DecisionsRequest, components.DecisionsResponse),
        ("systemone", typesafe.SystemOneRequest, typesafe.SystemOneResponse),
    ],
)
def test_requests_and_the_stand_ins_replies_fit_the_makers_types(server, kind, request_type, reply_type):
    reply = ask(judge(kind, server, data_terms=PRIVATE))
    sent = server.calls[0].body
    # The types drop what they don't know, so a misspelt field would not survive the round trip.
    kept = request_type.model_validate(sent).model_dump(mode="json", by_alias=True, exclude_none=True)
    assert {name: kept.get(name) for name in sent} == sent
    assert reply_type.model_validate_json(reply.body).model == "vendor/judge"


def test_the_stand_ins_errors_fit_openrouters_type(server):
    server.script = lambda call: error(429, error_type="rate_limit_exceeded")
    body = json.loads(ask(judge("openrouter-chat", server)).body)
    assert components.TooManyRequestsResponseErrorData.model_validate(body["error"]).code == 429


def rules(*pairs, **keys):
    rule = [{"pattern": pattern, "verdict": verdict} for pattern, verdict in pairs]
    return make_judge("R", JudgeFile.model_validate({"kind": "rules", "rule": rule} | keys), Path())


def test_the_first_rule_that_matches_decides():
    one = rules(("(?i)census", "PASS"), (r"\d", "FAIL"), otherwise="pass")
    verdicts = [grade(one, case(answer)).verdict for answer in ("12, says the Census", "12", "A few")]
    assert verdicts == ["PASS", "FAIL", "PASS"]
    assert one.request(case(), FENCED).body != rules((r"\d", "FAIL")).request(case(), FENCED).body
    assert one.read(one.request(case(), FENCED), RawReply(failure="lost")).verdict is None


def test_a_rules_reply_is_no_http_reply_and_one_that_was_journalled_as_http_reads_the_same():
    one = rules((r"\d", "FAIL"))
    reply = ask(one)
    assert reply == RawReply('{"verdict": "FAIL", "reason": "Rule 1 matched."}')
    assert one.read(one.request(case(), FENCED), RawReply(reply.body, 200)) == grade(one)


def test_a_catastrophic_pattern_gives_no_verdict():
    reading = grade(rules((r"^(a|aa)+$", "FAIL")), case("a" * 200 + "!"))
    assert (reading.verdict, reading.cause, reading.ask_again) == (None, "too_slow", False)


@pytest.mark.parametrize(
    ("kind", "keys", "said"),
    [
        ("olama", {}, "Did you mean 'ollama'"),
        ("ollama", {"model": " "}, "model is missing"),
        ("openai-chat", {"base_url": None}, "base_url is missing"),
        ("ollama", {"base_url": "localhost:11434"}, "not an address"),
        ("ollama", {"base_url": "http://[::1"}, "not an address"),
        ("ollama", {"base_url": "http://localhost:port"}, "not an address"),
        ("ollama", {"base_url": "http://me:SECRET@localhost"}, "api_key_env"),
        ("ollama", {"base_url": "http://localhost/?key=SECRET"}, "api_key_env"),
        ("openai-chat", {"base_url": "http://vendor.example/v1", "api_key_env": "K"}, "https"),
        ("openai-chat", {"base_url": "https://openrouter.ai/api/v1"}, "Use openrouter-chat"),
        ("openrouter-chat", {"price": None}, "price is not known"),
        ("openrouter-chat", {"price": "Unknown"}, "price is not known"),
        ("openrouter-chat", {"price": {"input": -1, "output": -1}}, "price is not known"),
        ("openrouter-chat", {"own_hardware": True}, "hosted service"),
        ("systemone", {"own_hardware": True, "base_url": "https://vendor.example"}, "hosted service"),
        ("systemone", {"own_hardware": True, "base_url": "http://3405803777"}, "hosted service"),
        ("ollama", {"own_hardware": True, "model": "big:120b-cloud"}, "hosted service"),
        ("openrouter-chat", {"model": "vendor/judge:online"}, "web search"),
        ("openrouter-chat", {"model": "openrouter/fusion"}, "panel"),
        ("openrouter-chat", {"settings": {"reasoning": {"mode": "pro"}}}, "another model"),
        ("openrouter-chat", {"settings": {"prompt_cache_options": {"ttl": "12h"}}}, "cost more"),
        ("openrouter-chat", {"settings": {"provider": {"options": {"openai": {}}}}}, "cost more"),
        ("openai-chat", {"settings": {"chat_template": "text"}}, "what the judge sees"),
        ("openrouter-chat", {"checkpoint": [{"settings": {"n": 5}}]}, "settings.n "),
        *[
            ("openrouter-chat", {"settings": {name: 1}}, f"settings.{name} ")
            for name in ("models", "plugins", "stream", "n", "max_tokens", "messages", "tools", "provider")
        ],
        ("openrouter-chat", {"settings": {"provider": {"max_price": {}}}}, "max_price"),
        ("openrouter-chat", {"settings": {"reasoning": {"max_tokens": 4096}}}, "no room"),
        ("openrouter-chat", {"settings": {"seed": float("nan")}}, "JSON"),
        ("openrouter-chat", {"settings": {"provider": {"data_collection": "allow"}}, "data_terms": PRIVATE}, "held"),
        ("ollama", {"settings": {"options": {"num_predict": -1}}}, "max_tokens"),
        ("rules", {"rule": [{"pattern": "(", "verdict": "FAIL"}]}, "rule 1"),
        ("rules", {"rule": [{"pattern": "\bword", "verdict": "FAIL"}]}, "single quotation marks"),
    ],
)
def test_a_file_that_cannot_be_called_safely_is_told_why(kind, keys, said):
    file = judge_file(kind, **keys)
    (problem,) = check_judge_file(file)
    assert said in problem
    assert "SECRET" not in problem
    with pytest.raises(InputError, match=r"^J: "):
        make_judge("J", file, Path())


def test_a_kind_may_be_in_any_letter_case():
    assert check_judge_file(judge_file("OpenRouter_Chat")) == []
    assert not judge_file("Recorded").live
    assert terms_of(judge_file("RULES")).local
    assert is_decision_kind(judge_file("SystemOne"))


def test_the_example_judges_are_recorded_and_two_are_decision_models():
    names = ("J-A", "J-B", "J-C", "Jev", "Laya")
    texts = {name: (ROOT / "resources" / "judges" / f"{name}.toml").read_text() for name in names}
    files = {name: JudgeFile.model_validate(tomllib.loads(text)) for name, text in texts.items()}
    assert not any(file.live or check_judge_file(file) for file in files.values())
    assert [name for name, file in files.items() if is_decision_kind(file)] == ["Jev", "Laya"]
    with pytest.raises(InputError, match="recorded"):
        make_judge("Jev", files["Jev"], Path())


@pytest.mark.parametrize("kind", BASE_PATHS)
def test_a_hosted_judge_is_measured_without_the_network(server, kind):
    one = judge(kind, server, context_tokens=1000)
    short, long = measure(one), measure(one, case("word " * 2000))
    assert (short.fits, long.fits, long.exact) == (True, False, False)
    assert server.calls == server.lookups == []


@pytest.mark.parametrize(
    "pages",
    [
        {
            "/props": {"default_generation_settings": {"n_ctx": 200}},
            "/apply-template": {"prompt": "text"},
            "/tokenize": lambda call: {"tokens": [7] * 300} if call.body["content"] == "text" else None,
        },
        {"/v1/models": {"data": [{"max_model_len": 200}]}, "/tokenize": {"count": 300, "max_model_len": 200}},
    ],
    ids=["llama.cpp", "vLLM"],
)
def test_a_servers_look_ups_give_an_exact_count_and_its_true_window(server, pages):
    assert not measure(judge("openai-chat", server, own_hardware=True)).exact
    server.pages |= pages
    assert measure(judge("openai-chat", server, own_hardware=True, context_tokens=9000)) == PromptSize(300, False, True)
    assert server.calls == []


def test_only_a_laya_that_costs_nothing_is_measured_by_a_call(server):
    server.script = lambda call: decision("PASS", 0.1, truncated=True)
    assert not measure(judge("systemone", server, own_hardware=True)).exact
    server.pages["/health"] = {"loaded": ["english"], "revisions": {}}
    assert not measure(judge("systemone", server, own_hardware=True, price={"input": 1, "output": 0})).exact
    assert server.calls == []
    one = judge("systemone", server, own_hardware=True)
    assert measure(one) == PromptSize(grade(one).input_tokens + 100, False, True)


def test_a_tokenizer_in_the_workspace_counts_past_its_own_limit(tmp_path):
    words = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    words.truncation = Truncation(8)
    words.save(str(tmp_path / "tokenizer.json"))
    one = make_judge("J", judge_file("systemone", tokenizer="tokenizer.json", context_tokens=512), tmp_path)
    short, long = measure(one, case("a")), measure(one, case("a" + " a" * 600))
    assert (short.fits, long) == (True, PromptSize(short.tokens + 600, False, True))
    with pytest.raises(InputError, match=r"absent\.json"):
        measure(judge("systemone", tokenizer=str(tmp_path / "absent.json")))
