"""Services' own ways of saying wait, no and too long, and of being addressed."""

import json

import pytest

from stamp_dagster.calls.kinds import check_judge_file
from tests.calls.calling import FENCED, case, grade, judge, judge_file, measure
from tests.standin import BASE_PATHS, raw

DATE = {"Date": "Fri, 02 Oct 2026 10:00:00 GMT"}
THEN = 1790935200
"""That date, in seconds from 1970."""
BY_KIND = {"x-ratelimit-reset-requests": "2m59.5s", "x-ratelimit-reset-tokens": "750ms"}


def reading_of(server, body, status, headers=None, kind="openai-chat"):
    server.script = lambda _: raw(json.dumps(body), status, headers)
    return grade(judge(kind, server))


def gemini(status, message, **more):
    return [{"error": {"code": status, "message": message} | more}]


@pytest.mark.parametrize(
    ("headers", "body", "seconds"),
    [
        ({"X-RateLimit-Reset": (THEN + 30) * 1000}, {}, 30),
        ({"X-RateLimit-Reset": THEN + 30}, {}, 30),
        ({"X-RateLimit-Reset": 30}, {}, 30),
        ({"X-RateLimit-Reset": "2026-10-02T10:00:30Z"}, {}, 30),
        ({"X-RateLimit-Reset": THEN - 30}, {}, 0),
        (BY_KIND, {}, 0.75),
        (BY_KIND | {"x-ratelimit-remaining-requests": 0}, {}, 179.5),
        ({}, {"error": {"metadata": {"headers": {"X-RateLimit-Reset": str((THEN + 9) * 1000)}}}}, 9),
        ({}, gemini(429, "Quota.", details=[{"violations": []}, {"retryDelay": "17s"}]), 17),
        ({}, {"error": {"message": "Limit reached. Please try again in 1m2.5s. See the docs."}}, 62.5),
        ({}, {"error": {"message": "Please retry after 20 seconds."}}, 20),
        ({}, {"error": {"metadata": {"retry_after_seconds": 4}}}, 4),
    ],
)
def test_a_429_is_waited_for_as_told(server, headers, body, seconds):
    reading = reading_of(server, body, 429, DATE | headers)
    assert (reading.action, reading.retry_after_seconds) == ("retry", seconds)


def test_retry_after_comes_first_and_a_reset_beside_another_error_is_no_wait(server):
    assert reading_of(server, {}, 429, BY_KIND | {"Retry-After": 3}).retry_after_seconds == 3
    assert reading_of(server, {}, 500, BY_KIND).retry_after_seconds is None
    assert reading_of(server, {}, 402, BY_KIND).action == "stop"
    assert reading_of(server, {}, 429, {"X-RateLimit-Reset": "soon"}).retry_after_seconds is None


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (200, {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}, "refused"),
        (200, {"choices": [{"finish_reason": "SAFETY", "message": {"content": "Pass"}}]}, "refused"),
        (200, {"choices": [{"finish_reason": "stop", "native_finish_reason": "RECITATION"}]}, "refused"),
        (200, {"choices": [{"finish_reason": "error", "native_finish_reason": "SAFETY"}]}, "refused"),
        (200, {"promptFeedback": {"blockReason": "OTHER"}}, "refused"),
        (403, {"error": {"message": "Gemini blocked the request: PROHIBITED_CONTENT"}}, "refused"),
        (400, gemini(400, "The input token count (9) exceeds the maximum number of tokens allowed (8)."), "too_long"),
        (400, gemini(400, "The input token count exceeds the maximum number of tokens allowed 8.")[0], "too_long"),
    ],
)
def test_geminis_filter_is_a_refusal_and_its_limit_is_too_long(server, status, body, cause):
    reading = reading_of(server, body, status)
    assert (reading.action, reading.verdict, reading.cause) == ("keep", None, cause)


@pytest.mark.parametrize("kind", BASE_PATHS)
def test_an_api_version_is_kept_on_each_request(server, kind):
    query = "?api-version=2024-08-01-preview"
    own = {} if "openrouter" in kind else {"own_hardware": True}
    one, plain = judge(kind, base_url=f"{server.base_url(kind)}/{query}", **own), judge(kind, server)
    assert one.request(case(), FENCED).target == plain.request(case(), FENCED).target + query
    assert grade(one).verdict == "PASS"
    measure(one)
    assert {call.path[call.path.index("?") :] for call in server.calls + server.lookups} == {query}


@pytest.mark.parametrize(
    "query",
    ["code=SECRET", "api-version=v1&sig=SECRET", "api-version=SECRET", "version=1;key=SECRET", "SECRET"],
)
def test_a_query_that_may_hold_a_key_is_refused_unquoted(query):
    (problem,) = check_judge_file(judge_file("openai-chat", f"http://127.0.0.1:1/v1?{query}"))
    assert ("api_key_env" in problem, "SECRET" in problem) == (True, False)
