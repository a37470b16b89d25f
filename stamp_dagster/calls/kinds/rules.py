"""A free, offline judge: the first of its file's patterns that is found in the answer decides."""

import json
from collections.abc import Iterator

import regex

from stamp_dagster.calls.exchange import Case, Prompt, RawReply, ReplyReading, Request
from stamp_dagster.calls.judge import Judge
from stamp_dagster.calls.loose_json import text_at
from stamp_dagster.calls.patterns import SECONDS_A_PATTERN, pattern_problem
from stamp_dagster.core.errors import quote
from stamp_dagster.core.judge_file import JudgeFile


class Rules(Judge):
    offline = True
    prompted = False
    any_scale = False
    optional_keys = ("rule",)

    @classmethod
    def check(cls, file: JudgeFile) -> Iterator[str]:
        for number, rule in enumerate(file.rule, 1):
            if problem := pattern_problem(rule.pattern):
                yield f"rule {number}: {quote(rule.pattern)} {problem}"

    def request(self, case: Case, prompt: Prompt) -> Request:
        rules = [rule.model_dump() for rule in self.file.rule]
        return Request(case, "rules:", {"rules": rules, "otherwise": self.file.otherwise, "answer": case.answer})

    async def ask(self, request: Request) -> RawReply:
        body = request.body
        result = {"verdict": body["otherwise"], "reason": "No rule matched."}
        for number, rule in enumerate(body["rules"], 1):
            try:
                if regex.search(rule["pattern"], body["answer"], timeout=SECONDS_A_PATTERN):
                    result = {"verdict": rule["verdict"], "reason": rule["reason"] or f"Rule {number} matched."}
                    break
            except TimeoutError:
                result = {"cause": "too_slow", "reason": f"Rule {number} took too long. Simplify its pattern."}
                break
        return RawReply(json.dumps(result))

    def read_reply(self, request: Request, reply: RawReply) -> ReplyReading:
        result = reply.parsed
        verdict = request.case.scale.read_reply(text_at(result, "verdict"))
        return ReplyReading(
            "keep",
            verdict,
            cause=None if verdict else "too_slow" if text_at(result, "cause") else "unreadable",
            ask_again=False,
            reason=text_at(result, "reason"),
            text=reply.body,
            truncated=False,
            model=self.file.model or "rules",
            cost_usd=0.0,
        )


KIND = Rules
