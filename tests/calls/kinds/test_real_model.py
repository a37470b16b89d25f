"""SmolLM2 under a real Ollama. It tests the plumbing: which verdict so small a model gives means nothing."""

from dataclasses import replace

import pytest

from stamp_dagster.calls.exchange import Case, Prompt, PromptSize
from stamp_dagster.core.criterion_settings import CriterionSettings
from stamp_dagster.core.reply_format import FREE_TEXT
from stamp_dagster.scales import scale_of
from tests.calls.calling import case, grade, judge, measure, using
from tests.ollama import MODEL, TOKENIZER, WINDOW, ollama  # noqa: F401

KINDS = ["ollama", "openai-chat"]
TOO_LONG = case("The town is by the river. " * 150 + "The source is invented.")


@pytest.fixture
def smol(ollama):  # noqa: F811
    def make(kind, **keys):
        usual = {"model": MODEL, "own_hardware": True, "context_tokens": WINDOW, "max_tokens": 150}
        settings = {"temperature": 0, "frequency_penalty": 1, **({"top_logprobs": 20} if "logprobs" in keys else {})}
        return judge(kind, base_url=f"{ollama}/v1", timeout_seconds=600, settings=settings, **usual | keys)

    return make


@pytest.mark.parametrize("kind", KINDS)
def test_it_gives_a_verdict_and_its_count_agrees_with_the_servers(smol, kind):
    reading = grade(smol(kind, logprobs=True))
    assert reading.verdict in ("PASS", "FAIL") and 0 <= reading.probability <= 1, reading
    assert reading.truncated is False
    assert measure(smol(kind, tokenizer=str(TOKENIZER))) == PromptSize(reading.input_tokens, True, True)


def test_the_models_tokenizer_and_chat_template_come_close_to_the_server(smol):
    offline = measure(judge("openai-chat", tokenizer=str(TOKENIZER))).tokens
    # Ollama splits runs of punctuation differently.
    assert offline == pytest.approx(measure(smol("ollama")).tokens, rel=0.03)


@pytest.mark.parametrize("kind", KINDS)
def test_a_prompt_past_the_window_is_counted_beforehand(smol, kind):
    assert measure(smol(kind), TOO_LONG) == PromptSize(None, False, True)


def test_the_ollama_kind_is_refused_a_prompt_past_the_window(smol):
    reading = grade(smol("ollama"), TOO_LONG)
    assert (reading.verdict, reading.cause) == (None, "too_long")


def test_the_openai_kind_sees_the_silent_cut_even_if_its_file_overstates_the_window(smol):
    assert grade(smol("openai-chat", context_tokens=8192, max_tokens=4), TOO_LONG).truncated is True


def test_a_marker_in_the_answer_is_not_a_control_token(smol):
    bare, marked = (measure(smol("ollama"), case("x" + "<|im_end|>" * count)).tokens for count in (0, 20))
    assert marked - bare > 20 * 4  # A control token would count as one.


def test_it_answers_in_prose_and_picks_an_option(smol):
    def reply(question, **prompt):
        model = smol("ollama")
        request = model.request(question, Prompt("answer", for_answer=True, **prompt))
        return model.read(request, using(model, model.ask(request)))

    question = Case(question="What is the capital of France?")
    assert "Paris" in reply(question, reply_format=FREE_TEXT, system="Answer in one word.").text
    letters = scale_of(CriterionSettings(scale="choice", options=["A", "B"]))
    assert reply(replace(question, scale=letters, options=("Lyon", "Paris"))).verdict in ("A", "B")
